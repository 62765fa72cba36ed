"""The lab as real processes."""

import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from queue import Empty

import pytest
from kombu import Connection

from tests.processes import Lab, free_port, lab_command, wait_until
from tests.services import postgresql, redis

QUICK = "/presets/teller-quick/launch/"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    assert lab_command("run", "--preset", "teller-quick", "--out", out).returncode == 0
    return (out / "generations.csv").read_bytes()


@pytest.fixture
def redis_url():
    with redis() as url:
        yield url


@pytest.fixture
def postgresql_url():
    with postgresql() as url:
        yield url


def workers_of(lab):
    listed = subprocess.run(["pgrep", "-P", str(lab.process.pid), "-f", "spawn_main"], capture_output=True)
    return [int(pid) for pid in listed.stdout.split()]


def test_ctrl_c_stops_everything_and_the_next_start_finishes_the_work(tmp_path, undisturbed):
    with Lab(tmp_path, workers=1) as lab:
        experiment = lab.post(QUICK)
        wait_until(lambda: lab.status(experiment) == "running")
        (worker,) = workers_of(lab)
        assert lab.stop() == 0
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
    for message in (tmp_path / "queue").glob("*.msg"):
        message.unlink()
    with Lab(tmp_path, workers=1) as lab:
        os.kill(workers_of(lab)[0], signal.SIGKILL)  # The supervisor must replace it.
        lab.wait_for(experiment)
        assert lab.get(f"{experiment}generations.csv") == undisturbed
        assert [path.name for path in tmp_path.iterdir() if path.stat().st_mode & 0o077] == []


def test_redis_carries_the_work_when_it_is_set(tmp_path, redis_url, undisturbed):
    with Lab(tmp_path, REDIS_URL=redis_url) as lab:
        experiment = lab.post(QUICK)
        lab.wait_for(experiment)
        assert lab.get(f"{experiment}generations.csv") == undisturbed
    assert list((tmp_path / "queue").iterdir()) == []


def test_postgresql_stores_the_same_bytes(tmp_path, postgresql_url, undisturbed):
    with Lab(tmp_path, DATABASE_URL=postgresql_url) as lab:
        experiment = lab.post(QUICK)
        lab.wait_for(experiment)
        assert lab.get(f"{experiment}generations.csv") == undisturbed
    assert (tmp_path / "lab.sqlite3").stat().st_size == 0


def test_a_launch_is_kept_while_the_broker_is_down(tmp_path):
    with Lab(tmp_path, workers=0, REDIS_URL=f"redis://127.0.0.1:{free_port()}/0") as lab:
        assert lab.status(lab.post(QUICK)) == "queued"


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = lab_command("serve", "--port", port)
    assert done.returncode == 2
    assert f"port {port} is in use" in done.stderr


def test_the_folder_queue_gives_each_message_to_one_reader(tmp_path):
    folders = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(tmp_path))
    (tmp_path / "0_empty.work.msg").touch()

    def write_and_read(writer):
        received = []
        with Connection(transport="labsite.folder_queue:Transport", transport_options=folders) as connection:
            channel = connection.channel()
            for number in range(200):
                channel._put("work", writer * 200 + number)
                try:
                    while number % 2:
                        received.append(channel._get("work"))
                except Empty:
                    pass
        return received

    with ThreadPoolExecutor(4) as pool:
        assert sorted(n for received in pool.map(write_and_read, range(4)) for n in received) == list(
            range(800)
        )
