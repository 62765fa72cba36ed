"""A lab that always has work in hand, and the things that can go wrong with it."""

import random
import shutil
import signal
from contextlib import suppress
from itertools import cycle
from urllib.error import HTTPError

import pytest
from redis import Redis

from tests.labsite.catching import ENDLESS, LONG_TRAINING, PostgreSQL, SQLite, freeze, send, state
from tests.labsite.test_folder_queue import litter
from tests.processes import COMMAND, Lab, WorkerApart, kill_with_workers, wait_until

LEASE = 2
NOHUP = ["nohup", *COMMAND]


class Victim:
    """One worker is the lab's own, and one is started apart, as on another machine."""

    def __init__(self, home, database, broker, configs):
        self.home, self.database, self.broker, self.chance = home, database, broker, random.Random(1)
        self.env = {"MNEMOLAB_LEASE": str(LEASE)}
        if database:
            self.env |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        self.lab = Lab(home, 1, NOHUP, **self.env)
        self.apart, self.frozen_machine = WorkerApart(home, NOHUP, **self.env), None
        self.watch = PostgreSQL(database.url) if database else SQLite(home)
        self.configs, self.unchecked, self.retries = cycle(configs.items()), {}, 0

    def close(self):
        for each in filter(None, (self.lab, self.apart, self.frozen_machine)):
            kill_with_workers(each.process)
        self.watch.close()

    def workers(self):
        return self.lab.workers() + self.apart.workers()

    def launch(self):
        name, config = next(self.configs)
        self.unchecked[self.lab.launch(config)] = name

    def with_status(self, *statuses):
        rows = self.watch.rows("SELECT id, status FROM experiments_experiment")
        return [f"/experiments/{number}/" for number, status in rows if status in statuses]

    def keep_busy(self):
        if len(self.with_status("queued", "running")) < 2:
            self.launch()

    def retry_failures(self):
        """Faults aim at running work, so now and then five in a row hit one run, which then fails."""
        for experiment in self.with_status("failed"):
            assert b"died 5 times" in self.lab.get(experiment)
            self.lab.post(f"{experiment}resume/")
            self.retries += 1

    def wait_for_progress(self):
        """The lab must store another slice by itself."""

        def slices():
            return self.watch.value("SELECT coalesce(sum(slices), 0) FROM experiments_run")

        before = slices()
        wait_until(lambda: self.keep_busy() or slices() > before)

    def freeze_computing(self, among=None):
        return freeze(self._computing, among or self.workers)

    def freeze_writing(self, among=None):
        return freeze(lambda: self.keep_busy() or self.watch.writers(), among or self.workers)

    def _computing(self):
        self.keep_busy()
        return self.watch.held().keys() - self.watch.writers()

    def _running(self):
        return self.chance.choice(wait_until(lambda: self.keep_busy() or sorted(self.watch.held().values())))

    def kill_worker(self):
        send(self.freeze_computing(), signal.SIGKILL)

    def kill_worker_in_a_transaction(self):
        send(self.freeze_writing(), signal.SIGKILL)

    def freeze_worker_for_good(self):
        self.freeze_computing()

    def freeze_worker_for_good_in_a_transaction(self):
        self.freeze_writing()

    def _freeze_machine(self):
        """A worker and its supervisor. Nothing could take SQLite's write lock from such a worker."""
        while True:
            worker = (self.freeze_writing if self.database else self.freeze_computing)(self.apart.workers)
            self.apart.process.send_signal(signal.SIGSTOP)
            if state(worker) == "T":
                return worker
            self.apart.process.send_signal(signal.SIGCONT)

    def freeze_machine_for_good(self):
        self._freeze_machine()
        if self.frozen_machine:  # The lab has long gone on without it.
            kill_with_workers(self.frozen_machine.process)
        self.frozen_machine, self.apart = self.apart, WorkerApart(self.home, NOHUP, **self.env)

    def pause_machine_past_its_lease(self):
        worker = self._freeze_machine()
        wait_until(lambda: worker not in self.watch.held())
        self.wait_for_progress()
        send(worker, signal.SIGCONT)
        self.apart.process.send_signal(signal.SIGCONT)

    def kill_lab(self):
        self.freeze_computing(self.lab.workers)
        token = self.lab.token
        kill_with_workers(self.lab.process)
        self.lab = Lab(self.home, 1, NOHUP, **self.env)
        self.lab.token = token

    def log_out(self):
        self._running()
        for process in (self.lab.process.pid, self.apart.process.pid):
            send(process, signal.SIGHUP)

    def wipe_queue(self):
        self._running()
        if self.broker:
            Redis.from_url(self.broker.url).flushall()
        else:
            shutil.rmtree(self.home / "queue", ignore_errors=True)

    def damage_queue(self):
        self._running()
        (self.home / "queue").mkdir(mode=0o700, exist_ok=True)
        litter(self.home / "queue", "mnemolab")

    def duplicate_messages(self):
        def copied():
            self.keep_busy()
            if self.broker:
                store = Redis.from_url(self.broker.url)
                messages = store.lrange("mnemolab", 0, -1)
                return messages and store.rpush("mnemolab", *messages * 3)
            with suppress(FileNotFoundError):
                messages = filter(lambda path: path.is_file(), list((self.home / "queue").glob("*.msg")))
                return [
                    shutil.copy(each, each.with_name(f"{n}{each.name}")) for each in messages for n in "abc"
                ]

        wait_until(copied)

    def launch_while_the_broker_is_down(self):
        self._running()
        if self.broker:
            self.broker.stop(signal.SIGKILL)
            self.launch()
            self.broker.start()
        else:
            queue = self.home / "queue"

            def blocked():
                shutil.rmtree(queue, ignore_errors=True)
                with suppress(FileExistsError):  # A worker has made the folder again.
                    queue.symlink_to("nowhere")
                return queue.is_symlink()

            wait_until(blocked)
            self.launch()
            queue.unlink()

    def cancel_and_resume(self):
        self.lab.post(f"{(experiment := self._running())}cancel/")
        if experiment in self.with_status("cancelled"):  # It may just have finished.
            self.lab.post(f"{experiment}resume/")

    def delete(self):
        """One of its own, so that every experiment that other faults have hit is compared."""
        experiment = self.lab.launch(ENDLESS)
        wait_until(lambda: experiment in self.watch.held("slices > 0").values(), pause=0.01)
        self.lab.post(f"{experiment}delete/")

    def delete_in_a_long_step(self):
        self.watch.trainer(experiment := self.lab.launch(LONG_TRAINING))
        self.lab.post(f"{experiment}delete/")

    def restart_database(self):
        self._running()
        self.database.stop(signal.SIGQUIT)  # At once, with no checkpoint: it must recover as after a crash.
        with pytest.raises(HTTPError, match="503"):
            self.lab.get("/experiments/")
        self.database.start()
        self.watch.close()
        self.watch = PostgreSQL(self.database.url)

    def faults(self):
        return [
            self.kill_worker,
            self.kill_worker_in_a_transaction,
            self.freeze_worker_for_good,
            self.freeze_worker_for_good_in_a_transaction,
            self.freeze_machine_for_good,
            self.pause_machine_past_its_lease,
            self.kill_lab,
            self.log_out,
            self.wipe_queue,
            self.duplicate_messages,
            self.launch_while_the_broker_is_down,
            self.cancel_and_resume,
            self.delete,
            self.delete_in_a_long_step,
            self.restart_database if self.database else self.damage_queue,
        ]
