"""Stored state: plain arrays in NumPy's zip format, with a format version and no pickle."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

State = dict[str, NDArray[Any]]
FORMAT = 1


def pack(state: State) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, _format=FORMAT, **state)
    return buffer.getvalue()


def unpack(data: bytes) -> State:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        state = dict(archive)
    if (found := int(state.pop("_format"))) != FORMAT:
        raise ValueError(f"The stored state has format {found}; this version reads format {FORMAT}.")
    return state
