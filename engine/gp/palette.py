"""What the edits of local search are made from."""

from typing import NamedTuple

import numpy as np

from engine.gp.language import EQ, FIRST_INPUT, RANDOM, Integers, Interface, Nodes
from engine.kernels.compiling import bare_helper
from engine.kernels.random import Stream, below


class Palette(NamedTuple):
    inputs: Integers  # An input's symbol, once for each value that it can be tested for.
    values: Integers  # That value.
    memory_size: int
    cells: int  # Edits name the cells below this: zero for an agent without memory.
    levels: int  # They write values below this.
    outputs: Integers  # One constant for each meaning that an output can have.
    has_stores: bool  # Whether the edits of stores.py are tried too.


def make_palette(
    interface: Interface,
    memory_size: int,
    meanings: Integers,
    cells: int,
    levels: int,
    random: bool = False,
    stores: bool = False,
) -> Palette:
    """`meanings` has what the world makes of each output."""
    limits = dict(enumerate(interface.input_limits, FIRST_INPUT)) | ({RANDOM: 3} if random else {})
    inputs, values = np.array(
        [(symbol, value) for symbol in limits for value in range(limits[symbol])]
    ).T.copy()
    outputs = np.unique(meanings, return_index=True)[1]
    return Palette(
        inputs,
        values,
        memory_size,
        min(cells, memory_size),
        min(levels, memory_size),
        outputs,
        stores and cells > 0,
    )


@bare_helper
def put(out: Nodes, at: int, symbol: int) -> int:
    out[at] = symbol
    return at + 1


@bare_helper
def any_input(stream: Stream, palette: Palette) -> int:
    return int(palette.inputs[below(stream, len(palette.inputs))])


@bare_helper
def input_test(stream: Stream, palette: Palette, out: Nodes, at: int) -> int:
    choice = below(stream, len(palette.inputs))
    if not palette.values[choice]:
        return put(out, at, palette.inputs[choice])
    return put(out, put(out, put(out, at, EQ), palette.inputs[choice]), palette.values[choice])
