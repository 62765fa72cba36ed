"""What a search is expected to take, in CPU seconds and in bytes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.studies.storage import ROW_BYTES, RUN_BYTES

Floats = NDArray[np.float64]
NODE_BYTES, STATE_BYTES, AGENT_BYTES = 7, 1110, 130  # Of an agent's text, and of its row.
REPORT_BYTES = 2 * ROW_BYTES + 25
CURVE_BYTES = 240  # For each generation, the sums over a group's runs.


class Costs(NamedTuple):
    """A run in stretches: the search's progress at the end of each, and what it has taken by then."""

    ends: Floats
    seconds: Floats
    stored: Floats
    champion_seconds: float
    checkpoint_bytes: float

    @property
    def all_seconds(self) -> float:
        return self.seconds_until(1) + self.champion_seconds

    @property
    def all_bytes(self) -> float:
        return RUN_BYTES + self.bytes_until(1) + self.checkpoint_bytes

    def seconds_until(self, progress: float) -> float:
        return float(np.interp(progress, self.ends, self.seconds))

    def bytes_until(self, progress: float) -> float:
        return float(np.interp(progress, self.ends, self.stored))


def in_stretches(ends: Floats, seconds: Floats, stored: Floats, champion: float, checkpoint: float) -> Costs:
    totals = (np.append(0, each.cumsum()) for each in (seconds, stored))
    return Costs(np.append(0, ends), next(totals), next(totals), champion, checkpoint)
