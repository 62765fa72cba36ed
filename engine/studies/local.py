"""A whole experiment in child processes, with no server."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, Protocol

from engine.studies.pool import Pool
from engine.studies.slices import Slice
from engine.studies.study import Record, Rows, RunSpec, Study

MOST_DEATHS = 5
Report = Callable[[RunSpec, float], None]


class Store(Protocol):
    """Where slices are kept."""

    def needed_by(self, run: RunSpec) -> Rows: ...

    def checkpoint(self, run: RunSpec) -> bytes | None: ...

    def store(self, run: RunSpec, done: Slice) -> None: ...


class MemoryRows(Rows):
    """Records held in lists, by run name, and the reason for each run that failed."""

    def __init__(self, runs: Sequence[RunSpec]) -> None:
        self.runs = {run.name: run for run in runs}
        self.records: dict[str, list[Record]] = {run.name: [] for run in runs}
        self.failures: dict[str, str] = {}
        self._checkpoints: dict[str, bytes] = {}

    def of[RecordT: Record](self, kind: type[RecordT]) -> Iterator[tuple[RunSpec, RecordT]]:
        for key, run in self.runs.items():
            yield from ((run, record) for record in self.records[key] if isinstance(record, kind))

    def needed_by(self, run: RunSpec) -> MemoryRows:
        return self._only([self.runs[run.needed_name]] if run.needed_name else [])

    def within(self, condition: int) -> MemoryRows:
        return self._only([run for run in self.runs.values() if run.condition == condition])

    def checkpoint(self, run: RunSpec) -> bytes | None:
        return self._checkpoints.get(run.name)

    def store(self, run: RunSpec, done: Slice) -> None:
        self.records[run.name] += done.records
        if done.progress < 1:
            self._checkpoints[run.name] = done.checkpoint
        else:
            self._checkpoints.pop(run.name, None)

    def _only(self, runs: Sequence[RunSpec]) -> MemoryRows:
        part = MemoryRows(runs)
        part.records = {name: self.records[name] for name in part.runs}
        return part


def run_locally(study: Study[Any], jobs: int = 1, report: Report = lambda run, progress: None) -> MemoryRows:
    """Do every run, calling `report` after each slice. Runs that need a failed run are left undone."""
    runs = study.runs()
    rows = MemoryRows(runs)
    rows.failures = finish_runs(study, runs, rows, jobs, report)
    return rows


def finish_runs(
    study: Study[Any], unfinished: Sequence[RunSpec], store: Store, jobs: int, report: Report
) -> dict[str, str]:
    """Take each run on from its checkpoint. The answer has the reason for each that failed, by name."""
    names, waiting = {run.name for run in unfinished}, defaultdict(list)
    for run in unfinished:
        waiting[run.needed_name if run.needed_name in names else None].append(run)
    ready, failures = deque(waiting[None]), {}
    deaths: Counter[str] = Counter()
    with closing(Pool(study)) as pool:
        while ready or pool.busy:
            while ready and len(pool.busy) < jobs:
                run = ready.popleft()
                pool.begin(run, store.needed_by(run), store.checkpoint(run))
            for run, outcome in pool.ended():
                if isinstance(outcome, Slice):
                    store.store(run, outcome)
                    report(run, outcome.progress)
                    del deaths[run.name]
                    if outcome.progress < 1:
                        ready.appendleft(run)
                    else:
                        ready += waiting[run.name]
                elif outcome:
                    failures[run.name] = str(outcome)
                else:
                    deaths[run.name] += 1
                    if deaths[run.name] < MOST_DEATHS:
                        ready.appendleft(run)
                    else:
                        failures[run.name] = (
                            f"its process was killed {MOST_DEATHS} times in a row; "
                            "the machine may be short of memory"
                        )
    return failures
