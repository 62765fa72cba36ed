"""Records as the lines of records.jsonl. An agent that repeats in a run is written once."""

import json
import os
from collections.abc import Iterator
from functools import lru_cache, partial
from hashlib import sha256
from tempfile import TemporaryFile
from typing import IO, Any

from pydantic import ConfigDict, TypeAdapter

from engine.studies.searching.work import IndividualRecord
from engine.studies.study import Record, Rows
from labsite.archives import limits
from labsite.archives.layout import archived_models

SAME_AS = "same_as_generation"


def record_lines(rows: Rows) -> Iterator[str]:
    written_out = 0
    for label, model in archived_models().items():
        names, last_run = model.kind.__annotations__, None
        generations: dict[bytes, int] = {}
        for run, record in rows.of(model.kind):
            fields = dict(zip(names, record, strict=True))
            if isinstance(record, IndividualRecord):
                limits.check_agents(written_out := written_out + len(record.program))
                if run != last_run:
                    generations, last_run = {}, run
                first = generations.setdefault(sha256(record.program.encode()).digest(), record.generation)
                if first != record.generation:
                    fields["program"] = {SAME_AS: first}
            line = json.dumps([label, run.name, fields], separators=(",", ":")) + "\n"
            limits.check_piece("a record", len(line))
            yield line


def read_records(lines: IO[bytes]) -> Iterator[tuple[str, Record]]:
    """Each record, whole, with the name of its run."""
    models, finite = archived_models(), ConfigDict(allow_inf_nan=False)
    readers = {label: TypeAdapter(model.kind, config=finite) for label, model in models.items()}
    with TemporaryFile() as file:
        agents, written_out = _Agents(file), 0
        for line in iter(partial(lines.readline, limits.LARGEST_PIECE + 1), b""):
            limits.check_piece("a record", len(line))
            label, run, fields = json.loads(line)
            if models[label].kind is IndividualRecord:
                fields["program"] = agents.resolve(run, fields["generation"], fields["program"])
                limits.check_agents(written_out := written_out + len(fields["program"]))
            yield run, readers[label].validate_python(fields)


class _Agents:
    """The agents of the run being read. They wait in a file, since one run's can fill the memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._run = file, ""
        self._places: dict[int, tuple[int, int]] = {}
        self._read = lru_cache(1)(self._read_again)  # Most repeats follow each other.

    def resolve(self, run: str, generation: int, program: Any) -> Any:
        if run != self._run:
            self._run, self._places = run, {}
            self._file.truncate(0)
            self._read.cache_clear()
        if isinstance(program, dict):
            return self._read(*self._places[program[SAME_AS]])
        self._places[generation] = self._file.seek(0, os.SEEK_END), self._file.write(str.encode(program))
        return program

    def _read_again(self, start: int, size: int) -> str:
        self._file.seek(start)
        return self._file.read(size).decode()
