"""Starts: the boards that agents are set down on.

An array of layouts has a row of bytes for each start: the agent's square, its heading, and each box's square.
Squares count along the rows from the top left, and headings count clockwise from north.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.kernels.compiling import bare_helper, bare_kernel
from engine.kernels.random import Stream, below, make_stream
from engine.tartarus.crowded import Counts, count_layouts, is_crowded, lay_rows
from engine.tartarus.settings import MAX_BOXES, WorldSettings

Layouts = NDArray[np.uint8]
SQUARE, HEADING, BOXES = range(3)
HEADINGS = ("north", "east", "south", "west")


def most_starts(world: WorldSettings) -> int:
    """How many starts there would be if blocks were allowed."""
    inner = (world.board_size - 2) ** 2
    squares = world.board_size**2 if world.rim_starts else inner
    return math.comb(inner, world.box_count) * (squares - world.box_count) * len(HEADINGS)


def all_starts(world: WorldSettings, north_only: bool = False) -> Layouts:
    """Every start of a small world. For an agent without chance, each that faces north stands for four."""
    size, inner = world.board_size, _inner_squares(world.board_size)
    layouts = np.array(list(itertools.combinations(inner.tolist(), world.box_count)), np.uint8)
    taken = np.zeros((len(layouts), size * size), bool)
    np.put_along_axis(taken, layouts, True, axis=1)
    free = ~taken & np.isin(np.arange(size * size), _agent_squares(world))
    if not world.allow_blocks:
        grid = taken.reshape(-1, size, size)
        pairs = grid[:, 1:] & grid[:, :-1]
        free[(pairs[:, :, 1:] & pairs[:, :, :-1]).any(axis=(1, 2))] = False
    layout, square = np.nonzero(free)
    starts = np.zeros((len(layout), 1 if north_only else len(HEADINGS), BOXES + world.box_count), np.uint8)
    starts[..., SQUARE], starts[..., BOXES:] = square[:, None], layouts[layout, None]
    starts[..., HEADING] = np.arange(starts.shape[1])
    return starts.reshape(-1, starts.shape[2])


def sample_starts(world: WorldSettings, count: int, seed: int) -> Layouts:
    """Starts drawn evenly, with replacement. A larger sample begins with the smaller one."""
    starts = np.zeros((count, BOXES + world.box_count), np.uint8)
    squares = _inner_squares(world.board_size), _agent_squares(world)
    taken = np.zeros(world.board_size**2, np.uint8)
    counts = (
        count_layouts(world.board_size - 2, world.box_count) if is_crowded(world) else np.zeros((0, 0, 0))
    )
    _draw(make_stream(seed), starts, *squares, taken, world.board_size, world.allow_blocks, counts)
    starts[:, BOXES:].sort(axis=1)
    return starts


def place(world: WorldSettings, square: int, heading: int, boxes: Sequence[int]) -> Layouts:
    """An array of one start, placed by hand. It may have any number of boxes, anywhere."""
    if not 0 <= heading < len(HEADINGS):
        raise InputError("The heading must be from 0 (north) to 3 (west).")
    if len(boxes) > MAX_BOXES:
        raise InputError(f"A board may have at most {MAX_BOXES} boxes.")
    if not all(0 <= each < world.board_size**2 for each in (square, *boxes)):
        raise InputError(f"Squares are numbered from 0 to {world.board_size**2 - 1}.")
    if len({square, *boxes}) <= len(boxes):
        raise InputError("The agent and each box need a square of their own.")
    return np.array([[square, heading, *sorted(boxes)]], np.uint8)


def name_of(layout: Layouts) -> str:
    return "-".join(map(str, layout.tolist()))


def _inner_squares(size: int) -> NDArray[np.int64]:
    return np.arange(size * size).reshape(size, size)[1:-1, 1:-1].flatten()


def _agent_squares(world: WorldSettings) -> NDArray[np.int64]:
    return np.arange(world.board_size**2) if world.rim_starts else _inner_squares(world.board_size)


@bare_helper
def _completes_block(taken: Layouts, square: int, size: int) -> bool:
    for across in (-1, 1):
        for down in (-size, size):
            if taken[square + across] & taken[square + down] & taken[square + across + down]:
                return True
    return False


@bare_kernel
def _draw(
    stream: Stream,
    starts: Layouts,
    box_squares: NDArray[np.int64],
    agent_squares: NDArray[np.int64],
    taken: Layouts,
    size: int,
    allow_blocks: bool,
    counts: Counts,
) -> None:
    for index in range(len(starts)):
        column = BOXES
        if len(counts):
            lay_rows(stream, counts, starts[index, BOXES:])
            column = starts.shape[1]
            for square in range(len(taken)):
                taken[square] = False
            for square in starts[index, BOXES:]:
                taken[square] = True
        while column < starts.shape[1]:
            if column == BOXES:
                for square in range(len(taken)):
                    taken[square] = False
            square = box_squares[below(stream, len(box_squares))]
            if not taken[square]:
                taken[square], starts[index, column] = True, square
                # Beginning again, rather than moving the one box, keeps all layouts equally likely.
                column = column + 1 if allow_blocks or not _completes_block(taken, square, size) else BOXES
        square = starts[index, BOXES]
        while taken[square]:
            square = agent_squares[below(stream, len(agent_squares))]
        starts[index, SQUARE], starts[index, HEADING] = square, below(stream, len(HEADINGS))
