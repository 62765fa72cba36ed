"""Workers as real processes: frozen, cancelled in a long step, logged out, and in a cluttered folder."""

import os
import pty
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
from redis import Redis

from labsite.cli.supervisor import PING
from tests.labsite.catching import (
    ENDLESS,
    LONG_TRAINING,
    PostgreSQL,
    SQLite,
    cpu_seconds,
    freeze,
    send,
    state,
)
from tests.labsite.conftest import TINY
from tests.labsite.test_folder_queue import litter
from tests.processes import (
    CHECKOUT,
    COMMAND,
    Lab,
    WorkerApart,
    kill_with_workers,
    lab_command,
    wait_until,
    workers_of,
)
from tests.services import postgresql, redis

pytestmark = pytest.mark.slow


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_sqlite_goes_on_without_a_worker_frozen_in_a_transaction(tmp_path, stack):
    lab = stack.enter_context(Lab(tmp_path, workers=0))
    apart, watch = stack.enter_context(WorkerApart(tmp_path)), stack.enter_context(closing(SQLite(tmp_path)))
    experiment = lab.launch(ENDLESS)
    frozen = freeze(watch.writers, apart.workers)
    lab.post(f"{experiment}cancel/")
    assert (lab.status(experiment), state(frozen)) == ("cancelled", "Z")
    lab.wait_for(lab.launch(TINY))
    assert f"process {frozen}<".encode() not in lab.get("/status/")


def test_postgresql_goes_on_without_a_machine_frozen_in_a_transaction(tmp_path, stack):
    database, broker = stack.enter_context(postgresql()), stack.enter_context(redis())
    env = {"DATABASE_URL": database.url, "REDIS_URL": broker.url, "MNEMOLAB_LEASE": "4"}
    lab, apart = (
        stack.enter_context(Lab(tmp_path, 1, **env)),
        stack.enter_context(WorkerApart(tmp_path, **env)),
    )
    watch, experiment = stack.enter_context(closing(PostgreSQL(database.url))), lab.launch(ENDLESS)
    frozen = freeze(watch.writers, apart.workers)
    apart.process.send_signal(signal.SIGSTOP)
    lab.post(f"{experiment}cancel/")
    assert lab.status(experiment) == "cancelled"
    lab.wait_for(lab.launch(TINY))
    assert state(frozen) == "T"


@pytest.mark.parametrize(("action", "is_apart"), [("cancel", False), ("delete", True)])
def test_stopping_an_experiment_frees_a_worker_from_one_long_call(tmp_path, stack, action, is_apart):
    lab = stack.enter_context(Lab(tmp_path, workers=0 if is_apart else 1))
    if is_apart:
        stack.enter_context(WorkerApart(tmp_path))
    worker = stack.enter_context(closing(SQLite(tmp_path))).trainer(experiment := lab.launch(LONG_TRAINING))
    began = cpu_seconds(worker)
    wait_until(lambda: cpu_seconds(worker) > began + 0.5)
    lab.post(f"{experiment}{action}/")
    began = cpu_seconds(worker)
    wait_until(lambda: state(worker) == "Z" or cpu_seconds(worker) > began + 3)
    assert state(worker) == "Z"
    lab.wait_for(lab.launch(TINY))


def test_a_worker_goes_on_after_losing_redis_during_a_slice(tmp_path, stack, capfd):
    """With acknowledgements kept in Redis, one that failed left the worker waiting for it for good."""
    broker = stack.enter_context(redis())
    lab = stack.enter_context(Lab(tmp_path, 1, REDIS_URL=broker.url))
    watch = stack.enter_context(closing(SQLite(tmp_path)))
    lab.launch(ENDLESS)
    for _ in range(3):
        wait_until(watch.held, pause=0.002)
        capfd.readouterr()
        broker.stop(signal.SIGKILL)
        wait_until(lambda: re.search("Couldn't ack|Connection to broker lost", capfd.readouterr().err))
        broker.start()
    lab.wait_for(lab.launch(TINY))


