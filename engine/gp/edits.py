"""Small edits to one tree that keep most of its behaviour, for local search."""

import numpy as np

from engine.gp.language import (
    ADD,
    ARITY,
    EQ,
    FIRST_FUNCTION,
    FIRST_INPUT,
    IF,
    LESS,
    OR,
    READ,
    SUB,
    WRITE,
    Integers,
    Nodes,
    subtree_end,
)
from engine.gp.palette import Palette, any_input, input_test, put
from engine.gp.settings import MAX_DEPTH, MAX_NODES
from engine.gp.stores import add_store
from engine.gp.variation import copy, depth_of
from engine.kernels.compiling import bare_helper, bare_kernel
from engine.kernels.random import Stream, below

(
    BRANCH,  # Put a subtree under a new test, beside an output or a copy of another subtree.
    SPECIALISE,  # The same, beside a copy of itself with one leaf changed.
    NOTE,  # Add a Write.
    RECALL,  # Add a Write in one place, and a use of that cell in another.
    HOIST,  # Replace a function with one of its arguments.
    RENEW,  # Change a leaf.
    TRANSPLANT,  # Replace a subtree with a copy of another.
    RETEST,  # Give an IF-T-E a new test.
) = range(8)
WAYS = np.repeat(np.arange(8), [6, 3, 3, 3, 4, 6, 1, 2])  # Each as often as it should be tried.
STORE_ODDS = 3  # One candidate in this many gets a store instead, if the palette has them.
LARGEST_COPY = 24
ROOM_TO_GROW = 4 * LARGEST_COPY + 64  # More than the edits of one candidate can add.


