"""A whole experiment in a process pool, with no server or database."""

import multiprocessing
import signal
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from typing import Any

from engine.errors import InputError
from engine.processes import end_with_parent
from engine.studies.slices import LONGEST_SECONDS, Slice, do_slice
from engine.studies.study import Record, RecordT, RunSpec, Study


class MemoryRows:
    """Records held in lists, by run name, and the reason for each run that failed."""

    def __init__(self, runs: Sequence[RunSpec]) -> None:
        self.runs = {run.name: run for run in runs}
        self.records: dict[str, list[Record]] = {run.name: [] for run in runs}
        self.failures: dict[str, str] = {}

    def of(self, kind: type[RecordT]) -> Iterator[tuple[RunSpec, RecordT]]:
        for key, run in self.runs.items():
            yield from ((run, record) for record in self.records[key] if isinstance(record, kind))

    def needed_by(self, run: RunSpec) -> "MemoryRows":
        return self._only([self.runs[run.needed_name]] if run.needed_name else [])

    def within(self, condition: int) -> "MemoryRows":
        return self._only([run for run in self.runs.values() if run.condition == condition])

    def _only(self, runs: Sequence[RunSpec]) -> "MemoryRows":
        part = MemoryRows(runs)
        part.records = {name: self.records[name] for name in part.runs}
        return part


def run_locally(
    study: Study[Any], jobs: int = 1, report: Callable[[RunSpec, float], None] = lambda run, progress: None
) -> MemoryRows:
    """Do every run, calling `report` after each slice. Runs that need a failed run are left undone."""
    rows = MemoryRows(study.runs())
    ready: deque[tuple[RunSpec, bytes | None]] = deque()
    waiting = defaultdict(list)
    for run in rows.runs.values():
        waiting[run.needed_name].append((run, None))
    ready += waiting[None]
    busy: dict[Future[Slice], RunSpec] = {}
    # Spawned, because forking a process with threads (a progress bar has one) can deadlock.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _join_pool, (study,)) as pool:
        while ready or busy:
            while ready and len(busy) < jobs:
                run, checkpoint = ready.popleft()
                busy[pool.submit(_slice_in_pool, run, rows.needed_by(run), checkpoint)] = run
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                run = busy.pop(future)
                try:
                    done = future.result()
                except InputError as error:
                    rows.failures[run.name] = str(error)
                    continue
                rows.records[run.name] += done.records
                report(run, done.progress)
                if done.progress < 1:
                    ready.appendleft((run, done.checkpoint))
                else:
                    ready += waiting[run.name]
    return rows


_study: Study[Any]


def _join_pool(study: Study[Any]) -> None:
    global _study
    _study = study
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.


def _slice_in_pool(run: RunSpec, needed: MemoryRows, checkpoint: bytes | None) -> Slice:
    return do_slice(_study, run, needed, checkpoint, LONGEST_SECONDS)
