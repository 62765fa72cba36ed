"""`lab run`: an experiment from the command line to a folder."""

import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.utils.text import slugify
from rich import box, progress
from rich.console import Console
from rich.table import Table

from engine.errors import InputError
from engine.metamaze.files import read_mazes
from engine.studies.configs import make_study, preset_config, read_config, with_changes, write_config
from engine.studies.limits import planned_runs
from engine.studies.local import MemoryRows, run_locally
from engine.studies.output import CONFIG_FILE, all_files
from engine.studies.study import RunSpec, Study, Summary
from engine.tartarus.files import kind_of, read_agent, store_agent
from labsite.cli.terminal import compile_if_needed, naming, read_file


def chosen_config(
    file: Path | None, preset: str | None, changes: list[str], mazes: list[Path]
) -> dict[str, Any]:
    if (file is None) == (preset is None):
        raise InputError("give either a config file or --preset NAME; `lab presets` lists the presets")
    config = read_file(file, read_config) if file else preset_config(preset)
    if file:
        with naming(file):
            make_study(config)
    config = _with_set(config, changes)
    if mazes:
        if str(config.get("study")).lower() != "metamaze":
            raise InputError("--mazes goes with a metamaze study, such as --preset portegys")
        config["maze_files"] = [maze for path in mazes for maze in read_file(path, read_mazes)]
    return config


def analysis_config(files: list[Path], changes: list[str]) -> dict[str, Any]:
    subjects: dict[str, dict[str, str]] = {}
    for number, file in enumerate(files, 1):
        agent, name = read_file(file, read_agent), slugify(file.stem)[:70] or "agent"
        name = f"{name}-{number}" if name in subjects else name
        subjects[name] = {"name": name, "agent": kind_of(agent), "text": store_agent(agent)}
    return _with_set({"study": "analysis", "subjects": list(subjects.values())}, changes)


def _with_set(config: dict[str, Any], changes: list[str]) -> dict[str, Any]:
    for change in changes:
        name, equals, value = change.partition("=")
        if not equals:
            raise InputError(f"--set {change}: write it as KEY=VALUE")
        config = with_changes(config, {name.strip().lower(): value})
    return config


def run_experiment(config: Mapping[str, Any], out: Path, jobs: int, replace: bool) -> None:
    study = make_study(config)
    runs = planned_runs(study)
    _claim_folder(out, write_config(study), replace)
    compile_if_needed([study.config.study])
    began = time.monotonic()
    rows = _run_with_progress(study, runs, jobs)
    for name, pieces in all_files(study, rows):
        draft = out / ".draft"  # So that a full disk leaves no file cut short.
        with naming(out / name):
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)
            draft.replace(out / name)
    _print_summary(study.summary(rows))
    print(f"Wrote {out / 'results.csv'} and the other files in {time.monotonic() - began:.1f} s.")
    if rows.failures:
        raise InputError("\n".join(f"{key}: {why}" for key, why in sorted(rows.failures.items())))


def _claim_folder(out: Path, config_text: str, replace: bool) -> None:
    """Find out before the work, not after it, whether the results can be written."""
    record = out / CONFIG_FILE
    with naming(out):
        out.mkdir(parents=True, exist_ok=True)
        same = record.exists() and record.read_bytes() == config_text.encode()
        if not (same or replace) and (record.exists() or (out / "results.csv").exists()):
            raise InputError("holds another experiment; choose another folder, or add --replace")
        (out / ".writable").touch()
        (out / ".writable").unlink()


def _run_with_progress(study: Study[Any], runs: list[RunSpec], jobs: int) -> MemoryRows:
    reached = dict.fromkeys((run.name for run in runs), 0.0)
    with progress.Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(f"{len(runs)} runs", total=sum(run.cost for run in runs))

        def report(run: RunSpec, fraction: float) -> None:
            bar.advance(task, run.cost * (fraction - reached[run.name]))
            reached[run.name] = fraction

        return run_locally(study, jobs, report)


def _print_summary(summary: Summary) -> None:
    console = Console(markup=False, highlight=False)
    table = Table(*summary.columns, box=box.SIMPLE_HEAD)
    for row in summary.rows:
        table.add_row(*row)
    console.print(summary.finding, style="bold")
    console.print(table)
    for remark in summary.remarks:
        console.print(remark)
