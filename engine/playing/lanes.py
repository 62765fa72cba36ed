"""For worlds whose rules are written in lanes. Those are then their only rules: `step` calls them too."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self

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
    play,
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
    def __init__(self, starts: RuledStarts) -> None:
        self.starts, self.steps_taken = starts, 0
        self._given, self._wanted = np.append(starts.rows, ACTION_ROW), np.append(starts.rows, POINTS_ROW)
        self._table = LaneTable.of(self._given, [starts.values, np.zeros((1, starts.count), np.uint8)], WIDE)
        self._points = np.zeros(starts.count, np.int16)
        self._row_places = {row: place for place, row in enumerate(starts.rows.tolist())}

    def read(self, first_row: int, count: int = 1) -> Bytes:
        """(episodes, count): some consecutive rows as they are now."""
        return self._table.values()[self._row_places.get(first_row, 0) :][:count].T

    def seen(self) -> Bytes:
        return self.read(FIRST_INPUT, len(self.starts.world.senses))

    def step(self, actions: Bytes) -> tuple[Rewards, Flags]:
        self._table.lanes[-1] = LaneTable.of(_POINTS, [np.asarray(actions, np.uint8)[None]], WIDE).lanes[0]
        given = self._table._replace(rows=self._given)
        self._table = play(
            self.starts.rules, Told(0), _ONE, Schedule(self.steps_taken, 1), given, self._wanted
        )
        before, self._points = self._points, self._table.values()[-1].astype(np.int16)
        self.steps_taken += 1
        return self._points - before, np.full(len(actions), self.steps_taken >= self.starts.world.step_count)


class Told(NamedTuple):
    """The mind of no agent: it takes the actions that it is given."""

    unused: int

    def think(self, listing: Record, rows: Rows, lanes: Bytes, step: int) -> Lanes:
        return load(rows, ACTION_ROW)


_POINTS = np.array([POINTS_ROW])
_ONE = np.zeros(1, LISTING)
_ONE[["outputs", "rows"]] = 1, FIRST_RESULT
