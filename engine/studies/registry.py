"""The studies that a config can name."""

from typing import Any

from engine.studies.analysis.study import AnalysisStudy
from engine.studies.arena.study import ArenaStudy
from engine.studies.metamaze.study import MetamazeStudy
from engine.studies.study import Study
from engine.studies.tartarus.study import TartarusStudy

STUDIES: dict[str, type[Study[Any]]] = {
    "tartarus": TartarusStudy,
    "metamaze": MetamazeStudy,
    "arena": ArenaStudy,
    "analysis": AnalysisStudy,
}
