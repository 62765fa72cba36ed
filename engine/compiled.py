"""How the engine's kernels are compiled, and where their machine code is kept."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite.binding import get_host_cpu_features
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., object])

ENGINE = Path(__file__).parent
CACHE = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("mnemolab"))
IMPORT = re.compile(r"^from engine([\w.]*) import (\w*)", re.MULTILINE)


@cache
def _with_imports(source: Path) -> frozenset[Path]:
    """A module, and every module of the engine that it imports, directly or not."""
    found = {source}
    for dotted, name in IMPORT.findall(source.read_text("utf-8")):
        stem = ENGINE.joinpath(*dotted.split("."))
        for path in (stem.with_suffix(".py"), stem / f"{name}.py"):
            if path.is_file():
                found |= _with_imports(path)
    return frozenset(found)


@cache
def cache_folder(module: str) -> Path:
    """Numba notices an edit to a kernel's own file only, so the folder is named after its imports too.

    The name also holds whatever else makes Numba compile anew, so that a marker in the folder can be trusted.
    """
    processor = get_host_cpu_features().flatten()
    setting = ENGINE, sys.version, numba.__version__, numba.config.BOUNDSCHECK, processor
    digest = hashlib.sha256(repr(setting).encode())
    for path in sorted(_with_imports(Path(str(sys.modules[module].__file__)))):
        digest.update(path.read_bytes())
    return CACHE / digest.hexdigest()[:16]


def kernel(function: Function, **options: bool) -> Function:
    """Compile a function that Python calls. Serial and without fastmath, so that results repeat exactly."""
    numba.config.CACHE_DIR = str(cache_folder(function.__module__))
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))


def bare_kernel(function: Function) -> Function:
    """Like `kernel`, for code that allocates nothing. It is spared the counting of references to arrays."""
    return kernel(function, _nrt=False)


def bare_helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates nothing."""
    return cast(Function, register_jitable(error_model="numpy", _nrt=False, no_cfunc_wrapper=True)(function))


def inlined(function: Function) -> Function:
    """A bare helper that is always merged into its caller, so that vectors stay in registers."""
    compile_it = register_jitable(error_model="numpy", _nrt=False, no_cfunc_wrapper=True, forceinline=True)
    return cast(Function, compile_it(function))


@inlined
def wrapping_add(a: int, b: int) -> int:
    """For hashes and sets of bits. Numba lets the compiler assume that a signed sum never overflows."""
    return np.int64(np.uint64(a) + np.uint64(b))  # type: ignore[return-value]
