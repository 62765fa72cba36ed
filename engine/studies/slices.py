"""A slice: a few seconds of one run, from saved state to saved state. Workers and `lab run` share it."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from engine.state import pack, unpack
from engine.studies.study import Record, Rows, RunSpec, Study

LONGEST_SECONDS = 2.0  # So that a slice stays within 5 s even if its last step takes 3 s without warning.


class Slice(NamedTuple):
    records: list[Record]
    checkpoint: bytes
    progress: float
    seconds: float


def do_slice(
    study: Study[Any],
    run: RunSpec,
    needed: Rows,
    checkpoint: bytes | None,
    seconds: float,
    is_dropped: Callable[[], bool] = lambda: False,
) -> Slice:
    """Advance a run by one step, and by more while another as long as the longest would end in time.

    The clock decides where slices end, never what they yield.
    """
    began = time.monotonic()
    work = study.start(run, needed, unpack(checkpoint) if checkpoint else None)
    records: list[Record] = []
    longest = 0.0
    while True:
        step_began = time.monotonic()
        records += work.advance()
        now = time.monotonic()
        longest = max(longest, now - step_began)
        if work.progress >= 1 or now - began + longest >= seconds or is_dropped():
            return Slice(records, pack(work.save()), work.progress, time.monotonic() - began)
