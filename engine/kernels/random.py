"""Random numbers for kernels. They are SplitMix64, so no library's version can change a result."""

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiling import bare_helper, wrapping_add

Stream = NDArray[np.int64]
GOLDEN = 0x9E3779B97F4A7C15 - 2**64


def make_stream(seed: int) -> Stream:
    return np.array([seed], np.int64)


@bare_helper
def mix(number: int) -> int:
    """Hash 64 bits to 63."""
    bits = np.uint64(number)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@bare_helper
def below(stream: Stream, limit: int) -> int:
    """A number from 0 to limit - 1, for a limit under 2**31."""
    stream[0] = wrapping_add(stream[0], GOLDEN)
    return (mix(stream[0]) >> 31) * limit >> 32


@bare_helper
def fraction(stream: Stream) -> float:
    return below(stream, 2**30) / 2**30
