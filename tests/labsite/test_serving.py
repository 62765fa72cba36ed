"""The lab as real processes."""

import os
import signal
import socket

import pytest

from tests.processes import Lab, free_port, lab_command, wait_until
from tests.services import postgresql, redis

QUICK = "/presets/teller-quick/launch/"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    assert lab_command("run", "--preset", "teller-quick", "--out", out).returncode == 0
    return (out / "generations.csv").read_bytes()


@pytest.mark.slow
def test_ctrl_c_stops_everything_and_the_next_start_finishes_the_work(tmp_path, undisturbed):
    with Lab(tmp_path, workers=1) as lab:
        experiment = lab.post(QUICK)
        wait_until(lambda: lab.status(experiment) == "running")
        (worker,) = lab.workers()
        assert lab.stop() == 0
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
    for message in (tmp_path / "queue").glob("*.msg"):
        message.unlink()
    with Lab(tmp_path, workers=1) as lab:
        os.kill(lab.workers()[0], signal.SIGKILL)  # The supervisor must replace it.
        lab.wait_for(experiment)
        assert lab.get(f"{experiment}generations.csv") == undisturbed
        assert [path.name for path in tmp_path.iterdir() if path.stat().st_mode & 0o077] == []


@pytest.mark.slow
def test_a_backup_of_a_running_lab_restores_to_sqlite_and_moves_to_postgresql(tmp_path, undisturbed):
    backup, first = tmp_path / "lab.backup", str(tmp_path / "first")
    with Lab(first) as lab:
        done, mazes = lab.post(QUICK), lab.post("/presets/portegys-quick/launch/")
        lab.wait_for(mazes)
        lab.wait_for(done)
        pages = [
            f"{mazes}results.csv",
            f"{done}generations.csv",
            f"{done}runs/memory-1/generations/9/?part=file",
        ]
        before = [lab.get(page) for page in pages]
        assert lab_command("backup", backup, MNEMOLAB_HOME=first).returncode == 0
    assert "File exists" in lab_command("backup", backup, MNEMOLAB_HOME=first).stderr
    assert "has experiments" in lab_command("restore", backup, MNEMOLAB_HOME=first).stderr
    assert (
        "cannot be copied" in lab_command("restore", __file__, MNEMOLAB_HOME=str(tmp_path / "other")).stderr
    )
    with redis() as broker, postgresql() as database:
        at_scale = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        for home, services in ((tmp_path / "copy", {}), (tmp_path / "moved", at_scale)):
            assert lab_command("restore", backup, MNEMOLAB_HOME=str(home), **services).returncode == 0
            with Lab(home, **services) as lab:
                assert [lab.get(page) for page in pages] == before
                assert b"inner state" in lab.get(f"{mazes}runs/elman-plain-d3-r5-m0/mazes/0/trials/0/")
                lab.wait_for(again := lab.post(QUICK))
                assert lab.get(f"{again}generations.csv") == undisturbed
    assert (home / "lab.sqlite3").stat().st_size == 0
    assert not (home / "queue").exists()


def test_a_launch_is_kept_while_the_broker_is_down(tmp_path):
    with Lab(tmp_path, workers=0, REDIS_URL=f"redis://127.0.0.1:{free_port()}/0") as lab:
        assert lab.status(lab.post(QUICK)) == "queued"


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = lab_command("serve", "--port", port)
    assert done.returncode == 2
    assert f"port {port} is in use" in done.stderr
