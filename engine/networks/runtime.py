"""JAX as a worker needs it: on one thread of the processor, with its machine code kept on disk."""

import hashlib
import os
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import jax

from engine.kernels.caching import KEPT_SECONDS, ROOT
from engine.kernels.dependencies import compiler

CACHES = ROOT / "mnemolab-networks"


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    return jax.jit(function, compiler_options={"xla_cpu_prefer_vector_width": 512})


def _set_up() -> None:
    # XLA reads this at its first computation. With more threads, sums would be split by the number of cores.
    os.environ["PJRT_NPROC"] = "1"
    for_this_processor = CACHES / hashlib.sha256(compiler().encode()).hexdigest()[:16]
    for name, value in {
        "jax_platforms": "cpu",
        "jax_enable_x64": False,
        "jax_cpu_enable_async_dispatch": False,
        "jax_compilation_cache_dir": str(for_this_processor),
        "jax_persistent_cache_min_compile_time_secs": 0,
    }.items():
        jax.config.update(name, value)  # type: ignore[no-untyped-call]
    # A damaged file or a full disk costs only the time to compile again.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
    for file in CACHES.glob("*/*-cache"):
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()


_set_up()
