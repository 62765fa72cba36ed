"""Finite-state controllers: for each state and view, an action and the next state."""

import base64
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.agents.world_settings import write_settings
from engine.errors import InputError
from engine.gp.instructions import CELL_ROWS, FIRST_RESULT, LISTING, Record
from engine.gp.language import FIRST_INPUT, MAX_INPUTS, Integers
from engine.kernels.compiling import inlined
from engine.kernels.lanes import Lanes, Rows, any_lane, load, store
from engine.playing.agent import Agent, Cell, Damage, Memory
from engine.playing.draws import Draws
from engine.playing.kernel import ACTION_ROW, WIDE
from engine.playing.lineup import Lineup
from engine.playing.world import MOST_VIEWS, Bytes, World

MAX_STATES = 256  # A state fits one lane.
STATE_ROW = CELL_ROWS
CODE_ROWS = CELL_ROWS + 1  # Two: each part of the view as one number.
BYTE = np.uint64(8)
PACKED = "controller:"
STEP_WORK = 2000  # As `Lineup.work`.

# (states, views). A transition has the next state in its high byte and the action in its low. The action
# after the world's last stands for none.
Transitions = NDArray[np.uint16]


class Views(NamedTuple):
    """The views of a world, which are the columns of its controllers."""

    readings: Bytes  # (views, senses)
    names: list[str]
    columns: NDArray[np.uint16]  # With an axis for each sense: the column of each reading.
    front: int  # How many senses make the first part of a view. Each part's number fits a byte.


@lru_cache(maxsize=16)
def views_of(world: World) -> Views:
    readings, limits = world.views(), [sense.limit for sense in world.senses]
    front = int((np.cumprod(limits, dtype=np.float64) <= 256).sum())
    if readings is None or math.prod(limits[front:]) > 256 or len(limits) > MAX_INPUTS:
        raise InputError(
            f"A controller has a rule for every view, at most {MOST_VIEWS:,}, and {world.name} has too many."
        )
    columns = np.zeros(limits, np.uint16)
    columns[tuple(readings.T)] = range(len(readings))
    joint = "" if max(limits) <= 10 else "-"
    return Views(readings, [joint.join(map(str, view)) for view in readings.tolist()], columns, front)


class Machine(NamedTuple):
    """The mind of a controller. Transitions are numbered through the states in turn.

    Each lane may play with one transition changed, so that a search can try many changes at once.
    """

    transitions: Transitions
    columns: NDArray[np.uint16]
    limits: Integers  # Of the senses.
    front: int
    back_codes: np.uint64  # How many numbers the second part of a view has.
    view_count: np.uint64
    no_action: int
    changed: NDArray[np.uint32]  # For each lane, the number of a transition
    changed_to: Transitions  # and what stands in for it.
    used: NDArray[np.uint32]  # (1 or steps, lanes): the transitions taken.
    lacking: Integers  # One number: the first transition that was wanted and has no action, or -1.

    @classmethod
    def of(cls, transitions: Transitions, world: World, steps: int = 1, width: int = WIDE) -> Machine:
        views = views_of(world)
        limits, back = np.array(views.columns.shape), math.prod(views.columns.shape[views.front :])
        layout = limits, views.front, np.uint64(back), np.uint64(len(views.names)), len(world.actions)
        unchanged = np.full(width, transitions.size, np.uint32), np.zeros(width, np.uint16)
        logs = np.zeros((steps, width), np.uint32), np.full(1, -1)
        return cls(transitions.reshape(-1), views.columns.reshape(-1), *layout, *unchanged, *logs)

    def think(self, listing: Record, rows: Rows, lanes: Bytes, step: int) -> Lanes:
        store(rows, CODE_ROWS, _code(rows, self.limits, 0, self.front))
        store(rows, CODE_ROWS + 1, _code(rows, self.limits, self.front, len(self.limits)))
        front, back, states, actions = (
            lanes[CODE_ROWS],
            lanes[CODE_ROWS + 1],
            lanes[STATE_ROW],
            lanes[ACTION_ROW],
        )
        used = self.used[min(step, len(self.used) - 1)]
        for lane in range(len(states)):
            number = states[lane] * self.view_count + self.columns[front[lane] * self.back_codes + back[lane]]
            taken = self.changed_to[lane] if number == self.changed[lane] else self.transitions[number]
            used[lane], states[lane], actions[lane] = number, taken >> BYTE, taken
        action = load(rows, ACTION_ROW)
        if self.lacking[0] < 0 and any_lane(action == self.no_action):
            for lane in range(len(states) - 1, -1, -1):
                self.lacking[0] = used[lane] if actions[lane] == self.no_action else self.lacking[0]
        return action

    def ready(self) -> Machine:
        """With room of its own to write in, since threads may share a controller."""
        return self._replace(used=self.used.copy(), lacking=self.lacking.copy())

    def check(self) -> None:
        if self.lacking[0] >= 0:
            state, column = divmod(int(self.lacking[0]), int(self.view_count))
            reading = np.unravel_index(np.flatnonzero(self.columns == column)[0], self.limits.tolist())
            view = ("" if self.limits.max() <= 10 else "-").join(map(str, reading))
            raise InputError(f"State {state} has no rule for the view {view}.")


