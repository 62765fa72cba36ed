"""A study's settings as one of its runs may show them."""

from typing import Any

from engine.studies.analysis.config import AnalysisConfig
from engine.studies.arena.config import ArenaConfig
from engine.studies.metamaze.config import MetamazeConfig
from engine.studies.metamaze.runs import first_in_run, size_of
from engine.studies.stored import stored_study
from engine.studies.study import RunSpec, Study
from engine.studies.tartarus.config import TartarusConfig
from engine.studies.used import stored_config


def narrowed_to(run: RunSpec, study: Study[Any]) -> Study[Any]:
    """The study without the agents and mazes that were given for its other runs alone."""
    config = study.config
    kept: dict[str, Any]
    if isinstance(config, AnalysisConfig):
        kept = {"subjects": [config.subject(run.key).model_dump()]}
    elif isinstance(config, MetamazeConfig) and config.maze_files:
        mazes = config.imported[size_of(run)]
        if run.needs:
            mazes = [maze for maze in mazes if first_in_run(maze["number"]) == run.labels["first_maze"]]
        kept = {"maze_files": mazes}
    elif isinstance(config, TartarusConfig) and run.labels["agent"] == "controller":
        kept = {"founder": ""}
    elif isinstance(config, ArenaConfig) and "gp" in config.learners and run.labels["learner"] != "gp":
        kept = {"gp": stored_config(study)["gp"] | {"founder": ""}}
    elif isinstance(config, ArenaConfig) and run.labels["learner"] != "gp" and "gp" in config.learners:
        kept = {"gp": study.as_dict()["gp"] | {"founder": ""}}
    else:
        return study
    return stored_study(stored_config(study) | kept)
