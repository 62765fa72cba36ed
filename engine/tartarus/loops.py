"""Ending games early. Without chance, an agent that meets a state twice goes round that loop for ever.

A box never leaves a wall, so points never fall, and a loop cannot change them.
"""

from engine.compiled import inlined
from engine.gp.instructions import CELL_ROWS
from engine.gp.lanes import Lanes, Rows, load, store
from engine.gp.sets import lowest, without_lowest
from engine.tartarus.world import BOX_ROWS, SQUARE_ROW

CHECK_EVERY = 4  # Steps. Turning on the spot takes as many.


@inlined
def is_as_before(rows: Rows, earlier: Rows, box_count: int, cells: int, keep: bool) -> Lanes:
    """The lanes whose agent, boxes and `cells` equal those in `earlier`. With `keep`, they replace them."""
    same = load(rows, 0) == 0
    for row in range(SQUARE_ROW, BOX_ROWS + box_count):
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
