"""A teacher's trials as a world. The teacher's door is taken after every step, so they are a tape."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import SkipValidation

from engine.gp.language import Integers
from engine.metamaze.regimes import INNER_MARKS, Task, Trial
from engine.playing.tapes import NO_ANSWER, Tape, TapeStarts, TapeWorld
from engine.playing.world import Rewards, Sense, TestSet, World, make_keys


class MazeWorld(World):
    """What every maze of one size shows and takes, so that an agent taught in one world can walk another."""

    name = "metamaze"
    rooms: int
    doors: int

    @property
    def senses(self) -> Sequence[Sense]:
        """The room's mark, and a bit for each door."""
        bits = (Sense(f"Door{door}", 2) for door in range(self.doors))
        return [Sense("Mark", self.rooms + INNER_MARKS), *bits]

    @property
    def actions(self) -> Sequence[str]:
        return [f"door {door}" for door in range(self.doors)]

    def meanings(self, memory_size: int) -> Integers:
        return np.arange(memory_size) % self.doors


class Lessons(MazeWorld, TapeWorld):
    """An episode is one trial, and scores a point for each step at which it takes the teacher's door."""

    fact_labels = {
        "start": "The first door",
        "previous": "The room that it came from",
        "shut": "Failed tries in this room",
    }
    trials: SkipValidation[tuple[Trial, ...]]
    outputs: int = 0  # A network may have more than there are doors. The spare ones are always wrong.

    @classmethod
    def of(cls, task: Task, trials: tuple[Trial, ...], outputs: int = 0) -> Lessons:
        return cls(rooms=task.rooms, doors=task.doors, trials=trials, outputs=outputs)

    @property
    def actions(self) -> Sequence[str]:
        return [*super().actions, *(f"spare {output}" for output in range(self.doors, self.outputs))]

    @property
    def step_count(self) -> int:
        return max(len(trial.steps) - 1 for trial in self.trials)

    @property
    def score_range(self) -> tuple[int, int]:
        return 0, self.step_count

    def rewards(self, asked: NDArray[Any]) -> tuple[Rewards, Rewards]:
        return np.ones_like(asked), np.zeros_like(asked)

    def deal(self, count: int, seed: int) -> Tape:
        shown, answers, _ = self.all_trials().tape
        drawn = np.random.default_rng(seed).integers(len(self.trials), size=count)
        facts = np.zeros((*answers.shape, len(self.fact_labels)), np.int64)
        for rows, trial in zip(facts, self.trials, strict=True):
            rows[: len(trial.steps) - 1] = list(_facts(trial))
        named = dict(zip(self.fact_labels, np.moveaxis(facts[drawn], 2, 0), strict=True))
        return Tape(shown[drawn], answers[drawn], named)

    def test_set(self, is_deterministic: bool) -> TestSet:
        return TestSet(self.all_trials(), is_exact=True) if is_deterministic else super().test_set(False)

    def all_trials(self) -> TapeStarts:
        steps = np.zeros((len(self.trials), self.step_count, self.doors + 2), np.uint8)
        steps[..., -1] = NO_ANSWER
        for rows, trial in zip(steps, self.trials, strict=True):
            for row, step in zip(rows, trial.steps[:-1], strict=False):
                row[:] = step.mark, *step.doors, NO_ANSWER if step.door is None else step.door
        return TapeStarts(self, Tape(steps[..., :-1], steps[..., -1]), make_keys(len(self.trials), 0))


def _facts(trial: Trial) -> Iterator[tuple[int, int, int]]:
    """At each step. Rooms count from 1, and 0 is none."""
    previous = failures = 0
    for step, after in pairwise(trial.steps):
        yield trial.steps[0].door or 0, previous, failures
        if after.room == step.room:
            failures += 1
        else:
            previous, failures = 0 if step.room is None else step.room + 1, 0
