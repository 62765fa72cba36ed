"""`lab run` under faults, and in folders that already hold something."""

import multiprocessing
import os
import signal
import subprocess
from contextlib import suppress
from zipfile import ZipFile

import pytest

from engine.studies import local, pool
from engine.studies.configs import make_study, read_config
from engine.studies.journal import Journal
from engine.studies.output import all_files, file_names
from engine.studies.slices import do_slice
from labsite.cli import out_folder
from labsite.cli.out_folder import JOURNAL_FILE, claimed_folder
from tests.labsite.conftest import TINY, TINY_MAZES
from tests.labsite.test_cli import SMALL, contents, lab
from tests.processes import CHECKOUT, COMMAND, wait_until
from tests.released.test_format_1 import EXPERIMENTS, FROZEN, assert_kept, unzipped

OWN = {"notes.txt": b"Mine", "memory-77.lisp": b"(main 0)", "plot.csv": b"x,y"}


class InThisProcess(pool.Pool):
    """One step a slice, and no child to wait for."""

    def begin(self, run, needed, checkpoint):
        self.busy[run.name] = run, do_slice(self._study, run, needed, checkpoint, 0)

    def ended(self):
        yield self.busy.popitem()[1]


@pytest.fixture
def stored(monkeypatch):
    """The runs of the slices stored so far. Ctrl-C comes after every seventh."""
    runs, store = [], Journal.store

    def interrupted(journal, run, done):
        store(journal, run, done)
        runs.append(run)
        if len(runs) % 7 == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(local, "Pool", InThisProcess)
    monkeypatch.setattr(Journal, "store", interrupted)
    return runs


def written(study, rows):
    return {name: "".join(text).encode() for name, text in all_files(study, rows)}


def fill(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)


@pytest.mark.parametrize(
    ("config", "options"),
    [(TINY | {"boxes": "auto,4"}, ["--replace"]), (TINY_MAZES | {"entry_room": "always,never"}, [])],
)
def test_the_same_command_goes_on_to_the_same_bytes_and_repeats_no_slice(tmp_path, stored, config, options):
    study, slices = make_study(config), []
    whole = written(study, local.run_locally(study, report=lambda run, progress: slices.append(run)))
    (file := tmp_path / "config.toml").write_bytes(whole["experiment.toml"])
    while (done := lab("run", file, "--out", tmp_path / "out", *options)).exit_code:
        assert (done.exit_code, "same command again" in done.stderr) == (130, True)
        assert {"results.csv", JOURNAL_FILE} <= contents(tmp_path / "out").keys()
    assert contents(tmp_path / "out") == whole
    assert len(stored) == len(slices) > 14
    lab("run", file, "--out", tmp_path / "out")
    assert contents(tmp_path / "out").items() > whole.items(), "A stopped repeat keeps the whole tables."


def test_tables_are_written_while_the_work_goes_on(tmp_path, stored, monkeypatch):
    monkeypatch.setattr(out_folder, "WRITING_SECONDS", 0)
    seen, begin = [], InThisProcess.begin
    monkeypatch.setattr(
        InThisProcess, "begin", lambda *given: seen.append(contents(tmp_path)) or begin(*given)
    )
    lab("run", *SMALL, "--jobs", 1, "--out", tmp_path)
    assert seen[1]["generations.csv"].count(b"\n") == 2


@pytest.mark.parametrize("change", ["engine", "settings", "damage"])
def test_an_unfinished_experiment_is_never_mixed_with_another(tmp_path, stored, monkeypatch, change):
    command = ["run", *SMALL, "--jobs", 1, "--out", tmp_path]
    lab(*command)
    if change == "engine":
        monkeypatch.setattr(out_folder, "results_version", lambda study: 99)
    elif change == "settings":
        command += ["--set", "population=31"]
    else:
        (tmp_path / JOURNAL_FILE).write_bytes(b"Not a database" * 100)
    before, refused = contents(tmp_path), lab(*command)
    assert (refused.exit_code, "--replace" in refused.stderr, contents(tmp_path)) == (2, True, before)
    lab(*command, "--replace")
    assert [run.name for run in stored[7:]] == [run.name for run in stored[:7]]


def test_a_second_command_on_one_folder_is_refused(tmp_path):
    with claimed_folder(tmp_path, make_study(TINY), False):
        refused = lab("run", *SMALL, "--out", tmp_path, "--replace")
    assert (refused.exit_code, "another command" in refused.stderr) == (2, True)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_replace_removes_the_files_of_a_released_version_and_nothing_else(tmp_path, name):
    old = {file: text.encode() for file, text in unzipped(name).items()}
    archive = {file: old[file] for file in ("report.html", "manifest.json", "records.jsonl")}
    fill(tmp_path, old | OWN)
    with claimed_folder(tmp_path, make_study(TINY), True) as folder:
        folder.remove_journal()
    assert contents(tmp_path).keys() == {"experiment.toml", *OWN, *archive}


