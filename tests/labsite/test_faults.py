"""Real faults in real processes. Whatever happens, every run ends with the bytes of an undisturbed one.

Each kind of fault is made twice; MNEMOLAB_FAULTS asks for that many in all, on each set-up.
"""

import os
import random
import shutil
import signal
import time
from collections import Counter
from contextlib import ExitStack, suppress
from urllib.error import HTTPError

import pytest
from redis import Redis

from tests.processes import Lab, lab_command, wait_until
from tests.services import postgresql, redis

pytestmark = pytest.mark.slow
LEASE = 2
TABLES = {"teller-quick": ["results.csv", "generations.csv"], "portegys-quick": ["results.csv", "curves.csv"]}


class Victim:
    """A lab that always has work in hand, and the things that can go wrong with it."""

    def __init__(self, home, database, broker):
        self.home, self.database, self.broker, self.chance = home, database, broker, random.Random(1)
        self.env = {"MNEMOLAB_LEASE": str(LEASE)}
        if database:
            self.env |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        self.lab, self.launched = Lab(home, **self.env), {}

    def launch(self):
        preset = self.chance.choice(list(TABLES))
        self.launched[experiment := self.lab.post(f"/presets/{preset}/launch/")] = preset
        return experiment

    def running(self):
        """An experiment that a worker has begun and not finished."""

        def found():
            recent = {self.lab.status(each): each for each in list(self.launched)[-3:]}
            if "running" not in recent and "queued" not in recent:
                self.launch()
            return recent.get("running")

        time.sleep(self.chance.random() * 0.5)
        return wait_until(found)

    def a_worker(self):
        return self.chance.choice(wait_until(self.lab.workers))

    def kill_worker(self):
        os.kill(self.a_worker(), signal.SIGKILL)

    def freeze_worker(self):
        os.kill(worker := self.a_worker(), signal.SIGSTOP)
        time.sleep(LEASE + 1.5)
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGCONT)

    def kill_lab(self):
        for process in (*self.lab.workers(), self.lab.process.pid):
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        self.lab.process.communicate()
        self.lab = Lab(self.home, **self.env)

    def wipe_queue(self):
        if self.broker:
            Redis.from_url(self.broker.url).flushall()
        for message in (self.home / "queue").glob("*.msg"):
            message.unlink(missing_ok=True)

    def duplicate_messages(self):
        def copied():
            if self.broker:
                store = Redis.from_url(self.broker.url)
                return (messages := store.lrange("mnemolab", 0, -1)) and store.rpush(
                    "mnemolab", *messages * 3
                )
            with suppress(FileNotFoundError):
                messages = list((self.home / "queue").glob("*.msg"))
                return [
                    shutil.copy(each, each.with_name(f"{n}{each.name}"))
                    for each in messages
                    for n in range(3)
                ]

        self.launch()
        wait_until(copied)

    def launch_while_the_broker_is_down(self):
        if self.broker:
            self.broker.stop(signal.SIGKILL)
            self.launch()
            self.broker.start()
        else:
            (self.home / "queue").rename(self.home / "away")
            self.launch()
            (self.home / "queue").mkdir(mode=0o700, exist_ok=True)
            shutil.rmtree(self.home / "away")

    def cancel_and_resume(self):
        self.lab.post(f"{(experiment := self.running())}cancel/")
        if self.lab.status(experiment) == "cancelled":  # It may just have finished.
            self.lab.post(f"{experiment}resume/")

    def delete(self):
        self.lab.post(f"{(experiment := self.running())}delete/")
        del self.launched[experiment]

    def kill_redis(self):
        self.broker.stop(signal.SIGKILL)
        time.sleep(1)
        self.broker.start()

    def restart_database(self):
        self.database.stop(signal.SIGQUIT)  # At once, with no checkpoint: it must recover as after a crash.
        with pytest.raises(HTTPError, match="503"):
            self.lab.get("/experiments/")
        self.database.start()


EVERYWHERE = [
    *(
        Victim.kill_worker,
        Victim.freeze_worker,
        Victim.kill_lab,
        Victim.wipe_queue,
        Victim.duplicate_messages,
    ),
    *(Victim.launch_while_the_broker_is_down, Victim.cancel_and_resume, Victim.delete),
]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    for preset in TABLES:
        assert lab_command("run", "--preset", preset, "--out", out / preset).returncode == 0
    return out


@pytest.mark.parametrize("at_scale", [False, True], ids=["SQLite and folder", "PostgreSQL and Redis"])
def test_no_fault_changes_a_byte(tmp_path, undisturbed, at_scale):
    kinds = EVERYWHERE + [Victim.kill_redis, Victim.restart_database] * at_scale
    faults = (kinds * 1000)[: int(os.environ.get("MNEMOLAB_FAULTS", 2 * len(kinds)))]
    random.Random(2).shuffle(faults)
    with ExitStack() as stack:
        services = [stack.enter_context(each()) if at_scale else None for each in (postgresql, redis)]
        victim = Victim(tmp_path, *services)
        stack.callback(lambda: victim.lab.__exit__())
        for fault in faults:
            victim.running()
            fault(victim)
        for experiment, preset in victim.launched.items():
            victim.lab.wait_for(experiment)
            for table in TABLES[preset]:
                assert victim.lab.get(experiment + table) == (undisturbed / preset / table).read_bytes()
    assert victim.launched
    print(f"{len(victim.launched)} experiments survived", dict(Counter(fault.__name__ for fault in faults)))
