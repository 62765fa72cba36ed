"""The `lab` and `mnemolab` command. What the commands need is imported lazily, so that --help is quick."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from engine.errors import ConfigError, InputError
from engine.processes import pin_import_path
from labsite.cli.terminal import compile_if_needed, refusing_bad_input, report_broken_plug_ins
from labsite.installation import CHECKOUT, IS_CHECKOUT
lazy from engine.studies.installed import working
lazy from engine.studies.presets import PRESETS
lazy from engine.studies.registry import STUDIES
lazy from labsite.cli.backup import back_up, restore_from
lazy from labsite.cli.comparing import compare_folders
lazy from labsite.cli.database import owner_token, sign_in_link
lazy from labsite.cli.explaining import explained_config
lazy from labsite.cli.running import analysis_config, chosen_config, run_experiment
lazy from labsite.cli.scoring import score_agents
lazy from labsite.cli.serving import serve_lab, serve_worker

CORES = os.process_cpu_count() or 1
PASS_OPTIONS_ON = {"ignore_unknown_options": True}
Jobs = Annotated[int, Option(min=1, max=256, help="Processes. Results do not depend on it.")]
Replace = Annotated[bool, Option("--replace", help="First remove another experiment's files, and no others.")]

# Work is spread over processes; threads inside each would only fight over the cores.
for _threads in ("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(_threads, "1")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def main(context: typer.Context) -> None:
    """Mnemolab: how do agents learn to remember? With no command, starts the lab."""
    pin_import_path()
    context.with_resource(refusing_bad_input())
    if context.invoked_subcommand is None:
        serve()


@app.command()
def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    workers: Annotated[int, Option(min=0, max=256, help="Worker processes.")] = min(CORES, 8),
) -> None:
    """Start the web server and workers, and print a sign-in link."""

    serve_lab(host, port, workers)


@app.command()
def worker() -> None:
    """Start one worker and nothing else."""

    serve_worker()


@app.command()
def link(address: Annotated[str, Argument(help="Where the lab is.")] = "http://127.0.0.1:8000") -> None:
    """Print a new sign-in link for the lab's owner."""

    print(sign_in_link(address))


@app.command()
def token() -> None:
    """Print a new API token for the lab's owner. The account page revokes it."""

    print(owner_token())


@app.command()
def backup(file: Annotated[Path, Argument(help="A new file.")]) -> None:
    """Copy the lab's SQLite database to one file. The lab may be running."""

    back_up(file)
    print(f"Wrote {file}.")


@app.command()
def restore(file: Annotated[Path, Argument(help="A file that the backup command wrote.")]) -> None:
    """Fill an empty lab from a backup. With DATABASE_URL set, this moves it to PostgreSQL."""

    restore_from(file)
    print(f"Restored {file}.")


@app.command()
def run(
    out: Annotated[Path, Option(metavar="DIR", help="The folder for results.csv and the other files.")],
    file: Annotated[Path | None, Argument(metavar="[FILE.toml]", help="A config file.")] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="A preset, in place of a file.")] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting.")
    ] = None,
    mazes: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Mazes to use in place of discovery.")
    ] = None,
    jobs: Jobs = CORES,
    replace: Replace = False,
) -> None:
    """Run an experiment with no server. If it is stopped, the same command goes on with it."""

    try:
        run_experiment(chosen_config(file, preset, changes or [], mazes or []), out, jobs, replace)
    except ConfigError:
        report_broken_plug_ins()  # The refused name may be that of one which was left out.
        raise


@app.command()
def score(
    agents: Annotated[list[str], Argument(metavar="AGENT...", help="Agent files.")],
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting of their world.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="One line of JSON for each file.")] = False,
) -> None:
    """Score agents in the worlds that their files name: in Tartarus exactly, over all starts."""

    score_agents(agents, changes or [], as_json)


@app.command()
def analyse(
    agents: Annotated[list[Path], Argument(metavar="AGENT...", help="Agent files.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for damage.csv, models.csv and the rest.")],
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting, such as board_size.")
    ] = None,
    jobs: Jobs = CORES,
    replace: Replace = False,
) -> None:
    """Damage each cell and sensor of agents, and test their memory for mental models."""

    run_experiment(analysis_config(agents, changes or []), out, jobs, replace)


@app.command()
def compare(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Folders that the run command wrote.")],
    measure: Annotated[str, Option(metavar="COLUMN", help="Any column of numbers in results.csv.")] = "score",
    groups: Annotated[
        list[str] | None, Option("--group", metavar="NAME", help="Only this group, or all with PART=VALUE.")
    ] = None,
    reference: Annotated[
        str, Option(metavar="NAME", help="The group to test against, or PART=VALUE for like with like.")
    ] = "",
    renames: Annotated[
        list[str] | None, Option("--rename", metavar="OLD=NEW", help="Rename a group.")
    ] = None,
    as_csv: Annotated[bool, Option("--csv", help="Print comparison.csv.")] = False,
    as_latex: Annotated[bool, Option("--latex", help="Print a LaTeX table.")] = False,
) -> None:
    """Test experiments' groups against each other, as the Compare page does."""

    if as_csv and as_latex:
        raise InputError("give either --csv or --latex")
    form = "csv" if as_csv else "latex" if as_latex else "text"
    compare_folders(folders, measure, groups or [], reference, renames or [], form)


@app.command()
def presets(name: Annotated[str | None, Argument(help="A preset to print in full.")] = None) -> None:
    """List the ready-made experiments, or print one as a config file that explains every setting."""
    if name:
        return print(explained_config(name))

    for name, preset in PRESETS.items():
        print(f"{name:<17}{preset.about}")


@app.command()
def plugins() -> None:
    """List the worlds, searches and learners that installed packages add. Status 1 if any is broken."""

    compile_if_needed(STUDIES)
    for noun, name, version, origin in (found := working()):
        print(f"{noun:<8} {name}, version {version}, from {origin}")
    if report_broken_plug_ins():
        raise typer.Exit(1)
    if not found:
        print("No plug-ins are installed.")


@app.command()
def bench(names: Annotated[list[str] | None, Argument(help="Benchmarks; all by default.")] = None) -> None:
    """Time the engine against other implementations (in a checkout)."""
    _run_in_checkout("python", "-m", "benchmarks", *names or [])


@app.command(context_settings=PASS_OPTIONS_ON)
def test(arguments: Annotated[list[str] | None, Argument(help="Passed to pytest.")] = None) -> None:
    """Run the quick tests on all cores (in a checkout). `-m slow` runs the long ones instead."""
    if IS_CHECKOUT and not arguments:
        compile_if_needed(STUDIES)  # Or every process would compile every kernel.
    _run_in_checkout("pytest", *arguments or ["-n", str(min(CORES, 8))])


@app.command()
def check() -> None:
    """Check format, lint, types, imports and migrations (in a checkout)."""
    _run_in_checkout("ruff", "format", "--check")
    _run_in_checkout("ruff", "check")
    _run_in_checkout("mypy")
    _run_in_checkout("lint-imports")
    _run_in_checkout("python", "manage.py", "makemigrations", "--check", "--dry-run")


def _run_in_checkout(tool: str, *arguments: str) -> None:
    if not IS_CHECKOUT:
        raise InputError("this command needs a checkout of the project; run ./lab there")
    if status := subprocess.call([Path(sys.executable).with_name(tool), *arguments], cwd=CHECKOUT):
        raise typer.Exit(status)
