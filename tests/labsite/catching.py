"""Catching a real lab's workers in the act, by watching its database from outside."""

import fcntl
import os
import signal
import sqlite3
import struct
from contextlib import suppress
from pathlib import Path

import psycopg

from tests.processes import wait_until

ENDLESS = {"study": "tartarus", "agents": "memory", "replicates": 2, "generations": 5000, "population": 300}
# Its second run is one call of `train`, in compiled code, that lasts about half a minute.
LONG_TRAINING = {
    "study": "metamaze",
    "learners": "elman",
    "regimes": "context",
    "rooms": "5",
    "doors": "3",
    "discovery": {"mazes": 1, "candidates": 20},
    "elman": {"epochs": 100_000, "hidden": 256},
}
FLOCK = struct.Struct("hhqqi")
WAL_WRITE_LOCK = 120  # A byte of the -shm file: https://sqlite.org/walformat.html


class Database:
    def held(self, condition="true"):
        """The path of the experiment that each worker's process has a slice of."""
        rows = self.rows(
            "SELECT worker, experiment_id FROM experiments_run "
            f"WHERE status = 'running' AND lease_until > {self.NOW} AND {condition}"
        )
        return {int(worker.split()[-1]): f"/experiments/{number}/" for worker, number in rows}

    def trainer(self, experiment):
        """Wait until a worker is training on the mazes of an experiment, and return its process."""
        (process,) = wait_until(
            lambda: self.held(f"needs != '' AND experiment_id = {experiment.split('/')[2]}")
        )
        return process

    def rows(self, query):
        return self.connection.execute(query).fetchall()

    def value(self, query):
        return self.rows(query)[0][0]


class SQLite(Database):
    NOW = "strftime('%Y-%m-%d %H:%M:%f', 'now')"

    def __init__(self, home):
        self.connection = sqlite3.connect(home / "lab.sqlite3", timeout=60)
        self.held()
        self._locks = (home / "lab.sqlite3-shm").open("rb")  # Closing it would end the connection's locks.

    def writers(self):
        asked = FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, WAL_WRITE_LOCK, 1, 0)
        kind, *_, process = FLOCK.unpack(fcntl.fcntl(self._locks, fcntl.F_GETLK, asked))
        return [] if kind == fcntl.F_UNLCK else [process]

    def close(self):
        self.connection.close()
        self._locks.close()


class PostgreSQL(Database):
    NOW = "now()"

    def __init__(self, url):
        self.connection = psycopg.connect(url, autocommit=True)

    def writers(self):
        names = self.rows(
            "SELECT application_name FROM pg_stat_activity WHERE backend_xid IS NOT NULL "
            "AND state = 'idle in transaction' AND application_name LIKE 'mnemolab worker %'"
        )
        return [int(name.split()[-1]) for (name,) in names]

    def close(self):
        self.connection.close()


def _facts(process):
    """The fields of /proc/PID/stat from the third on; those of an ended process if there is none."""
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].split()
    except FileNotFoundError, ProcessLookupError:
        return ["Z", *"0" * 12]


def state(process):
    """The kernel's letter for it: T is frozen, and Z is ended."""
    return _facts(process)[0]


def cpu_seconds(process):
    return sum(map(int, _facts(process)[11:13])) / os.sysconf("SC_CLK_TCK")


def send(process, how):
    with suppress(ProcessLookupError):
        os.kill(process, how)


def freeze(suspects, among):
    """Freeze a process of `among()` while it is one of `suspects()`, and return it."""
    known = set(among())

    def caught():
        for process in suspects():
            if process not in known:
                known.update(among())
            if process in known and state(process) not in "TZ":
                send(process, signal.SIGSTOP)
                wait_until(lambda process=process: state(process) in "TZ", pause=0.001)
                if process in suspects():
                    return process
                send(process, signal.SIGCONT)
        return None

    return wait_until(caught, pause=0.002)
