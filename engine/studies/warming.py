"""Compiling the kernels once, ahead of the processes that would each compile them at first use.

Only running a study shows which kernels it needs. So a marker lists the files that one such run used,
and holds while they, and the set of installed packages, stay as they were.
"""

import hashlib
import json
import multiprocessing
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from engine.kernels import caching
from engine.kernels.dependencies import compiler
from engine.kernels.describing import is_library
from engine.plugins import Problem
from engine.processes import collect_garbage_rarely
from engine.studies.registry import STUDIES
from engine.studies.stand_ins import REGISTRIES


def uncompiled(studies: Iterable[str]) -> list[str]:
    names = dict.fromkeys(STUDIES[name].kernels_from or name for name in studies)
    return [name for name in names if not _is_compiled(name)]


def compile_kernels(studies: list[str]) -> None:
    """Two at a time, so that the arena, which comes last, finds the kernels that it shares compiled."""
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        list(pool.map(_compile, studies))


def problems_in_warming() -> list[Problem]:
    """The plug-ins that failed when the kernels were last compiled. Each start tries those again."""
    markers = filter(None, (caching.read(_marker(study)) for study in STUDIES))
    failed = (Problem(*each) for content in markers for each in json.loads(content)[2:])
    return [each for each in failed if each.origin in REGISTRIES[each.noun].origins.values()]


def _compile(study: str) -> None:
    collect_garbage_rarely()
    STUDIES[study].warm_up()
    ours = [module for name, module in list(sys.modules.items()) if not is_library(name)]
    sources = {file: _stamp(file) for module in ours if (file := getattr(module, "__file__", None))}
    kernels = [file.name for file in caching.used_files]
    failed = [problem for registry in REGISTRIES.values() for problem in registry.failed_to_warm]
    caching.write(_marker(study), json.dumps([sources, kernels, *failed]).encode())


def _is_compiled(study: str) -> bool:
    if not (content := caching.read(_marker(study))):
        return False
    sources, kernels, *failed = json.loads(content)
    unedited = all(_stamp(file) == stamp for file, stamp in sources.items())
    return unedited and not failed and all(caching.read(caching.FOLDER / name) for name in kernels)


def _stamp(file: str) -> str | None:
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns}"


def _marker(study: str) -> Path:
    installed = sorted({each.name for folder in sys.path for each in Path(folder).glob("*.dist-info")})
    key = hashlib.sha256(repr((__file__, compiler(), installed)).encode()).hexdigest()[:32]
    return caching.file_for(study, key, "compiled")
