"""For worlds whose rules are written in lanes. Those are then their only rules: `step` calls them too."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from engine.gp.instructions import FIRST_RESULT, LISTING, Record
from engine.gp.language import FIRST_INPUT, Integers
from engine.kernels.lanes import Lanes, Rows, load
from engine.playing.kernel import (
    ACTION_ROW,
    NARROW,
    POINTS_ROW,
    WIDE,
    Bytes,
    LaneTable,
    Rules,
    Schedule,
    player,
)
from engine.playing.lineup import Lineup
from engine.playing.world import Episodes, Flags, Rewards, Starts

BLOCK = 256  # Episodes: whole batches on every processor.


class LaneStarts(Starts):
    """Starts that a whole lineup can play in the kernel, with no step in Python."""

    @abstractmethod
    def scores(self, lineup: Lineup) -> Rewards:
        """(listings, episodes). Only originals need be right."""

    @abstractmethod
    def between(self, first: int, end: int) -> Self: ...

    def split(self, pieces: int) -> Sequence[Self]:
        length = BLOCK * -(-self.count // (BLOCK * pieces))
        if length >= self.count:
            return [self]
        return [
            self.between(first, min(first + length, self.count)) for first in range(0, self.count, length)
        ]

    def width_for(self, lineup: Lineup) -> int:
        return NARROW if self.count <= NARROW and not lineup.is_wide else WIDE


class RuledStarts(LaneStarts):
    """Each start is the first values of some rows: the senses, then the keys, then the world's own state."""

    scoring_action: int | None = None  # If an agent that never takes it can change nothing.
    ends_in_loops = False  # Whether an agent that meets a state twice can gain nothing more.

    def __init__(self, rules: Rules, rows: Integers, values: Bytes) -> None:
        """`values` is (rows, episodes)."""
        self.rules, self.rows, self.values, self.count = rules, rows, values, values.shape[1]
        self.keys = values[len(self.world.senses) :][:4]
        self._tables: dict[int, LaneTable] = {}

    def table(self, width: int) -> LaneTable:
        if width not in self._tables:
            self._tables[width] = LaneTable.of(self.rows, [self.values], width)
        return self._tables[width]

    def scores(self, lineup: Lineup) -> Rewards:
        state_end = int(self.rows[-1]) + 1 if self.ends_in_loops else 0
        schedule = Schedule(0, self.world.step_count, 0, lineup.outputs_for(self.scoring_action), state_end)
        return lineup.play(self.rules, schedule, self.table(self.width_for(lineup)), _POINTS)[:, 0]


class RuledEpisodes(Episodes):
    """Each step changes one table in place: the rows of the starts, then the actions and the points."""

    def __init__(self, starts: RuledStarts) -> None:
        self.starts, self.steps_taken = starts, 0
        self._step_count, self._senses = starts.world.step_count, len(starts.world.senses)
        rows = [*starts.rows.tolist(), ACTION_ROW, POINTS_ROW]
        self._table = LaneTable.of(np.array(rows), [starts.values], WIDE)
        self._row_places = {row: place for place, row in enumerate(rows)}

    @cached_property
    def values(self) -> Bytes:
        """(rows, episodes)"""
        return self._table.values()

    @cached_property
    def _play(self) -> Callable[[Schedule], None]:
        return player(self.starts.rules, Told(0), _ONE, self._table, self._table)

    def __getstate__(self) -> dict[str, Any]:
        """A copy needs views of its own table."""
        return {name: value for name, value in vars(self).items() if name not in ("values", "_play")}

    def read(self, first_row: int, count: int = 1) -> Bytes:
        """(episodes, count): some consecutive rows as they are now."""
        first = self._row_places.get(first_row, 0)
        return self.values[first : first + count].copy().T

    def seen(self) -> Bytes:
        return self.read(FIRST_INPUT, self._senses)

    def step(self, actions: Bytes) -> tuple[Rewards, Flags]:
        self.values[-2], points = actions, self.values[-1]
        before = points.astype(np.int16)
        self._play(Schedule(self.steps_taken, 1))
        self.steps_taken += 1
        return points - before, self.has_ended()

    def has_ended(self) -> Flags:
        return (np.zeros if self.steps_taken < self._step_count else np.ones)(self.starts.count, bool)


class Told(NamedTuple):
    """The mind of no agent: it takes the actions that it is given."""

    unused: int

    def think(self, listing: Record, rows: Rows, lanes: Bytes, step: int) -> Lanes:
        return load(rows, ACTION_ROW)


_POINTS = np.array([POINTS_ROW])
_ONE = np.zeros(1, LISTING)
_ONE[["outputs", "rows"]] = 1, FIRST_RESULT
