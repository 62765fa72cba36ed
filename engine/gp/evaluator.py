"""The evaluator: one step of one program, in every lane at once."""

import numpy as np

from engine.gp import instructions as do
from engine.gp.instructions import CELL_ROWS, KEY_ROWS, STIRRED_ROWS, Records
from engine.gp.sets import lowest, without_lowest
from engine.kernels.compiling import inlined
from engine.kernels.lanes import Lanes, Rows, any_lane, load, maximum, minimum, scramble, select, stir, store
from engine.kernels.random import mix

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
def renew_noise(rows: Rows, step: int) -> None:
    """Call this before each step of a program that draws."""
    key = load(rows, KEY_ROWS), load(rows, KEY_ROWS + 1), load(rows, KEY_ROWS + 2), load(rows, KEY_ROWS + 3)
    even, odd = stir(key, mix(step))
    store(rows, STIRRED_ROWS, even)
    store(rows, STIRRED_ROWS + 1, odd)


@inlined
def noise(rows: Rows, step: int, use: int, limit: int) -> Lanes:
    """Values below `limit` that depend only on each lane's key, the step and the number of the use."""
    return scramble(load(rows, STIRRED_ROWS), load(rows, STIRRED_ROWS + 1), mix((use << 32) + step), limit)


@inlined
def run(code: Records, start: int, end: int, rows: Rows, memory_size: int, step: int) -> None:
    """Carry out code[start:end]. Tests cost as much as the work, so the commonest operations come first."""
    position, stop = np.uint64(start), np.uint64(end)
    while position < stop:
        value = load(rows, code[position].a)
        while True:
            it = code[position]
            position += ONE
            operation, b = it.operation, load(rows, it.b)
            if operation & do.SHIFTS:
                value = minimum(maximum(value, b) - b + load(rows, it.c), memory_size - 1)
            elif operation & do.IF_EQUAL:
                value = select(value == b, load(rows, it.c), load(rows, it.d))
            elif operation & do.EXCHANGE_AT:
                value = _exchange_at(rows, value | (load(rows, it.c) == 0), it.detail, b)
            elif operation & do.SHORTFALL:
                value = maximum(b, value) - value
            elif operation & do.DRAW:
                value = noise(rows, step, it.detail, memory_size)
            elif operation & do.LOOK_UP:
                value = _look_up(rows, value, it.detail)
            elif operation & do.IF_LESS:
                value = select(value < b, load(rows, it.c), load(rows, it.d))
            elif operation & do.IF_GREATER:
                value = select(value > b, load(rows, it.c), load(rows, it.d))
            elif operation & do.EXCHANGE:
                store(rows, it.a, select(load(rows, it.c) == 0, value, b))
            elif operation & do.SKIP:
                if not any_lane(value > 0):
                    position += np.uint64(it.detail)
            elif operation & do.NOTE:
                _note(rows, it.d, value, it.detail, load(rows, it.c))
            if not operation & do.FEEDS:
                break
        store(rows, it.result, value)


@inlined
def _look_up(rows: Rows, index: Lanes, cells: int) -> Lanes:
    found = index & 0
    while cells:
        cell = lowest(cells)
        found = select(index == load(rows, cell), load(rows, CELL_ROWS + cell), found)
        cells = without_lowest(cells)
    return found


@inlined
def _exchange_at(rows: Rows, index: Lanes, cells: int, value: Lanes) -> Lanes:
    found = index & 0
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
