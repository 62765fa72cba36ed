"""Stored state: plain arrays in NumPy's zip format, with a format version and no pickle."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError

State = dict[str, NDArray[Any]]
FORMAT = 1


def pack(state: State) -> bytes:
    if unfit := [name for name, value in state.items() if np.asarray(value).dtype.hasobject]:
        raise InputError(f"A saved state holds only NumPy arrays of numbers, and {unfit[0]!r} is none.")
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, _format=FORMAT, **state)
    return buffer.getvalue()


def unpack(data: bytes) -> State:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        state = dict(archive)
    if (found := int(state.pop("_format"))) != FORMAT:
        raise ValueError(f"The stored state has format {found}; this version reads format {FORMAT}.")
    return state
