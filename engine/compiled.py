"""How the engine's kernels are compiled, and where their machine code is kept."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., object])


def _source_hash() -> str:
    engine = Path(__file__).parent
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(engine.rglob("*.py")):
        if path.parent.name != "studies":  # Studies call kernels but define none.
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


# Numba notices an edit to a kernel's own file only, so the folder is named after all the source.
CACHE = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("mnemolab")) / _source_hash()
numba.config.CACHE_DIR = str(CACHE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Serial and without fastmath, so that results repeat exactly."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It gets no Python wrapper, which shortens compilation."""
    compile_it = numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
    return cast(Function, compile_it(function))
