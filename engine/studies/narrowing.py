"""A study's settings as one of its runs may show them."""

from typing import Any

from engine.studies.analysis.study import AnalysisConfig
from engine.studies.configs import make_study
from engine.studies.metamaze.config import MetamazeConfig
from engine.studies.metamaze.runs import MAZES_PER_RUN, size_of
from engine.studies.study import RunSpec, Study
from engine.studies.tartarus.config import TartarusConfig


def narrowed_to(run: RunSpec, study: Study[Any]) -> Study[Any]:
    """The study without the agents and mazes that were given for its other runs alone."""
    config = study.config
    kept: dict[str, Any]
    if isinstance(config, AnalysisConfig):
        kept = {"subjects": [config.subject(run.key)]}
    elif isinstance(config, MetamazeConfig) and config.maze_files:
        mazes = config.imported[size_of(run)]
        kept = {"maze_files": mazes[int(run.labels["first_maze"]) :][:MAZES_PER_RUN] if run.needs else mazes}
    elif isinstance(config, TartarusConfig) and run.labels["agent"] == "controller":
        kept = {"founder": ""}
    else:
        return study
    return make_study(study.as_dict() | kept)