@inlined
def _code(rows: Rows, limits: Integers, first: int, end: int) -> Lanes:
    number = load(rows, 0)
    for sense in range(first, end):
        product = load(rows, FIRST_INPUT + sense)
        for _ in range(limits[sense]):
            product = product + number
        number = product
    return number


@dataclass(frozen=True, eq=False)
class Controller(Agent):
    """Its memory is one cell: its state."""

    transitions: Transitions
    world: World
    start: int = 0
    noun, size_unit, suffix, has_states = "controller", "state", "json", True

    def begin(self, count: int) -> Memory:
        return self.lineup.begin(count)

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        return self.lineup.act(*self.checked(seen, memory), draws)

    @property
    def cells(self) -> Sequence[Cell]:
        return [Cell("state", 0, self.size - 1)]

    @property
    def kind(self) -> str:
        return "controller"

    @property
    def size(self) -> int:
        return len(self.transitions)

    @property
    def step_work(self) -> int:
        return 100

    @property
    def is_deterministic(self) -> bool:
        return True

    @property
    def uses_memory(self) -> bool:
        return self.size > 1

    @cached_property
    def lineup(self) -> Lineup:
        """To the kernel it is a program with no code and one cell, whose outputs are the actions."""
        listings = np.zeros(1, LISTING)
        listings[["outputs", "remembered", "rows"]] = -1, 1, FIRST_RESULT
        mind, actions = Machine.of(self.transitions, self.world), np.arange(len(self.world.actions))
        return Lineup(mind, listings, actions, 1, np.array([STEP_WORK]), self.start, is_wide=True)

    def actor(self, damage: Damage | None, is_logged: bool) -> Lineup:
        """A damaged sensor can give a view that no state knows. It then reads the first value that fits."""
        if not damage or damage.part == "cell":
            return self.lineup
        (readings, _, columns, _), sensor = views_of(self.world), damage.number
        known = np.zeros(columns.shape, bool)
        known[tuple(readings[(self.transitions != len(self.world.actions)).any(axis=0)].T)] = True
        first = np.take_along_axis(columns, known.argmax(sensor, keepdims=True), sensor)
        mended = np.where(known | ~known.any(sensor, keepdims=True), columns, first)
        return self.lineup._replace(mind=self.lineup.mind._replace(columns=mended.reshape(-1)))

    @property
    def text(self) -> str:
        actions, names = self.world.actions, views_of(self.world).names
        states = (
            {
                name: (actions[taken & 255], taken >> 8)
                for name, taken in zip(names, state, strict=True)
                if taken != len(actions)
            }
            for state in self.transitions.tolist()
        )
        lines = ",\n".join(json.dumps(state, separators=(",", ":")) for state in states)
        heading = f'"format": "{self.world.name}-controller", "start": {self.start}'
        if settings := write_settings(self.world):
            heading += f', "settings": "{settings}"'
        return f'{{{heading}, "states": [\n{lines}\n]}}\n'

    @property
    def stored(self) -> str:
        """Its JSON would take eight times the room."""
        return f"{PACKED}{self.start}:{base64.b64encode(self.transitions.astype('<u2').tobytes()).decode()}"
