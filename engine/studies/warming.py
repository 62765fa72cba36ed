"""Compiling the kernels once, ahead of the processes that would each compile them at first use."""

import multiprocessing
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from engine.compiled import cache_folder
from engine.studies.registry import STUDIES


def uncompiled(studies: Iterable[str]) -> list[str]:
    names = dict.fromkeys(STUDIES[name].kernels_from or name for name in studies)
    return [name for name in names if not all(marker.exists() for marker in _markers(name))]


def compile_kernels(studies: list[str]) -> None:
    with ProcessPoolExecutor(len(studies), multiprocessing.get_context("spawn")) as pool:
        list(pool.map(_compile, studies))


def _compile(study: str) -> None:
    STUDIES[study].warm_up()
    for marker in _markers(study):
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


def _markers(study: str) -> list[Path]:
    return [cache_folder(module) / f"{study}.compiled" for module in STUDIES[study].kernel_modules()]