def test_a_worker_that_holds_the_gil_still_answers_its_supervisor(stack):
    line, its_end = map(stack.enter_context, socket.socketpair())
    code = "import labsite.cli.working as w; w._answer_pings(); print(flush=True); sum(range(10**12))"
    busy = subprocess.Popen([sys.executable, "-c", code], cwd=CHECKOUT, stdin=its_end, stdout=subprocess.PIPE)
    stack.enter_context(busy)
    stack.callback(busy.kill)
    busy.stdout.readline()
    line.settimeout(30)
    for _ in range(20):
        busy.send_signal(PING)
        assert line.recv(1)


def test_a_hang_up_stops_the_lab_unless_it_is_under_nohup(tmp_path):
    with Lab(tmp_path, 1, ["nohup", *COMMAND]) as lab:
        lab.wait_for(lab.launch(TINY))
        (worker,) = lab.workers()
        for process in (lab.process.pid, worker):
            send(process, signal.SIGHUP)
        lab.wait_for(lab.launch(TINY))
        assert lab.workers() == [worker]
    with Lab(tmp_path, 1, ["env", "--default-signal=HUP", *COMMAND]) as lab:
        (worker,) = lab.workers()
        lab.process.send_signal(signal.SIGHUP)
        assert (lab.process.wait(30), state(worker)) == (0, "Z")


def test_workers_are_still_replaced_once_the_terminal_is_gone(tmp_path, stack):
    screen, terminal = pty.openpty()
    env = os.environ | {"MNEMOLAB_HOME": str(tmp_path)}
    apart = subprocess.Popen([*COMMAND, "worker"], cwd=CHECKOUT, env=env, stdout=terminal, stderr=terminal)
    stack.callback(kill_with_workers, apart)
    (first,) = wait_until(lambda: workers_of(apart))
    os.close(screen)
    os.close(terminal)
    send(first, signal.SIGKILL)
    (second,) = wait_until(lambda: set(workers_of(apart)) - {first})
    apart.terminate()
    apart.wait(30)
    assert state(second) == "Z"


def test_no_file_in_the_working_folder_is_run_and_none_in_the_queue_stops_work(tmp_path, stack):
    folder, home, script = tmp_path / "folder", tmp_path / "home", tmp_path / "mnemolab"
    for each in (folder, home / "queue"):
        each.mkdir(parents=True)
    litter(home / "queue", "mnemolab")
    libraries = {
        "engine",
        "labsite",
        "celery",
        "kombu",
        "django",
        "numba",
        "numpy",
        "redis",
        "yaml",
        "gevent",
    }
    for name in libraries | sys.stdlib_module_names:
        (folder / f"{name}.py").write_text(f"open('ran-{name}', 'w')")
    script.write_text("from labsite.cli import app\nif __name__ == '__main__': app()")  # As pip writes it.
    command, env = [sys.executable, script], {"PYTHONPATH": str(CHECKOUT), "PYTHONSAFEPATH": ""}

    def run(*arguments, **more):
        own = os.environ | env | {"MNEMOLAB_HOME": str(home)} | more
        subprocess.run([*command, *arguments], cwd=folder, env=own, check=True)

    with Lab(home, 1, command, folder, **env) as lab:
        lab.wait_for(lab.launch(TINY))
    run("run", "--preset=teller-quick", "--set=generations=1", "--out=out", "--jobs=1")
    run("backup", "backup")
    run("restore", "backup", DATABASE_URL=stack.enter_context(postgresql()).url)
    assert list(folder.glob("ran-*")) == []


def test_a_worker_that_ends_by_an_error_says_so_in_its_status(tmp_path):
    """Celery logs an error that it meets once started, and returns as if all were well."""
    with redis() as broker:
        Redis.from_url(broker.url).set("mnemolab", "not a queue")
        broken = lab_command("worker", MNEMOLAB_HOME=str(tmp_path), REDIS_URL=broker.url)
    assert (broken.returncode, "Unrecoverable error" in broken.stderr) == (1, True)
    refused = lab_command("worker", MNEMOLAB_HOME=str(tmp_path), MNEMOLAB_URL="lab")
    assert (refused.returncode, "MNEMOLAB_URL" in refused.stderr) == (2, True)
