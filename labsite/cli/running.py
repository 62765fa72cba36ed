"""`lab run`: an experiment from the command line to a folder."""

import signal
import sys
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.utils.text import slugify
from rich import box, progress
from rich.console import Console
from rich.table import Column, Table

from engine.errors import InputError
from engine.metamaze.files import read_mazes
from engine.studies.analysis.config import analysis_of
from engine.studies.configs import make_study, preset_config, read_config, with_changes
from engine.studies.limits import planned_runs
from engine.studies.local import finish_runs
from engine.studies.study import RunSpec, Study, Summary
from engine.text_files import naming, read_file
from labsite.cli.out_folder import RESULTS_FILE, OutFolder, claimed_folder
from labsite.cli.scoring import read_agent_file
from labsite.cli.terminal import compile_if_needed, typed_settings
from labsite.installation import COMMAND


def chosen_config(
    file: Path | None, preset: str | None, changes: list[str], mazes: list[Path]
) -> dict[str, Any]:
    if (file is None) == (preset is None):
        raise InputError(f"give either a config file or --preset NAME; `{COMMAND} presets` lists the presets")
    config = read_file(file, read_config) if file else preset_config(preset)
    if file:
        with naming(file):
            make_study(config)
    config = with_changes(config, typed_settings(changes))
    if mazes:
        if str(config.get("study")).lower() != "metamaze":
            raise InputError("--mazes goes with a metamaze study, such as --preset portegys")
        config["maze_files"] = [maze for path in mazes for maze in read_file(path, read_mazes)]
    return config


def analysis_config(files: list[Path], changes: list[str]) -> dict[str, Any]:
    settings = typed_settings(changes)
    own = {name: settings.pop(name) for name in ("boards", "seed") if name in settings}
    agents = [read_agent_file(file, settings) for file in files]
    subjects: dict[str, dict[str, str]] = {}
    for number, (file, agent) in enumerate(zip(files, agents, strict=True), 1):
        if agent.world != agents[0].world:
            raise InputError(
                f"{files[0]} is for {agents[0].world.name} and {file} for {agent.world.name}; "
                "analyse them apart"
            )
        name = slugify(file.stem)[:70] or "agent"
        name = f"{name}-{number}" if name in subjects else name
        subjects[name] = {"name": name, "agent": agent.kind, "text": agent.stored}
    return analysis_of(agents[0].world, list(subjects.values())) | own


def run_experiment(config: Mapping[str, Any], out: Path, jobs: int, replace: bool) -> None:
    study = make_study(config)
    runs = planned_runs(study)
    with claimed_folder(out, study, replace) as folder:
        try:
            compile_if_needed([study.config.study])
            began = time.monotonic()
            failures = _finish_with_progress(study, runs, folder, jobs)
            folder.write_files()
        except KeyboardInterrupt:
            finished = sum(share == 1 for share in folder.journal.progress().values())
            print(f"\nStopped, with {finished:,} of {len(runs):,} runs finished.", file=sys.stderr)
            print("Run the same command again to go on.", file=sys.stderr)
            if folder.write_files_so_far():
                print(f"The tables so far are in {out}.", file=sys.stderr)
            sys.exit(128 + signal.SIGINT)
        summary = study.summary(folder.journal.rows)
        if not failures:
            folder.remove_journal()
    print_summary(summary)
    print(f"Wrote {out / RESULTS_FILE} and the other files in {time.monotonic() - began:.1f} s.")
    if failures:
        raise InputError("\n".join(f"{key}: {why}" for key, why in sorted(failures.items())))


def _finish_with_progress(
    study: Study[Any], runs: list[RunSpec], folder: OutFolder, jobs: int
) -> dict[str, str]:
    reached = defaultdict(float, folder.journal.progress())
    unfinished = [run for run in runs if reached[run.name] < 1]
    if any(reached.values()):
        print(
            f"Going on, with {len(runs) - len(unfinished):,} of {len(runs):,} runs finished.", file=sys.stderr
        )
    with progress.Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        done = sum(run.cost * reached[run.name] for run in runs)
        task = bar.add_task(f"{len(runs)} runs", total=sum(run.cost for run in runs), completed=int(done))

        def report(run: RunSpec, fraction: float) -> None:
            bar.advance(task, run.cost * (fraction - reached[run.name]))
            reached[run.name] = fraction
            if time.monotonic() > folder.next_writing:
                folder.write_files_so_far()

        return finish_runs(study, unfinished, folder.journal, jobs, report)


def print_summary(summary: Summary) -> None:
    # A pipe has no width to keep to, and no cell is ever cut short.
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 1000)
    table = Table(*(Column(name, overflow="fold") for name in summary.columns), box=box.SIMPLE_HEAD)
    for row in summary.rows:
        table.add_row(*row)
    console.print(summary.finding, style="bold", soft_wrap=True)
    console.print(table)
    for remark in summary.remarks:
        console.print(remark, soft_wrap=True)
