"""The run that trains and tests a learner on some mazes, and its records."""

import json
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from engine.errors import InputError
from engine.learners.checking import train_and_test
from engine.learners.registry import LEARNERS
from engine.learners.walkers import learner_walker
from engine.metamaze.regimes import Regime
from engine.plugins import naming_plug_ins
from engine.seeds import derive_seed
from engine.state import State, pack
from engine.studies.metamaze.config import MetamazeConfig, Size, too_slow
from engine.studies.metamaze.mazes import MazeRecord
from engine.studies.metamaze.tuning import TuningRecord, tuned
from engine.studies.metamaze.walks import walk_unseen
from engine.studies.study import Record, Rows, RunSpec

MAZES_PER_RUN = 25


class TrainingRecord(NamedTuple):
    """One learner on one maze. The last three are JSON.

    `trials` has [rooms in its path, correct, total] for each test trial; `curve` has the share passed
    at each of the learner's checkpoints; `measures` has the learner's own figures by name.
    """

    maze: int
    correct: int
    total: int
    trials: str
    curve: str
    measures: str


class LearnerRecord(NamedTuple):
    """A trained learner, kept apart from its results because only a replay reads it."""

    maze: int
    state: bytes


class Treatment(NamedTuple):
    learner: str
    regime: Regime
    size: Size

    def seed(self, experiment_seed: int, maze: int) -> int:
        return derive_seed(experiment_seed, self.learner, self.regime, *self.size, maze)

    def run_key(self, maze: int) -> str:
        return f"{self.learner}-{self.regime}-d{self.size.doors}-r{self.size.rooms}-m{first_in_run(maze)}"


def first_in_run(maze: int) -> int:
    return maze - maze % MAZES_PER_RUN


def mazes_key(size: Size) -> str:
    return f"mazes-d{size.doors}-r{size.rooms}"


def size_of(run: RunSpec) -> Size:
    return Size(int(run.labels["doors"]), int(run.labels["rooms"]))


def treatment_of(run: RunSpec) -> Treatment:
    return Treatment(str(run.labels["learner"]), cast(Regime, run.labels["regime"]), size_of(run))


class TrainingWork:
    """One maze a step. Discovery may have found fewer mazes than wanted, even none for this run."""

    def __init__(self, config: MetamazeConfig, run: RunSpec, needed: Rows, state: State | None) -> None:
        self.config, self.treatment = config, treatment_of(run)
        tried = (record for _, record in needed.of(TuningRecord))
        self.learner = tuned(config.learner(self.treatment.learner), self.treatment.regime, tried)
        first = int(run.labels["first_maze"])
        self.mazes = [record for _, record in needed.of(MazeRecord) if first_in_run(record.maze) == first]
        self.done = int(state["done"]) if state else 0

    @property
    def progress(self) -> float:
        return self.done / len(self.mazes) if self.mazes else 1.0

    def advance(self) -> Sequence[Record]:
        if self.progress == 1:
            return []
        number, maze = self.mazes[self.done].maze, self.mazes[self.done].read()
        task = self.config.task(maze, self.treatment.regime, self.treatment.learner)
        if refusal := too_slow(self.learner, task.workload):
            raise InputError(refusal)
        seed = self.treatment.seed(self.config.seed, number)
        with naming_plug_ins((self.learner, LEARNERS)):
            trained, score = train_and_test(self.learner, task, seed)
        lengths = [len(maze.paths[trial.path or 0].rooms) for trial in task.testing]
        trials = list(zip(lengths, score.correct, score.total, strict=True))
        details = trials, [round(share, 6) for share in trained.curve], dict(score.measures)
        records: list[Record] = [
            TrainingRecord(number, sum(score.correct), sum(score.total), *map(_compact, details)),
            LearnerRecord(number, pack(trained.state)),
        ]
        if unseen := self.config.unseen_instances(maze, task.regime):
            walker = learner_walker(self.learner, trained.state, task, unseen.world, seed)
            records.append(walk_unseen(number, walker, unseen))
        self.done += 1
        return records

    def save(self) -> State:
        return {"done": np.array(self.done)}


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False, default=np.generic.item)
