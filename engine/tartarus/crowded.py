"""Laying out crowded boards, where nearly every scattering of the boxes has a block and must be begun again.

The layouts without a block are counted instead, row by row, and each row is drawn by how many it leads to.
A row is a number with a bit for each inner square.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiling import bare_helper
from engine.kernels.random import Stream, fraction
from engine.tartarus.settings import WorldSettings

Counts = NDArray[np.float64]
MOST_BLOCKS = 3  # On average in a scattering. At this many, drawing a start by scattering takes 7 µs.


def is_crowded(world: WorldSettings) -> bool:
    side = world.board_size - 2
    blocks = (side - 1) ** 2 * math.perm(world.box_count, 4)
    return not world.allow_blocks and blocks > MOST_BLOCKS * math.perm(side * side, 4)


@lru_cache(maxsize=1)
def count_layouts(side: int, boxes: int) -> Counts:
    """[r, n, row]: the ways to put n boxes in rows r onwards, with row r at most `row`.

    Only sums in a fixed order make them, so every processor gets the same digits.
    """
    rows = np.arange(2**side)
    filled, pairs = np.bitwise_count(rows), rows & rows >> 1
    counts = np.zeros((side, boxes + 1, len(rows)))
    below: Counts = np.zeros((boxes + 1, len(rows)))  # [n, row]: the ways to put n boxes under that row.
    below[0] = 1
    for ways in counts[::-1]:
        for count in range(min(side, boxes) + 1):
            ways[count:, filled == count] = below[: boxes + 1 - count, filled == count]
        within = np.array([np.bincount(pairs, each, len(rows) // 2) for each in ways], np.float64)
        for bit in range(side - 1):  # From rows with just these pairs to rows with none but these.
            halves = within.reshape(-1, 2, 2**bit)
            halves[:, 1] += halves[:, 0]
        below = within[:, ~pairs % (len(rows) // 2)]
    return np.cumsum(counts, axis=2, out=counts)


@bare_helper
def lay_rows(stream: Stream, counts: Counts, boxes: NDArray[np.uint8]) -> None:
    """Fill in the squares of the boxes."""
    side, placed, above = len(counts), 0, 0
    for number in range(side):
        ways = counts[number, len(boxes) - placed]
        row = _draw_row(stream, ways)
        while row & row >> 1 & above & above >> 1:
            row = _draw_row(stream, ways)
        above = row
        for column in range(side):
            if row >> column & 1:
                boxes[placed] = (number + 1) * (side + 2) + column + 1
                placed += 1


@bare_helper
def _draw_row(stream: Stream, ways: Counts) -> int:
    share = fraction(stream) + np.floor(fraction(stream) * 2**22) / 2**52
    row, step = 0, len(ways) // 2
    while step:
        row += step * (ways[row + step - 1] <= share * ways[-1])
        step //= 2
    return row
