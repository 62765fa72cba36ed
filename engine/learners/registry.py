"""Every learner, as MODULE.CLASS, in the order that pages and tables show them."""

from importlib import import_module
from typing import Any

from engine.learners.learner import Learner
from engine.plugins import Registry, check_described

_ALL = [
    "elman.Elman",
    "lstm.Lstm",
    "gru.Gru",
    "mona.learner.Mona",
    "qlearning.QLearning",
    "program.ProgramLearner",
]


def _load(path: str) -> type[Learner[Any]]:
    module, _, name = path.rpartition(".")
    learner: type[Learner[Any]] = getattr(import_module(f"engine.learners.{module}"), name)
    return learner


LEARNERS = Registry[Learner[Any]]("learner", "mnemolab.learners", Learner, map(_load, _ALL), check_described)
