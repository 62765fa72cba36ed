"""Pausing in the middle of a computation, such as a generation, that is too long for one step.

The next step begins the computation again, and looks up the parts that are done. So it must change
nothing until its last part is done, and must ask for the same parts in the same order each time.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from numpy.typing import NDArray

from engine.state import State

STEP_SECONDS = 0.4
PREFIX = "part-"  # Of their names in a saved state.


class Paused(Exception):
    pass


class Parts:
    """The finished parts of the computation under way. Outside `step`, it never pauses."""

    def __init__(self, state: State | None = None) -> None:
        self._done = {name: part for name, part in (state or {}).items() if name.startswith(PREFIX)}
        self._place, self._pause_at, self._has_advanced = [0], math.inf, False

    @contextmanager
    def step(self) -> Iterator[None]:
        """Leave the block early once time is up, but not before a part has been added."""
        self._place, self._pause_at, self._has_advanced = [0], time.monotonic() + STEP_SECONDS, False
        with suppress(Paused):
            yield
            self._done = {}

    def once(self, compute: Callable[..., NDArray[Any]], *arguments: Any) -> NDArray[Any]:
        """The next part. It may have parts of its own, which it replaces when it is done."""
        self._place[-1] += 1
        name = PREFIX + "-".join(map(str, self._place))
        if name not in self._done:
            if self._has_advanced and time.monotonic() >= self._pause_at:
                raise Paused
            self._place.append(0)
            self._done[name], self._has_advanced = compute(*arguments), True
            for inner in range(self._place.pop()):
                del self._done[f"{name}-{inner + 1}"]
        return self._done[name]

    def save(self) -> State:
        return dict(self._done)
