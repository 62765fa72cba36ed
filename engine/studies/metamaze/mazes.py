"""The run that finds a size's mazes, or reads those that were imported."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.metamaze.discovery import Discovery
from engine.metamaze.maze import Maze
from engine.state import State
from engine.studies.metamaze.config import Size
from engine.studies.metamaze.imported import MazeJson
from engine.studies.study import Record

STEP_SECONDS = 0.05


class MazeRecord(NamedTuple):
    """`maze` is its number within its size. `text` is the rest of it, as JSON."""

    maze: int
    paths: int
    length: float
    text: str

    def read(self) -> Maze:
        return _checked(self.text).model_copy(update={"number": self.maze})


@lru_cache(maxsize=50)
def _checked(text: str) -> Maze:
    """Every learner and regime in turn trains on the same few mazes."""
    return Maze.model_validate_json(text)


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
        self.discovery, self.candidates = discovery, discovery.candidates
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
