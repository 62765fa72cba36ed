"""Random draws for agents. They come apart from memory, so that no damage or trade carries them along."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.gp.evaluator import noise, renew_noise
from engine.gp.instructions import KEY_ROWS, WORLD_ROWS
from engine.kernels.compiling import bare_kernel
from engine.kernels.lanes import Rows, load, make_rows, store
from engine.playing.kernel import WIDE, Bytes, LaneTable

KEYS = np.arange(KEY_ROWS, WORLD_ROWS)


class Draws(NamedTuple):
    """One step's. Each depends only on the episode's key, the step and `use`, so a replay draws the same."""

    keys: Bytes  # (4, episodes)
    step: int

    @classmethod
    def fresh(cls, count: int) -> Draws:
        return cls(np.random.default_rng().integers(256, size=(len(KEYS), count), dtype=np.uint8), 0)

    def below(self, limit: int, use: int = 0) -> Bytes:
        """A whole number for each episode, under a limit of at most 256. Number several uses apart."""
        if not 1 <= limit <= 256:
            raise InputError(f"below takes a limit from 1 to 256, not {limit}; scale uniform() for more.")
        keys = LaneTable.of(KEYS, [self.keys], WIDE)
        _draw(keys.lanes.ravel(), make_rows((WORLD_ROWS,), WIDE), self.step, use, limit)
        return np.ravel(keys.values()[:1])

    def uniform(self, use: int = 0) -> NDArray[np.float64]:
        """Between 0 and 1, in steps of 2 ** -16."""
        return (self.below(256, use) * 256.0 + self.below(256, use + 2**29) + 0.5) / 2**16


@bare_kernel
def _draw(keys: Rows, rows: Rows, step: int, use: int, limit: int) -> None:
    """The draws replace the first byte of the keys."""
    batches = len(keys) // len(KEYS)
    for batch in range(batches):
        for byte in range(len(KEYS)):
            store(rows, KEY_ROWS + byte, load(keys, byte * batches + batch))
        renew_noise(rows, step)
        store(keys, batch, noise(rows, step, use, limit))
