"""An unfinished experiment's records and checkpoints, in one SQLite file of JSON and plain arrays."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from engine.studies.metamaze.runs import LearnerRecord
from engine.studies.searching.work import IndividualRecord
from engine.studies.slices import Slice
from engine.studies.study import Record, Rows, RunSpec

FORMAT = 1
# Most of an experiment's bytes, and only the site's replays read them.
LEFT_OUT = (IndividualRecord, LearnerRecord)

# With an exclusive lock the write-ahead log needs no shared memory, which network disks lack.
_SET_UP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS about (json TEXT);
CREATE TABLE IF NOT EXISTS runs (run TEXT PRIMARY KEY, progress REAL, checkpoint BLOB);
CREATE TABLE IF NOT EXISTS batches (run TEXT, kind TEXT, json TEXT);
CREATE INDEX IF NOT EXISTS batches_of_run ON batches (run, kind);
"""


class JournalRows(Rows):
    """The records of some runs. `batches` gives JSON lists of them, by the names of a run and a kind."""

    def __init__(self, runs: Sequence[RunSpec], batches: Callable[[tuple[str, str]], Iterable[str]]) -> None:
        self._runs, self._batches = runs, batches

    def of[RecordT: Record](self, kind: type[RecordT]) -> Iterator[tuple[RunSpec, RecordT]]:
        assert kind not in LEFT_OUT
        for run in self._runs:
            for batch in self._batches((run.name, kind.__name__)):
                yield from ((run, kind(*fields)) for fields in json.loads(batch))

    def within(self, condition: int) -> JournalRows:
        return JournalRows(self._by_condition[condition], self._batches)

    @cached_property
    def _by_condition(self) -> dict[int, list[RunSpec]]:
        grouped = defaultdict(list)
        for run in self._runs:
            grouped[run.condition].append(run)
        return grouped


class Journal:
    """A slice is stored whole or not at all, whatever stops the process."""

    def __init__(self, file: Path, runs: Sequence[RunSpec]) -> None:
        self._runs = {run.name: run for run in runs}
        self._database = sqlite3.connect(file)
        self._database.executescript(_SET_UP)
        self.rows = JournalRows(runs, self._batches)

    def about(self) -> Any:
        """What `begin` was told, or None."""
        found = self._database.execute("SELECT json FROM about").fetchone()
        return found and json.loads(found[0])

    def begin(self, about: object) -> None:
        with self._database:
            self._database.execute("INSERT INTO about VALUES (?)", [json.dumps(about)])

    def progress(self) -> dict[str, float]:
        """Of the runs that have begun, by name."""
        return dict(self._database.execute("SELECT run, progress FROM runs"))

    def needed_by(self, run: RunSpec) -> JournalRows:
        """A copy, to be sent to another process."""
        copied = defaultdict(list)
        query = "SELECT run, kind, json FROM batches WHERE run = ? ORDER BY rowid"
        for name, kind, batch in self._database.execute(query, [run.needed_name]):
            copied[name, kind].append(batch)
        return JournalRows([self._runs[run.needed_name]] if run.needed_name else [], copied.__getitem__)

    def checkpoint(self, run: RunSpec) -> bytes | None:
        found = self._database.execute("SELECT checkpoint FROM runs WHERE run = ?", [run.name]).fetchone()
        return found[0] if found else None

    def store(self, run: RunSpec, done: Slice) -> None:
        by_kind = defaultdict(list)
        for record in done.records:
            if not isinstance(record, LEFT_OUT):
                by_kind[type(record).__name__].append(record)
        batches = [(run.name, kind, json.dumps(batch)) for kind, batch in by_kind.items()]
        checkpoint = done.checkpoint if done.progress < 1 else None
        with self._database:
            self._database.executemany("INSERT INTO batches VALUES (?, ?, ?)", batches)
            self._database.execute(
                "REPLACE INTO runs VALUES (?, ?, ?)", [run.name, done.progress, checkpoint]
            )

    def close(self) -> None:
        self._database.close()

    def _batches(self, key: tuple[str, str]) -> Iterator[str]:
        query = "SELECT json FROM batches WHERE run = ? AND kind = ? ORDER BY rowid"
        return (batch for (batch,) in self._database.execute(query, key))
