"""Finite-state controllers: for each state and view, an action and the next state."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import inlined
from engine.gp.instructions import CELL_ROWS
from engine.gp.lanes import Lanes, Rows, load, store
from engine.tartarus.agents import ACTIONS, SENSORS
from engine.tartarus.views import all_views
from engine.tartarus.world import OUTPUT_ROW, VIEW_ROWS

MAX_STATES = 256  # A state fits one lane.
VIEWS = all_views()
NO_RULE = len(ACTIONS)
STATE_ROW = CELL_ROWS  # The state is logged and damaged as a program's cell 0 is.
CODE_ROWS = CELL_ROWS + 1  # Two: each half of the view as a number in base 3.
HALF_CODES, COLUMNS, BYTE = np.uint64(3**4), np.uint64(len(VIEWS)), np.uint64(8)

Rules = NDArray[np.uint16]

_COLUMNS = np.zeros((3,) * len(SENSORS), np.uint16)
_COLUMNS[tuple(np.array(VIEWS).T)] = range(len(VIEWS))


class Controller(NamedTuple):
    """`rules` is (states, VIEWS). A rule has the next state in its high byte and the action in its low."""

    rules: Rules
    start: int = 0

    @property
    def size(self) -> int:
        return len(self.rules)


class Machine(NamedTuple):
    """A controller as kernels take it. Rules are numbered through the states in turn.

    Each lane may play with one rule changed, so that a search can try many changes at once.
    """

    lanes: NDArray[np.uint8]  # The rows that it plays in, seen as bytes.
    rules: Rules
    columns: Rules  # The place in VIEWS of each reading of the sensors, taken as a number in base 3.
    changed: NDArray[np.uint32]  # For each lane, the number of a rule
    changed_to: Rules  # and what stands in for it.

    @classmethod
    def of(cls, rules: Rules, rows: Rows, damaged_sensor: int | None = None) -> "Machine":
        lanes = rows.view(np.uint8).reshape(len(rows), -1)
        unchanged = np.full(lanes.shape[1], rules.size, np.uint32), np.zeros(lanes.shape[1], np.uint16)
        columns = _COLUMNS if damaged_sensor is None else _damaged_columns(rules, damaged_sensor)
        return cls(lanes, rules.reshape(-1), columns.reshape(-1), *unchanged)


def _damaged_columns(rules: Rules, sensor: int) -> Rules:
    """A damaged sensor can give a view that no state knows. It is then read as the first value that fits."""
    known = np.zeros(_COLUMNS.shape, bool)
    known[tuple(np.array(VIEWS)[(rules != NO_RULE).any(axis=0)].T)] = True
    first = np.take_along_axis(_COLUMNS, known.argmax(sensor, keepdims=True), sensor)
    return np.where(known | ~known.any(sensor, keepdims=True), _COLUMNS, first)


@inlined
def consult(rows: Rows, machine: Machine, used: NDArray[np.uint32]) -> None:
    """Give each lane its action and its next state, and note in `used` the number of the rule."""
    store(rows, CODE_ROWS, _base_three(rows, VIEW_ROWS))
    store(rows, CODE_ROWS + 1, _base_three(rows, VIEW_ROWS + 4))
    front, back = machine.lanes[CODE_ROWS], machine.lanes[CODE_ROWS + 1]
    states, actions = machine.lanes[STATE_ROW], machine.lanes[OUTPUT_ROW]
    for lane in range(len(states)):
        number = states[lane] * COLUMNS + machine.columns[front[lane] * HALF_CODES + back[lane]]
        rule = machine.changed_to[lane] if number == machine.changed[lane] else machine.rules[number]
        used[lane], states[lane], actions[lane] = number, rule >> BYTE, rule


@inlined
def _base_three(rows: Rows, first: int) -> Lanes:
    number = load(rows, first)
    for row in range(first + 1, first + 4):
        number = number + number + number + load(rows, row)
    return number
