"""The evaluator: one step of one program, in every lane at once."""

import numpy as np

from engine.gp import instructions as do
from engine.gp.chance import mix
from engine.gp.instructions import CELL_ROWS, KEY_ROWS, Records
from engine.gp.lanes import Lanes, Rows, any_lane, inlined, load, maximum, minimum, scramble, select, store
from engine.gp.sets import lowest, without_lowest

ONE = np.uint64(1)  # Unsigned positions spare each access a test for a negative index.


@inlined
def prepare(rows: Rows, memory_size: int) -> None:
    """Fill the rows of constants."""
    for value in range(memory_size):
        store(rows, value, value)


@inlined
def forget(rows: Rows, cells: int) -> None:
    """Zero a set of cells."""
    while cells:
        store(rows, CELL_ROWS + lowest(cells), 0)
        cells = without_lowest(cells)


@inlined
def noise(rows: Rows, step: int, use: int, limit: int) -> Lanes:
    """Values below `limit` that depend only on each lane's key, the step and the number of the use."""
    return scramble(rows, KEY_ROWS, mix((step << 32) + use), limit)


@inlined
def run(code: Records, start: int, end: int, rows: Rows, memory_size: int, step: int) -> None:
    """Carry out code[start:end]."""
    position, stop = np.uint64(start), np.uint64(end)
    while position < stop:
        it = code[position]
        position += ONE
        operation = it.operation
        a = load(rows, it.a)
        if operation == do.IF_EQUAL:
            store(rows, it.result, select(a == load(rows, it.b), load(rows, it.c), load(rows, it.d)))
        elif operation == do.IF_LESS:
            store(rows, it.result, select(a < load(rows, it.b), load(rows, it.c), load(rows, it.d)))
        elif operation == do.GREATER_OF:
            store(rows, it.result, maximum(a, load(rows, it.b)))
        elif operation == do.SUM:
            store(rows, it.result, minimum(a + load(rows, it.b), memory_size - 1))
        elif operation == do.DIFFERENCE:
            b = load(rows, it.b)
            store(rows, it.result, maximum(a, b) - b)
        elif operation == do.COPY:
            store(rows, it.result, a)
        elif operation == do.EXCHANGE:
            store(rows, it.a, select(load(rows, it.c) == 0, a, load(rows, it.b)))
            store(rows, it.result, a)
        elif operation == do.LOOK_UP:
            store(rows, it.result, _look_up(rows, a, it.detail))
        elif operation == do.EXCHANGE_AT:
            store(rows, it.result, _exchange_at(rows, a, it.detail, load(rows, it.b), load(rows, it.c)))
        elif operation == do.SKIP:
            if not any_lane(load(rows, it.c) > 0):
                position += np.uint64(it.detail)
        elif operation == do.DRAW:
            store(rows, it.result, noise(rows, step, it.detail, memory_size))
        else:
            _note(rows, it.result, a, it.detail, load(rows, it.c))


@inlined
def _look_up(rows: Rows, index: Lanes, cells: int) -> Lanes:
    found = index & 0
    while cells:
        cell = lowest(cells)
        found = found | (load(rows, CELL_ROWS + cell) & (index == load(rows, cell)))
        cells = without_lowest(cells)
    return found


@inlined
def _exchange_at(rows: Rows, index: Lanes, cells: int, value: Lanes, guard: Lanes) -> Lanes:
    found = index & 0
    index = index | (guard == 0)
    while cells:
        cell = lowest(cells)
        old, chosen = load(rows, CELL_ROWS + cell), index == load(rows, cell)
        found = found | (old & chosen)
        store(rows, CELL_ROWS + cell, select(chosen, value, old))
        cells = without_lowest(cells)
    return found


@inlined
def _note(rows: Rows, first: int, index: Lanes, indexes: int, guard: Lanes) -> None:
    while indexes:
        each = lowest(indexes)
        store(rows, first + each, load(rows, first + each) | (guard & (index == each)))
        indexes = without_lowest(indexes)