def test_champions_of_a_config_that_was_edited_in_place_are_removed(tmp_path):
    ZipFile(FROZEN / "evolved.zip").extractall(tmp_path)
    (tmp_path / "experiment.toml").write_text('study = "tartarus"\nagents = "dice"')
    with claimed_folder(tmp_path, make_study(TINY_MAZES), True):
        assert not list(tmp_path.glob("*.lisp"))


def test_a_file_of_the_users_own_is_not_written_over(tmp_path):
    fill(tmp_path, own := {"mine.lisp": b"; My comment\n(main 0)"})
    refused = lab("analyse", tmp_path / "mine.lisp", "--out", tmp_path, "--replace")
    assert (refused.exit_code, "write over mine.lisp" in refused.stderr, contents(tmp_path)) == (2, True, own)


@pytest.mark.parametrize("name", [name for name in EXPERIMENTS if not name.startswith("stopped")])
def test_every_file_is_foreseen(name):
    files = unzipped(name)
    study = make_study(read_config(files["experiment.toml"]))
    assert file_names(study) >= files.keys() - {"report.html", "manifest.json", "records.jsonl"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["searches", "analysis-3", "uploaded"])
def test_each_kind_of_work_goes_on_to_a_released_versions_files(tmp_path, stored, name):
    released = unzipped(name)
    (file := tmp_path / "config.toml").write_text(released["experiment.toml"])
    while (status := lab("run", file, "--out", tmp_path / "out").exit_code) == 130:
        pass
    assert status == 0
    released.pop("models.csv", None)  # Its test was withdrawn.
    assert_kept(released, {name: text.decode() for name, text in contents(tmp_path / "out").items()})


@pytest.mark.slow
def test_run_locally_outlives_its_children(monkeypatch):
    study, reports = make_study(TINY), []

    def kill_twice(run, progress):
        reports.append(run)
        for child in multiprocessing.active_children() if len(reports) in (2, 7) else ():
            child.kill()

    whole = written(study, local.run_locally(study))
    monkeypatch.setattr(pool, "LONGEST_SECONDS", 0)
    rows = local.run_locally(study, 2, kill_twice)
    assert (written(study, rows), rows.failures) == (whole, {})


def test_a_run_that_kills_every_child_fails_alone(monkeypatch):
    class Deadly(InThisProcess):
        def ended(self):
            yield from ((run, None if run.key == "memory-1" else done) for run, done in super().ended())

    monkeypatch.setattr(local, "Pool", Deadly)
    rows = local.run_locally(study := make_study(TINY))
    assert list(rows.failures) == ["memory-1"] and "memory" in rows.failures["memory-1"]
    assert len(list(study.tables()["results"].rows(rows))) == 3


@pytest.mark.slow
def test_real_faults_change_no_byte(tmp_path):
    settings = ["run", *SMALL, "--set", "replicates=12", "--set", "generations=30", "--jobs", 2, "--out"]
    assert lab(*settings, tmp_path / "whole").exit_code == 0
    out = tmp_path / "out"

    def start(*under):
        command = [*under, *COMMAND, *map(str, settings), out]
        return subprocess.Popen(
            command, cwd=CHECKOUT, stderr=subprocess.PIPE, text=True, start_new_session=True
        )

    def await_slices():
        def logged():
            with suppress(FileNotFoundError):
                return (out / f"{JOURNAL_FILE}-wal").stat().st_size
            return 0

        wait_until(lambda: logged() > 100_000)

    # A shell's background job, as the tests may be, hands down an ignored Ctrl-C.
    interrupted = start("env", "--default-signal=INT")
    await_slices()
    os.killpg(interrupted.pid, signal.SIGINT)
    said = interrupted.communicate()[1]
    assert (interrupted.returncode, "same command" in said, "Traceback" in said) == (130, True, False)
    assert 1 < (out / "results.csv").read_text().count("\n") < 49

    full = start("prlimit", "--fsize=60000")
    said = full.communicate()[1]
    assert (full.returncode, "same command" in said, "Traceback" in said) == (2, True, False)

    killed = start()
    await_slices()
    killed.kill()
    killed.communicate()

    last = start()
    assert "Going on" in last.stderr.readline()
    search = ["pgrep", "-P", str(last.pid), "-f", "spawn_main"]
    children = wait_until(lambda: subprocess.run(search, capture_output=True).stdout.split())
    os.kill(int(children[0]), signal.SIGKILL)
    assert (last.communicate()[1], last.returncode) == ("", 0)
    assert contents(out) == contents(tmp_path / "whole")
