"""Child processes that do slices. Each has a pipe of its own, so that one's death costs only its slice."""

import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from engine.errors import InputError
from engine.processes import collect_garbage_rarely, end_with_parent
from engine.studies.slices import LONGEST_SECONDS, Slice, do_slice
from engine.studies.study import Rows, RunSpec, Study


class Pool:
    def __init__(self, study: Study[Any]) -> None:
        self.busy: dict[Connection, RunSpec] = {}
        self._study = study
        self._children: dict[Connection, BaseProcess] = {}

    def begin(self, run: RunSpec, needed: Rows, checkpoint: bytes | None) -> None:
        idle = self._children.keys() - self.busy.keys()
        pipe = idle.pop() if idle else self._start_child()
        self.busy[pipe] = run
        _send(pipe, (run, needed, checkpoint, LONGEST_SECONDS))

    def ended(self) -> Iterator[tuple[RunSpec, Slice | InputError | None]]:
        """Wait for one slice or more. None stands for one whose process was killed."""
        ready = wait(list(self.busy))
        for pipe in [pipe for pipe in self.busy if pipe in ready]:
            run = self.busy.pop(pipe)
            try:
                outcome = pipe.recv()
            except EOFError, OSError:
                outcome = None
                if (status := self._end_child(pipe)) > 0:  # It would only fail again.
                    raise RuntimeError(f"{run.name} met the error above (exit status {status}).") from None
            yield run, outcome

    def close(self) -> None:
        for pipe, child in list(self._children.items()):
            child.kill()
            self._end_child(pipe)

    def _start_child(self) -> Connection:
        # Spawned, because forking a process with threads (a progress bar has one) can deadlock.
        context = multiprocessing.get_context("spawn")
        pipe, its_end = context.Pipe()
        child = context.Process(target=_do_slices, args=(its_end,), daemon=True)
        # The parent answers Ctrl-C for all, so a child is born with it blocked. The tracker would undo that.
        resource_tracker.ensure_running()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with its_end:
                child.start()
            self._children[pipe] = child
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        _send(pipe, self._study)
        return pipe

    def _end_child(self, pipe: Connection) -> int:
        child = self._children.pop(pipe)
        child.join()
        pipe.close()
        return child.exitcode or 0


def _send(pipe: Connection, message: object) -> None:
    with suppress(ConnectionError):  # A death is noticed when the answer is awaited.
        pipe.send(message)


def _do_slices(pipe: Connection) -> None:
    end_with_parent()
    collect_garbage_rarely()
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        study = pipe.recv()
        while True:
            try:
                pipe.send(do_slice(study, *pipe.recv()))
            except InputError as error:
                pipe.send(error)
