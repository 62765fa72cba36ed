"""How the engine's kernels are compiled."""

from collections.abc import Callable
from typing import cast

import numba
import numpy as np
from numba.extending import register_jitable

from engine.kernels.caching import KernelCache


def kernel[Function: Callable[..., object]](function: Function, **options: bool) -> Function:
    """Compile a function that Python calls. Serial and without fastmath, so that results repeat exactly."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = KernelCache(dispatcher)
    return cast(Function, dispatcher)


def bare_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Like `kernel`, for code that allocates nothing. It is spared the counting of references to arrays."""
    return kernel(function, _nrt=False)


def bare_helper[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates nothing."""
    return cast(Function, register_jitable(error_model="numpy", _nrt=False, no_cfunc_wrapper=True)(function))


def inlined[Function: Callable[..., object]](function: Function) -> Function:
    """A bare helper that is always merged into its caller, so that vectors stay in registers."""
    compile_it = register_jitable(error_model="numpy", _nrt=False, no_cfunc_wrapper=True, forceinline=True)
    return cast(Function, compile_it(function))


def distinct[Argument: tuple[object, ...]](argument: Argument) -> Argument:
    """Pass a named tuple through this when its class chooses the code that a kernel runs.

    Numba's dispatcher knows such a class by its name and fields, and would take one plug-in's for another's.
    """
    kind = type(argument)
    if kind.__name__ == kind.__qualname__.rpartition(".")[2]:
        kind.__name__ += f"_{id(kind):x}"
    return argument


@inlined
def wrapping_add(a: int, b: int) -> int:
    """For hashes and sets of bits. Numba lets the compiler assume that a signed sum never overflows."""
    return np.int64(np.uint64(a) + np.uint64(b))  # type: ignore[return-value]
