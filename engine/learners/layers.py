"""The arithmetic that the networks share. Rows are float32, padded with zeros to a multiple of LANES."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiling import inlined
from engine.kernels.vectors import LANES, Vector, clip, load, loader, power_of_two, store, total

Floats = NDArray[np.float32]

WIDE = 4 * LANES  # Four sums at a time hide the latency of an addition.
_load_wide = loader(WIDE)
_ROUNDER = 1.5 * 2**23  # Adding this to a float32 leaves no room for a fraction.
_LN2 = math.log(2)
_SATURATED = 17.0  # The logistic function is within 5e-8 of its limits from here on.


def padded(size: int) -> int:
    return -(-size // LANES) * LANES


def zeros(*shape: int) -> Floats:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + 16, np.float32)
    start = -memory.__array_interface__["data"][0] % 64 // 4
    return memory[start : start + size].reshape(shape)


@inlined
def _exp_as_ratio(x: Vector) -> tuple[Vector, Vector]:
    """With x = n ln 2 + r, e^x is 2^n times the (3, 3) Padé approximant of e^r."""
    x = clip(x, -_SATURATED, _SATURATED)
    n = x * (1 / _LN2) + _ROUNDER - _ROUNDER
    r = x - n * _LN2
    even, odd = 1 + r * r * 0.1, r * (0.5 + r * r * (1 / 120))
    return power_of_two(n) * (even + odd), even - odd


@inlined
def exp(x: Vector) -> Vector:
    above, below = _exp_as_ratio(x)
    return above / below


@inlined
def logistic(x: Vector) -> Vector:
    above, below = _exp_as_ratio(x)
    return above / (above + below)


@inlined
def clear(row: Floats) -> None:
    for at in range(0, len(row), LANES):
        store(row, at, clip(load(row, at), 0, 0))


@inlined
def add_product(out: Floats, x: Floats, matrix: Floats) -> None:
    """out += x @ matrix, where x may be longer than the matrix."""
    wide = len(out) - len(out) % WIDE
    for at in range(0, wide, WIDE):
        sums = _load_wide(out, at)
        for row in range(len(matrix)):
            sums = sums + x[np.uint64(row)] * _load_wide(matrix, (row, at))
        store(out, at, sums)
    for at in range(wide, len(out), LANES):
        rest = load(out, at)
        for row in range(len(matrix)):
            rest = rest + x[np.uint64(row)] * load(matrix, (row, at))
        store(out, at, rest)


@inlined
def dot(first: Floats, second: Floats) -> np.float32:
    sums = load(first, 0) * load(second, 0)
    for at in range(LANES, len(first), LANES):
        sums = sums + load(first, at) * load(second, at)
    return np.float32(total(sums))


@inlined
def add_outer(matrix: Floats, x: Floats, delta: Floats) -> None:
    """matrix += outer(x, delta)"""
    wide = len(delta) - len(delta) % WIDE
    for at in range(0, wide, WIDE):
        many = _load_wide(delta, at)
        for row in range(len(matrix)):
            store(matrix, (row, at), _load_wide(matrix, (row, at)) + x[np.uint64(row)] * many)
    for at in range(wide, len(delta), LANES):
        few = load(delta, at)
        for row in range(len(matrix)):
            store(matrix, (row, at), load(matrix, (row, at)) + x[np.uint64(row)] * few)


@inlined
def add_outers(matrix: Floats, xs: Floats, deltas: Floats) -> None:
    """matrix += outer(x, delta) for each step of a sequence, visiting every weight only once."""
    for row in range(len(matrix)):
        add_product(matrix[row], xs[:, row], deltas)
