"""One line of progress, which terminals and notebooks both write over in place."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_APART = 1.0


@contextmanager
def progress_line(doing: str) -> Iterator[Callable[[float], None]]:
    """Call it with the share that is done. Quick work shows nothing."""
    began = last = time.monotonic()

    def show(share: float) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_APART:
            last = time.monotonic()
            print(f"\r{doing}: {share:.0%}", end="", file=sys.stderr, flush=True)

    yield show
    if last != began:
        print(f"\r{doing}: done in {time.monotonic() - began:.0f} s", file=sys.stderr)
