"""Experiments that this lab has stored: opening them again, and knowing whether they can go on."""

from collections.abc import Mapping
from typing import Any

from engine import RESULTS_VERSION
from engine.studies.analysis.config import Subject
from engine.studies.configs import make_study
from engine.studies.metamaze.imported import ImportedMazes
from engine.studies.study import Study
from engine.tartarus.crowded import is_crowded
from engine.tartarus.settings import WorldSettings


def stored_study(config: Mapping[str, Any]) -> Study[Any]:
    """The study whose `as_dict` gave this. Its mazes and agents were checked then, which takes seconds."""
    checked: dict[str, Any] = {}
    if "subjects" in config:
        checked["subjects"] = [Subject.model_construct(**each) for each in config["subjects"]]
    if "maze_files" in config:
        checked["maze_files"] = ImportedMazes(config["maze_files"])
    return make_study({**config, **checked})


def results_version(study: Study[Any]) -> int:
    """Work goes on only under the version that began it. Crowded worlds have had one change more."""
    configs = [condition.config for condition in study.conditions().values()]
    return RESULTS_VERSION + any(isinstance(each, WorldSettings) and is_crowded(each) for each in configs)
