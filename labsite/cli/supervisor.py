"""Keeping workers going: one that has ended is replaced, and so is one that is frozen.

A frozen worker may hold the database's locks, and on SQLite only its end releases them.
"""

import logging
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from math import inf
from queue import SimpleQueue
from typing import Self

from engine.processes import pin_import_path

PING = signal.SIGURG  # Harmless to a process that is not listening for it yet.
PING_SECONDS = 0.2
FROZEN_SECONDS = 3
STARTING_SECONDS = 30  # Allowed for the first answer.
SHORTEST_LIFE_SECONDS = 2  # So that a worker that cannot start is not tried without a pause.
GRACE_SECONDS = 6  # Longer than a slice, so that a stopping worker can store the one in hand.
DROPPED_A_STEP = 75  # The exit status of a worker that could leave an unwanted step in no other way.

log = logging.getLogger(__name__)


class WorkerProcess:
    """Its standard input is a socket, on which it answers pings, and whose closing tells it to stop."""

    def __init__(self, predecessor: int = 0) -> None:
        self.line, its_end = socket.socketpair()
        self.line.setblocking(False)
        command = [sys.executable, "-m", "labsite.cli.working", str(predecessor)]
        with its_end:
            # Ctrl-C goes to the supervisor alone, which then stops the workers in order. A session of their
            # own would too, but Linux shares the cores equally between sessions, however nice they are.
            self.process = subprocess.Popen(command, stdin=its_end.fileno(), process_group=0)
        self.started, self._patience = time.monotonic(), float(STARTING_SECONDS)

    def is_frozen(self) -> bool:
        """It counts pings, not time, so that a pause of the whole machine is held against no one."""
        self._patience -= PING_SECONDS
        with suppress(OSError):
            self.line.recv(1000)
            self._patience = FROZEN_SECONDS
        self.process.send_signal(PING)
        return self._patience <= 0

    def end(self) -> None:
        self.process.kill()
        self._patience = inf  # It may take a moment to go.
        self.line.close()


class Supervisor:
    """Runs workers while it is entered. `errors` gets the status of each that ends by an error of its own."""

    def __init__(self, count: int) -> None:
        pin_import_path()
        self.errors: SimpleQueue[int] = SimpleQueue()
        self._workers = [WorkerProcess() for _ in range(count)]
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        try:
            self._watcher.join()
            for worker in self._workers:
                worker.process.terminate()
            with suppress(OSError):  # The terminal may be gone.
                print("Stopping. Unfinished experiments go on at the next start.", flush=True)
            deadline = time.monotonic() + GRACE_SECONDS
            with suppress(subprocess.TimeoutExpired):
                for worker in self._workers:
                    worker.process.wait(deadline - time.monotonic())
        finally:  # A second Ctrl-C skips the wait.
            for worker in self._workers:
                worker.end()

    def _watch(self) -> None:
        while not self._stopping.wait(PING_SECONDS):
            for place, worker in enumerate(self._workers):
                try:
                    self._workers[place] = self._tended(worker)
                except OSError as error:
                    log.warning("A worker cannot be started (%s).", error)
                    self._stopping.wait(SHORTEST_LIFE_SECONDS)

    def _tended(self, worker: WorkerProcess) -> WorkerProcess:
        """The same worker, or its successor."""
        status = worker.process.poll()
        if status is None and worker.is_frozen():
            log.warning("A worker has been frozen for %s s; ending it.", FROZEN_SECONDS)
            worker.end()
        if status is None or time.monotonic() - worker.started < SHORTEST_LIFE_SECONDS:
            return worker
        if status != DROPPED_A_STEP:
            log.warning("A worker ended with status %s.", status)
            if status > 0:
                self.errors.put(status)
        worker.end()
        return WorkerProcess(predecessor=worker.process.pid)
