"""Agents as the lane kernel takes them."""

from typing import Any, NamedTuple

import numpy as np

from engine.gp.instructions import CELL_ROWS, Records
from engine.gp.language import FIRST_INPUT, Integers
from engine.kernels.lanes import Lanes, Rows, store
from engine.playing.agent import Memory
from engine.playing.draws import KEYS, Draws
from engine.playing.kernel import ACTION_ROW, ANY_OUTPUT, WIDE, Bytes, LaneTable, Schedule, play


class Lineup(NamedTuple):
    """Agents that share a mind, with a listing for each. A lineup of one is also an Actor.

    Besides `think`, a mind has `ready`, which gives the mind to play with once, and `check`, which then
    raises InputError if it met what it has no answer to.
    """

    mind: Any
    listings: Records
    meanings: Integers  # The action for each output.
    cell_count: int
    work: Integers  # For each listing: the cells that a step may visit.
    first_state: int = 0
    is_wide: bool = False  # Whether it plays only in WIDE lanes, which spares compiling a kernel.

    def only(self, places: Integers) -> Lineup:
        """These listings, each to be played whatever its original."""
        listings = self.listings[places]
        listings["original"] = np.arange(len(listings))
        return self._replace(listings=listings, work=self.work[places])

    @property
    def originals(self) -> Integers:
        return np.flatnonzero(self.listings["original"] == np.arange(len(self.listings)))

    def outputs_for(self, action: int | None) -> int:
        return ANY_OUTPUT if action is None else int((1 << np.flatnonzero(self.meanings == action)).sum())

    def play(self, rules: Any, schedule: Schedule, given: LaneTable, wanted: Integers) -> Bytes:
        """(listings, wanted rows, episodes). Only originals are filled in."""
        mind = self.mind.ready()
        ended = play(
            rules, mind, self.listings, schedule._replace(first_state=self.first_state), given, wanted
        )
        mind.check()
        return ended.values().reshape(len(self.listings), len(wanted), -1)

    def one_step(self, seen: Bytes, memory: Memory, draws: Draws, wanted: Integers) -> Bytes:
        rows = np.concatenate(
            [FIRST_INPUT + np.arange(seen.shape[1]), KEYS, self.cell_rows[: memory.shape[1]]]
        )
        given = LaneTable.of(rows, [seen.T, draws.keys, memory.T], WIDE)
        return self.play(Standstill(0), Schedule(draws.step, 1), given, wanted)

    @property
    def cell_rows(self) -> Integers:
        return np.arange(CELL_ROWS, CELL_ROWS + self.cell_count)

    def begin(self, count: int) -> Memory:
        memory = np.zeros((self.cell_count, count), np.uint8)  # By column, which is how lanes hold it.
        memory[0] = self.first_state
        return memory.T

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        wanted = np.concatenate([[ACTION_ROW], self.cell_rows])
        (ended,) = self.one_step(seen, memory, draws or Draws.fresh(len(seen)), wanted)
        return ended[0], ended[1:].T


class Standstill(NamedTuple):
    """The rules of no world: the actions are only noted."""

    unused: int  # Numba cannot pass an empty tuple by its class.

    def take(self, rows: Rows, action: Lanes, batch: int, step: int) -> None:
        store(rows, ACTION_ROW, action)

    def tally(self, rows: Rows) -> None:
        pass
