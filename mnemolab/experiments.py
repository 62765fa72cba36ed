"""A whole experiment, in child processes."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.studies.configs import make_study, preset_config, read_config, with_changes, with_preset
from engine.studies.limits import planned_runs
from engine.studies.local import run_locally
from engine.studies.study import RunSpec
from engine.text_files import read_file
from engine.words import counted
from mnemolab.progress import progress_line
from mnemolab.results import Result


def run(
    experiment: str | Path | Mapping[str, Any], /, *, name: str = "", jobs: int | None = None, **settings: Any
) -> Result:
    """A preset, a .toml file or a config, with settings changed. A group is a dict: gru={"hidden": 8}."""
    if isinstance(experiment, Mapping):
        config, title = with_preset(_plain(experiment)), "My experiment"
    elif isinstance(experiment, str | Path) and Path(experiment).suffix == ".toml":
        config, title = read_file(experiment, read_config), Path(experiment).stem
    else:
        config, title = preset_config(experiment), str(experiment)
    if jobs is not None and not (isinstance(jobs, int) and jobs > 0):
        raise InputError(f"jobs: should be a whole number of at least 1, not {jobs!r:.20}")
    study = make_study(with_changes(config, _plain(settings)))
    runs, done = planned_runs(study), defaultdict[str, float](float)
    cost = sum(each.cost for each in runs)
    with progress_line(f"Doing {counted(len(runs), 'run')}") as show, _script_hidden():

        def report(each: RunSpec, share: float) -> None:
            done[each.name] = each.cost * share
            show(sum(done.values()) / cost)

        rows = run_locally(study, jobs or os.cpu_count() or 1, report)
    for failed, cause in rows.failures.items():
        print(f"{failed} failed: {cause}", file=sys.stderr)
    return Result(str(name or title), study, rows)


def _plain(value: Any) -> Any:
    """As a config file has it, so that a tuple, a range or an array makes a sweep as a list does."""
    if isinstance(value, Mapping):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple | range) else value


@contextmanager
def _script_hidden() -> Iterator[None]:
    """A spawned child first runs its parent's main script, which would call `run` again."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script
