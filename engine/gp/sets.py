"""Sets of values, or of memory cells, as the bits of one integer, and what each function does to them."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from engine.gp.language import ADD, EQ, LESS, OR
from engine.kernels.compiling import bare_helper, wrapping_add

ANYTHING = -1
JUST_ZERO, JUST_ONE, ZERO_OR_ONE = 1, 2, 3


@bare_helper
def lowest(values: int) -> int:
    return int(trailing_zeros(values))


@bare_helper
def highest(values: int) -> int:
    return 63 - int(leading_zeros(values))


@bare_helper
def without_lowest(values: int) -> int:
    return values & wrapping_add(values, -1)


@bare_helper
def is_single(values: int) -> bool:
    return without_lowest(values) == 0


@bare_helper
def up_to(value: int) -> int:
    return wrapping_add(2 << value, -1)


@bare_helper
def outcomes(function: int, left: int, right: int, top: int) -> int:
    """Every result of OR, EQ, LESS, ADD or SUB on a value from each set, when values end at `top`."""
    if function == OR:
        return (left | right) & -(1 << max(lowest(left), lowest(right)))
    if function == EQ:
        return JUST_ONE * (left & right != 0) | JUST_ZERO * (not is_single(left | right))
    if function == LESS:
        return JUST_ONE * (lowest(left) < highest(right)) | JUST_ZERO * (highest(left) >= lowest(right))
    if function == ADD:
        results = (highest(left) + highest(right) >= top) << top
        while right:
            results |= left << lowest(right)
            right = without_lowest(right)
        return results & up_to(top)
    results = JUST_ZERO * (lowest(left) <= highest(right))
    while right:
        results |= int(np.int64(np.uint64(left) >> np.uint64(lowest(right))))
        right = without_lowest(right)
    return results
