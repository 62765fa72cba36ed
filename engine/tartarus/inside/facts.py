"""What an agent cannot see but might keep track of, at each step of its games."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.tartarus.inside.traces import Trace

Values = NDArray[np.int64]  # (starts, steps), each from 0 upwards.
_DOWN, _ACROSS = np.array([-1, 0, 1, 0]), np.array([0, 1, 0, -1])  # By heading.


class Fact(NamedTuple):
    label: str
    of: Callable[[Trace, int], NDArray[Any]]  # From a trace and the board's size.


def _place(trace: Trace, size: int) -> tuple[Values, Values, Values]:
    row, column = np.divmod(trace.squares[:, :-1].astype(np.int64), size)
    return row, column, trace.headings[:, :-1].astype(np.int64)


def _wall_distance(trace: Trace, size: int) -> Values:
    row, column, heading = _place(trace, size)
    return np.choose(heading, [row, size - 1 - column, size - 1 - row, column])


def _turn(trace: Trace, size: int) -> Values:
    heading = _place(trace, size)[2]
    return (heading - heading[:, :1]) % 4


def _last_action(trace: Trace, size: int) -> NDArray[np.uint8]:
    return np.pad(trace.actions[:, :-1] + 1, [(0, 0), (1, 0)])


def _time(trace: Trace, size: int) -> Values:
    steps = trace.actions.shape[1]
    return np.broadcast_to(np.arange(steps) * 8 // steps, trace.actions.shape)


def _boxes_on_rim(trace: Trace, size: int) -> Values:
    row, column = np.divmod(trace.boxes[:, :-1], size)
    return np.asarray(((row % (size - 1) == 0) | (column % (size - 1) == 0)).sum(axis=2))


def _box_beyond(trace: Trace, size: int) -> NDArray[np.bool_]:
    row, column, heading = (each[..., None] for each in _place(trace, size))
    box_row, box_column = np.divmod(trace.boxes[:, :-1], size)
    return np.asarray(
        ((box_row == row + 2 * _DOWN[heading]) & (box_column == column + 2 * _ACROSS[heading])).any(2)
    )


FACTS = {
    "wall": Fact("Distance to the wall ahead", _wall_distance),
    "turn": Fact("Turn since the start", _turn),
    "action": Fact("Last action", _last_action),
    "time": Fact("Time, in eighths", _time),
    "rim": Fact("Boxes on the rim", _boxes_on_rim),
    "beyond": Fact("A box two squares ahead", _box_beyond),
}
