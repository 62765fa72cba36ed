"""The one kernel that plays in lanes: an episode in each byte of a vector.

It is generic over a world's *rules* and an agent's *mind*. Each is a NamedTuple with the methods below, which
are compiled into the kernel by its class.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from engine.gp.evaluator import forget, prepare, renew_noise
from engine.gp.instructions import CELL_ROWS, FIRST_RESULT, WORLD_ROWS, Record, Records
from engine.gp.language import Integers
from engine.gp.sets import is_single, lowest, without_lowest
from engine.gp.settings import MAX_MEMORY
from engine.kernels.compiling import bare_kernel, distinct, inlined
from engine.kernels.lanes import PIECE, Lanes, Rows, any_lane, load, make_rows, store

Bytes = NDArray[np.uint8]
NARROW, WIDE = max(48, PIECE), 4 * PIECE  # Lanes. Results are the same with any number.
# A world has the rows from WORLD_ROWS up to these for its own state.
ACTION_ROW, POINTS_ROW, POINTS_CARRY_ROW = range(FIRST_RESULT - 3, FIRST_RESULT)
CHECK_EVERY = 4  # Steps between looks for a loop.
ANY_OUTPUT = -1


class Rules(Protocol):
    def take(self, rows: Rows, action: Lanes, batch: int, step: int) -> None:
        """Carry the actions out, and leave what is seen next in the rows of the senses."""

    def tally(self, rows: Rows) -> None:
        """Leave the points so far in POINTS_ROW."""


class Mind(Protocol):
    def think(self, listing: Record, rows: Rows, lanes: Bytes, step: int) -> Lanes:
        """The actions, from the senses and cells in `rows`. `lanes` is those rows as bytes."""


def _by_class(method: str) -> Callable[..., Any]:
    """For kernels: a function that calls this method of its first argument, merged into its caller."""

    def call(*arguments: Any) -> Any:
        raise TypeError(f"Only a kernel can call {method}.")

    options = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "forceinline": True}
    overload(call, options, strict=False)(lambda *types: getattr(types[0].instance_class, method))
    return call


take, tally, think = _by_class("take"), _by_class("tally"), _by_class("think")


class Schedule(NamedTuple):
    """Which steps to play, and the shortcuts that the world allows."""

    first_step: int
    steps: int
    first_state: int = 0  # Of cell 0.
    scoring_outputs: int = ANY_OUTPUT  # A set. An agent that can give none of them is not played.
    # If not 0, the world's state is its rows before this one. A batch then ends once every lane has met a
    # state twice, since without chance it would go round that loop for ever.
    state_end: int = 0


class LaneTable(NamedTuple):
    """Values for some rows of each episode, laid out in batches of lanes."""

    rows: Integers
    lanes: Rows  # (rows, batches)
    episodes: int

    @classmethod
    def of(cls, rows: Integers, blocks: Sequence[Bytes], width: int) -> LaneTable:
        """Each block is (some rows, episodes). Spare lanes repeat episodes, and so take no new branch."""
        count = blocks[0].shape[1]
        whole, first = count // width, 0
        lanes = make_rows((len(rows), -(-count // width)), width)
        values, rest = lanes["lanes"], np.arange(whole * width, lanes.shape[1] * width) % count
        for block in blocks:
            own, first = values[first : first + len(block)], first + len(block)
            own[:, :whole] = block[:, : whole * width].reshape(len(block), whole, width)
            if len(rest):
                own[:, whole] = block[:, rest]
        return cls(rows, lanes, count)

    @property
    def width(self) -> int:
        return int(self.lanes.dtype["lanes"].shape[0])

    def values(self) -> Bytes:
        """(rows, episodes)"""
        return self.lanes["lanes"].reshape(len(self.lanes), -1)[:, : self.episodes]


def play(
    rules: Any, mind: Any, listings: Records, schedule: Schedule, given: LaneTable, wanted: Integers
) -> LaneTable:
    """Play each original listing from the given rows. The result has the wanted rows of each in turn."""
    lanes = make_rows((len(listings) * len(wanted), given.lanes.shape[1]), given.width)
    ended = LaneTable(wanted, lanes, given.episodes)
    player(rules, mind, listings, given, ended)(schedule)
    return ended


def player(
    rules: Any, mind: Any, listings: Records, given: LaneTable, ended: LaneTable
) -> Callable[[Schedule], None]:
    """As `play`, to be called many times. For one listing, `ended` may be `given` itself."""
    rows = make_rows((FIRST_RESULT + int(listings["rows"].max()),), given.width)
    space = rows[FIRST_RESULT:], rows[FIRST_RESULT:].view(np.uint8).reshape(-1, rows.itemsize), rows
    tables = given.rows, given.lanes.ravel(), ended.rows, ended.lanes.ravel()
    return partial(_play, distinct(rules), distinct(mind), listings, *tables, *space)


@bare_kernel
def _play(
    rules: Rules,
    mind: Mind,
    listings: Records,
    given_rows: Integers,
    given: Rows,
    wanted_rows: Integers,
    wanted: Rows,
    rows: Rows,
    lanes: Bytes,
    earlier: Rows,
    schedule: Schedule,
) -> None:
    prepare(rows, MAX_MEMORY)
    batches = len(given) // len(given_rows)
    for index in range(len(listings)):
        listing = listings[index]
        if listing.original != index:
            continue
        steps = schedule.steps if listing.outputs & schedule.scoring_outputs else 0
        for batch in range(batches):
            forget(rows, listing.remembered)
            store(rows, CELL_ROWS, schedule.first_state)
            for each in range(len(given_rows)):
                store(rows, given_rows[each], load(given, each * batches + batch))
            looping = load(rows, 0)
            for step in range(schedule.first_step, schedule.first_step + steps):
                if listing.draws:
                    renew_noise(rows, step)
                elif schedule.state_end and step and not step % CHECK_EVERY:
                    # Brent's method: compare with the state at the last power of two.
                    same = _is_as_before(
                        rows, earlier, schedule.state_end, listing.remembered, is_single(step)
                    )
                    if step > CHECK_EVERY:
                        looping = looping | same
                        if not any_lane(~looping):
                            break
                take(rules, rows, think(mind, listing, rows, lanes, step), batch, step)
            tally(rules, rows)
            for each in range(len(wanted_rows)):
                store(
                    wanted, (index * len(wanted_rows) + each) * batches + batch, load(rows, wanted_rows[each])
                )
                if wanted_rows[each] >= FIRST_RESULT:  # Notes, which the next batch must not inherit.
                    store(rows, wanted_rows[each], 0)


@inlined
def _is_as_before(rows: Rows, earlier: Rows, state_end: int, cells: int, keep: bool) -> Lanes:
    """The lanes whose state and `cells` equal those in `earlier`. With `keep`, they replace them."""
    same = load(rows, 0) == 0
    for row in range(WORLD_ROWS, state_end):
        same = same & _compare(rows, earlier, row, keep)
    while cells:
        same = same & _compare(rows, earlier, CELL_ROWS + lowest(cells), keep)
        cells = without_lowest(cells)
    return same


@inlined
def _compare(rows: Rows, earlier: Rows, row: int, keep: bool) -> Lanes:
    same = load(rows, row) == load(earlier, row)
    if keep:
        store(earlier, row, load(rows, row))
    return same
