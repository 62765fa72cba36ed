"""JAX as a worker needs it: on one thread of the processor, with its machine code kept on disk."""

import os
from collections.abc import Callable
from typing import Any

import jax

from engine.kernels.caching import ROOT

CACHE = ROOT / "mnemolab-networks"

# XLA reads this at its first computation. With more threads, sums would be split by the number of cores.
os.environ["PJRT_NPROC"] = "1"
for _name, _value in {
    "jax_platforms": "cpu",
    "jax_enable_x64": False,
    "jax_cpu_enable_async_dispatch": False,
    "jax_compilation_cache_dir": str(CACHE),
    "jax_persistent_cache_min_compile_time_secs": 0,
}.items():
    jax.config.update(_name, _value)  # type: ignore[no-untyped-call]


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    return jax.jit(function, compiler_options={"xla_cpu_prefer_vector_width": 512})
