"""A slice: a few seconds of one run, from saved state to saved state. Workers and `lab run` share it."""

import time
from typing import Any, NamedTuple

from engine.state import pack, unpack
from engine.studies.study import Record, Rows, RunSpec, Study

LONGEST_SECONDS = 3.0


class Slice(NamedTuple):
    records: list[Record]
    checkpoint: bytes
    progress: float
    seconds: float


def do_slice(
    study: Study[Any], run: RunSpec, needed: Rows, checkpoint: bytes | None, seconds: float
) -> Slice:
    """Advance a run by at least one step. The clock decides where slices end, never what they yield."""
    began = time.monotonic()
    work = study.start(run, needed, unpack(checkpoint) if checkpoint else None)
    records = list(work.advance())
    while work.progress < 1 and time.monotonic() - began < seconds:
        records += work.advance()
    return Slice(records, pack(work.save()), work.progress, time.monotonic() - began)
