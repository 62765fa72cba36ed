"""Growing random trees, and making a child from its parents. The root of a tree is at depth 0."""

import numpy as np

from engine.gp.instructions import Record
from engine.gp.language import ADF, ARITY, FIRST_FUNCTION, MAX_EXPANDED_NODES, Integers, Nodes
from engine.kernels.compiling import bare_helper
from engine.kernels.random import Stream, below, fraction

ANY_CONSTANT = 0  # Among the terminals, it stands for all the constants together.
SYMBOL_TABLE = np.dtype(
    [("memory_size", np.int64), ("functions", np.int64), ("count", np.int64), ("symbols", np.int64, 128)],
    align=True,
)


@bare_helper
def grow(
    stream: Stream, words: Record, out: Nodes, at: int, depth: int, full_to: int, room: int, open_at: Integers
) -> int:
    """Write a random tree at out[at] and return its end. `open_at` is working space.

    It has only functions above depth `full_to`, only terminals at `depth`, and at most `room` nodes.
    """
    limit = at + room
    open_at[0], missing = 0, 1
    while missing:
        missing -= 1
        level = open_at[missing]
        first, last = 0, words.count
        if level >= depth or at + missing + 4 > limit:
            first = words.functions
        elif level < full_to:
            last = words.functions
        symbol = words.symbols[first + below(stream, last - first)]
        out[at] = below(stream, words.memory_size) if symbol == ANY_CONSTANT else symbol
        at += 1
        for _ in range(ARITY[symbol]):
            open_at[missing] = level + 1
            missing += 1
    return at


@bare_helper
def pick_node(stream: Stream, nodes: Nodes, start: int, end: int, function_bias: float) -> int:
    """A node of nodes[start:end], which are whole trees: a function with the given chance, else a leaf."""
    wants_function = fraction(stream) < function_bias
    wants_function &= end - start > 2 or nodes[start] >= FIRST_FUNCTION
    while True:
        node = start + below(stream, end - start)
        if (nodes[node] >= FIRST_FUNCTION) == wants_function:
            return node


@bare_helper
def copy(source: Nodes, start: int, end: int, out: Nodes, at: int) -> int:
    for offset in range(end - start):
        out[np.uint64(at + offset)] = source[np.uint64(start + offset)]
    return at + end - start


@bare_helper
def depth_of(nodes: Nodes, start: int, end: int, open_at: Integers) -> int:
    """The depth of the tree in nodes[start:end]. `open_at` is working space."""
    open_at[0], missing, deepest = 0, 1, 0
    for node in range(start, end):
        level = open_at[missing - 1]
        deepest = max(deepest, level)
        open_at[missing - 1] = open_at[missing] = open_at[missing + 1] = level + 1
        missing += ARITY[nodes[node]] - 1
    return deepest


@bare_helper
def expands_too_far(nodes: Nodes, main: int, adf: int, end: int) -> bool:
    size = adf - main
    if size + size // 2 * (end - adf) <= MAX_EXPANDED_NODES:
        return False
    for node in range(main, adf):
        size += (end - adf) * (nodes[node] == ADF)
    return size > MAX_EXPANDED_NODES
