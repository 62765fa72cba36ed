"""The arithmetic that the networks share. Rows are float32, padded with zeros to a multiple of LANES."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiling import bare_helper, inlined
from engine.kernels.vectors import LANES, Vector, clip, load, loader, power_of_two, store, total

Floats = NDArray[np.float32]

WIDE = 4 * LANES  # Four sums at a time hide the latency of an addition.
STRIP = WIDE + LANES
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


def _strip(left: int, right: int) -> Callable[[Floats, Floats, Floats, int], None]:
    """Make `add_products` for `left + right` columns. LLVM keeps only powers of two in vector registers."""
    load_left, load_right = loader(left), loader(right)

    @bare_helper
    def add(outs: Floats, xs: Floats, matrix: Floats, at: int) -> None:
        for out in range(len(outs)):
            first, second = load_left(outs, (out, at)), load_right(outs, (out, at + left))
            for row in range(len(matrix)):
                x = xs[np.uint64(out), np.uint64(row)]
                first = first + x * load_left(matrix, (row, at))
                second = second + x * load_right(matrix, (row, at + left))
            store(outs, (out, at), first)
            store(outs, (out, at + left), second)

    return add


# Each of these adds to the time to compile. The first two are the widths of the paper's networks.
_add_strip, _add_wide = _strip(WIDE, LANES), _strip(WIDE // 2, WIDE // 2)
_add_lanes = _strip(LANES // 2, LANES // 2)


@inlined
def add_products(outs: Floats, xs: Floats, matrix: Floats) -> None:
    """outs += xs @ matrix, where xs may be larger than that needs."""
    width = outs.shape[1]
    whole = width - width % STRIP
    for at in range(0, whole, STRIP):
        _add_strip(outs, xs, matrix, at)
    if width - whole == WIDE:
        _add_wide(outs, xs, matrix, whole)
    else:
        for at in range(whole, width, LANES):
            _add_lanes(outs, xs, matrix, at)


@inlined
def add_product(out: Floats, x: Floats, matrix: Floats) -> None:
    """out += x @ matrix, where x may be longer than the matrix."""
    add_products(out[None], x[None], matrix)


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
    add_products(matrix, xs.T, deltas)
