"""The two kinds of run in a metamaze experiment, finding mazes and training on them, and their records."""

import json
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from engine.errors import InputError
from engine.metamaze.discovery import Discovery
from engine.metamaze.maze import Maze
from engine.metamaze.regimes import Regime
from engine.seeds import derive_seed
from engine.state import State, pack
from engine.studies.metamaze.config import MetamazeConfig, Size, too_slow
from engine.studies.metamaze.imported import MazeJson
from engine.studies.study import Record, Rows, RunSpec

MAZES_PER_RUN = 25
STEP_SECONDS = 0.05


class MazeRecord(NamedTuple):
    """`maze` is its number within its size. `text` is the rest of it, as JSON."""

    maze: int
    paths: int
    length: float
    text: str

    def read(self) -> Maze:
        return Maze.model_validate_json(self.text).model_copy(update={"number": self.maze})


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


def _record(number: int, maze: Maze) -> MazeRecord:
    text = maze.model_dump_json(exclude_none=True, exclude={"number"})
    return MazeRecord(number, len(maze.paths), maze.mean_length, text)


class ImportWork:
    def __init__(self, mazes: Sequence[MazeJson], state: State | None) -> None:
        self.mazes = mazes
        self.progress = float(state["progress"]) if state else 0.0

    def advance(self) -> Sequence[Record]:
        done = round(self.progress * len(self.mazes))
        self.progress = min((done + 1) / len(self.mazes), 1.0)
        return [_record(maze["number"], Maze.model_validate(maze)) for maze in self.mazes[done : done + 1]]

    def save(self) -> State:
        return {"progress": np.array(self.progress)}


class DiscoveryWork:
    """Score the candidates a few at a time, then make the best ones again and record them."""

    def __init__(self, discovery: Discovery, state: State | None) -> None:
        self.discovery, self.candidates = discovery, discovery.settings.candidates
        self.done = int(state["done"]) if state else 0  # Candidates scored, plus mazes recorded.
        self.best = dict(zip(state["best"].tolist(), state["scores"].tolist(), strict=True)) if state else {}

    @property
    def progress(self) -> float:
        kept = len(self.best) if self.done >= self.candidates else self.discovery.settings.mazes
        return self.done / (self.candidates + kept)

    def advance(self) -> Sequence[Record]:
        discovery, batch = self.discovery, max(1, int(STEP_SECONDS / self.discovery.seconds_per_candidate))
        if self.done >= self.candidates:
            due = list(enumerate(self.best))[self.done - self.candidates :][:batch]
            self.done += len(due)
            return [_record(rank, discovery.candidate(number).maze()) for rank, number in due]
        numbers = range(self.done, min(self.done + batch, self.candidates))
        self.best = discovery.best(
            self.best | {number: discovery.candidate(number).score for number in numbers}
        )
        self.done = numbers.stop
        if self.done == self.candidates and not self.best:
            raise InputError(
                f"none of the {self.candidates:,} candidates with {Size(discovery.doors, discovery.rooms)} "
                "can be solved; try more candidates, instances, doors or link attempts"
            )
        return []

    def save(self) -> State:
        best, scores = np.array(list(self.best), np.int64), np.array(list(self.best.values()))
        return {"done": np.array(self.done), "best": best, "scores": scores}


class TrainingWork:
    """One maze a step. Discovery may have found fewer mazes than wanted, even none for this run."""

    def __init__(self, config: MetamazeConfig, run: RunSpec, needed: Rows, state: State | None) -> None:
        self.config, self.treatment = config, treatment_of(run)
        self.learner = config.learner(self.treatment.learner)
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
        trained = self.learner.train(task, seed)
        score = self.learner.test(trained.state, task, seed)
        lengths = [len(maze.paths[trial.path or 0].rooms) for trial in task.testing]
        trials = list(zip(lengths, score.correct, score.total, strict=True))
        details = trials, [round(share, 6) for share in trained.curve], dict(score.measures)
        self.done += 1
        return [
            TrainingRecord(number, sum(score.correct), sum(score.total), *map(_compact, details)),
            LearnerRecord(number, pack(trained.state)),
        ]

    def save(self) -> State:
        return {"done": np.array(self.done)}


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
