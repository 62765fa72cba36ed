"""Programs in metamazes: a trial in each lane, with the teacher's door taken after every step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import bare_kernel
from engine.gp.evaluator import forget, prepare, run
from engine.gp.instructions import CELL_ROWS, Records
from engine.gp.lanes import Rows, load, make_rows, minimum, store
from engine.gp.language import FIRST_INPUT, Interface
from engine.gp.translation import Translation
from engine.metamaze.regimes import Task, Trial

WIDTH = 64
NO_DOOR = 255


def interface(task: Task) -> Interface:
    """What the networks see: the room's mark, and a bit for each door."""
    return Interface(
        ("Mark", *(f"Door{door}" for door in range(task.doors))), (task.marks, *[2] * task.doors)
    )


class Walked(NamedTuple):
    points: NDArray[np.uint8]  # (programs, trials): the steps at which it chose the teacher's door.
    log: NDArray[np.uint8]  # (trials, steps, 1 + M), if asked for: the door, then memory after the step.


class Trials:
    """Trials laid out in lanes. An output chooses the door that is its remainder by the number of doors."""

    def __init__(self, trials: Sequence[Trial], doors: int, memory_size: int) -> None:
        self._doors, self._memory_size, self._count = doors, memory_size, len(trials)
        self._batches, self._steps = -(-len(trials) // WIDTH), max(len(trial.steps) - 1 for trial in trials)
        shown = np.zeros((self._batches * WIDTH, self._steps, doors + 2), np.uint8)
        shown[..., -1] = NO_DOOR
        for lane, trial in zip(shown, trials, strict=False):
            for row, step in zip(lane, trial.steps[:-1], strict=False):
                row[:] = step.mark, *step.doors, NO_DOOR if step.door is None else step.door
        self.asked = (shown[: len(trials), :, -1] != NO_DOOR).sum(axis=1)
        self._lanes = make_rows((self._batches * self._steps * (doors + 2),), WIDTH)
        self._lanes["lanes"] = shown.reshape(self._batches, WIDTH, -1).transpose(0, 2, 1).reshape(-1, WIDTH)

    def walk(self, translation: Translation, logged: bool = False) -> Walked:
        code, listings = translation
        entry = 1 + self._memory_size
        rows = make_rows((int(listings["rows"].max()),), WIDTH)
        scores = make_rows((len(listings) * self._batches,), WIDTH)
        log = make_rows((self._batches * self._steps * entry * logged,), WIDTH)
        _walk(code, listings, self._lanes, self._steps, self._doors, self._memory_size, rows, scores, log)
        by_trial = log["lanes"].reshape(-1, self._steps, entry, WIDTH).transpose(0, 3, 1, 2)
        return Walked(
            scores["lanes"].reshape(len(listings), -1)[:, : self._count],
            by_trial.reshape(-1, self._steps, entry)[: self._count],
        )


@bare_kernel
def _walk(
    code: Records,
    listings: Records,
    shown: Rows,
    steps: int,
    doors: int,
    memory_size: int,
    rows: Rows,
    scores: Rows,
    log: Rows,
) -> None:
    prepare(rows, memory_size)
    batches = len(scores) // len(listings)
    for index in range(len(listings)):
        listing = listings[index]
        for batch in range(batches):
            forget(rows, listing.remembered)
            points = load(rows, 0)
            for step in range(batch * steps, (batch + 1) * steps):
                for each in range(doors + 1):
                    store(rows, FIRST_INPUT + each, load(shown, step * (doors + 2) + each))
                run(code, listing.start, listing.end, rows, memory_size, 0)
                door = load(rows, listing.output)
                for _ in range((memory_size - 1) // doors):
                    door = minimum(door, door - doors)  # Below zero wraps round to a large number.
                points = points + ((door == load(shown, step * (doors + 2) + doors + 1)) & 1)
                if len(log):
                    store(log, step * (1 + memory_size), door)
                    for cell in range(memory_size):
                        store(log, step * (1 + memory_size) + 1 + cell, load(rows, CELL_ROWS + cell))
            store(scores, index * batches + batch, points)