@bare_kernel
def make_candidates(
    stream: Stream,
    palette: Palette,
    tree: Nodes,
    out: Nodes,
    bounds: Integers,
    draft: Nodes,
    open_at: Integers,
) -> None:
    """Fill a population with edited copies of `tree`. `draft` and `open_at` are working space."""
    for index in range(len(bounds) // 2):
        start = end = bounds[2 * index]
        while end == start:
            way = WAYS[below(stream, len(WAYS))]
            if palette.has_stores and not below(stream, STORE_ODDS):
                end = add_store(stream, palette, tree, out, start)
            elif way == RECALL and palette.cells:
                # Neither a new write nor a new read gains anything alone.
                cell = _cell(stream, palette)
                size = _edit(stream, palette, NOTE, cell, tree, len(tree), draft, 0)
                end = _edit(stream, palette, RECALL, cell, draft, size, out, start)
            elif way != RECALL and (way != NOTE or palette.cells):
                end = _edit(stream, palette, way, _cell(stream, palette), tree, len(tree), out, start)
            if end - start > MAX_NODES or depth_of(out, start, end, open_at) > MAX_DEPTH:
                end = start
        bounds[2 * index + 1] = bounds[2 * index + 2] = end


@bare_helper
def _edit(
    stream: Stream, palette: Palette, way: int, cell: int, tree: Nodes, size: int, out: Nodes, start: int
) -> int:
    """Write tree[:size] at out[start], with one subtree replaced. Return the end."""
    node = _pick(stream, tree, size, way)
    end = subtree_end(tree, node)
    at = copy(tree, 0, node, out, start)
    if way == BRANCH or way == SPECIALISE or way == RECALL:  # noqa: SIM109
        at = put(out, at, IF)
        if way == RECALL and below(stream, 2):
            way, at = BRANCH, _memory_test(stream, palette, cell, out, at)
        else:
            at = _test(stream, palette, out, at)
        kept_first = below(stream, 2)
        if kept_first:
            at = copy(tree, node, end, out, at)
        if way == RECALL:
            at = put(out, put(out, at, READ), _read_index(stream, palette, cell))
        elif way == SPECIALISE and end - node <= LARGEST_COPY:
            leaf = at + _pick(stream, tree[node:end], end - node, RENEW)
            at = copy(tree, node, end, out, at)
            out[leaf] = _leaf(stream, palette, out[leaf])
        elif below(stream, 2):
            at = _borrow(stream, tree, size, out, at)
        else:
            at = put(out, at, palette.outputs[below(stream, len(palette.outputs))])
        if not kept_first:
            at = copy(tree, node, end, out, at)
    elif way == NOTE:
        at = _note(stream, palette, cell, tree, node, end, out, at)
    elif way == HOIST and tree[node] >= FIRST_FUNCTION:
        child = node + 1
        for _ in range(1 + below(stream, 2) if tree[node] == IF else below(stream, ARITY[tree[node]])):
            child = subtree_end(tree, child)
        at = copy(tree, child, subtree_end(tree, child), out, at)
    elif way == TRANSPLANT:
        at = _borrow(stream, tree, size, out, at)
    elif way == RETEST and tree[node] == IF:
        at, end = _test(stream, palette, out, put(out, at, IF)), subtree_end(tree, node + 1)
    else:
        at = put(out, at, _leaf(stream, palette, tree[node]))
    return copy(tree, end, size, out, at)


@bare_helper
def _pick(stream: Stream, tree: Nodes, size: int, way: int) -> int:
    """A node that suits the edit, if a few tries find one."""
    for _ in range(32):
        node = below(stream, size)
        symbol = tree[node]
        if way == RENEW:
            suits = symbol < FIRST_FUNCTION
        elif way == HOIST:
            suits = symbol >= FIRST_FUNCTION
        elif way == RETEST:
            suits = symbol == IF
        else:  # Not inside a comparison, an index or the frame around a Write.
            suits = node == 0 or not (tree[node - 1] in (EQ, LESS, READ, SUB) or symbol == SUB)
        if suits:
            return node
    return size - 1


@bare_helper
def _cell(stream: Stream, palette: Palette) -> int:
    """A cell's number or, now and then, an input that chooses the cell."""
    return below(stream, palette.cells) if below(stream, 8) else any_input(stream, palette)


@bare_helper
def _read_index(stream: Stream, palette: Palette, cell: int) -> int:
    return below(stream, palette.cells) if cell >= FIRST_INPUT and below(stream, 2) else cell


@bare_helper
def _leaf(stream: Stream, palette: Palette, old: int) -> int:
    if (old >= FIRST_INPUT) == (below(stream, 8) > 0):
        return any_input(stream, palette)
    kind = below(stream, 5)
    if kind < 2:
        return int(palette.outputs[below(stream, len(palette.outputs))])
    return below(stream, palette.memory_size if kind == 4 else max(palette.levels, palette.cells))


@bare_helper
def _test(stream: Stream, palette: Palette, out: Nodes, at: int) -> int:
    if palette.cells and not below(stream, 3):
        return _memory_test(stream, palette, _cell(stream, palette), out, at)
    return input_test(stream, palette, out, at)


@bare_helper
def _memory_test(stream: Stream, palette: Palette, cell: int, out: Nodes, at: int) -> int:
    value, cell = below(stream, palette.levels), _read_index(stream, palette, cell)
    if not value or not below(stream, 3):
        return put(out, put(out, at, READ), cell)
    at = put(out, at, EQ if below(stream, 2) else LESS)
    return put(out, put(out, put(out, at, READ), cell), value)


@bare_helper
def _borrow(stream: Stream, tree: Nodes, size: int, out: Nodes, at: int) -> int:
    node = _pick(stream, tree, size, BRANCH)
    while subtree_end(tree, node) - node > LARGEST_COPY:
        node += 1
    return copy(tree, node, subtree_end(tree, node), out, at)


@bare_helper
def _note(
    stream: Stream, palette: Palette, cell: int, tree: Nodes, node: int, end: int, out: Nodes, at: int
) -> int:
    """Add a Write, and keep the subtree's value: (SUB 0 x) is always 0."""
    kind = below(stream, 8)
    at = put(out, at, OR)
    if kind >= 2:
        at = copy(tree, node, end, out, at)
    at = put(out, put(out, put(out, at, SUB), 0), WRITE)
    if kind < 2:  # Keep the value itself in the cell.
        at = put(out, copy(tree, node, end, out, at), cell)
        return put(out, put(out, at, READ), cell)
    if kind == 2:
        at = put(out, at, any_input(stream, palette))
    elif kind == 3:
        at = put(out, put(out, at, READ), below(stream, palette.cells))
    elif kind == 4:
        at = put(out, put(out, put(out, put(out, at, ADD if below(stream, 2) else SUB), READ), cell), 1)
    else:
        at = put(out, at, below(stream, palette.levels) * below(stream, 2))
    return put(out, at, cell)
