"""Edits that put indexed memory to work in one move, where no part of it would gain anything alone.

    store   = (Write value address)                   gives what was there before
            | (OR (SUB 0 update) (Read place))        updates one place, then reads one
    address = place | update                          the second is a pointer
    update  = (Write rule place)
    rule    = step | (IF-T-E test step step)
    step    = held | (ADD held 1) | (SUB held 1) | constant | sense
    test    = held | a test of a sense
    held    = (Read place)                            of the place that is being updated
    place   = sense | a cell that the tree does not name

Delay lines, tallies, rings and stacks can all be made of these. The search must find which one a task needs.
"""

from engine.gp.language import ADD, FIRST_INPUT, IF, OR, READ, SUB, WRITE, Nodes, subtree_end
from engine.gp.palette import Palette, any_input, input_test, put
from engine.gp.variation import copy
from engine.kernels.compiling import bare_helper
from engine.kernels.random import Stream, below


@bare_helper
def add_store(stream: Stream, palette: Palette, tree: Nodes, out: Nodes, start: int) -> int:
    """Write the tree at out[start], with a store around, beside or for one subtree. Return the end."""
    node = below(stream, len(tree)) if below(stream, 2) else 0
    end, at = subtree_end(tree, node), copy(tree, 0, node, out, start)
    way = below(stream, 4)
    is_beside, is_around = way == 0, way == 1
    cell = _free_cell(palette, tree, node, node if is_beside or is_around else end)
    if is_beside:
        at = copy(tree, node, end, out, put(out, at, OR))
    if is_around or below(stream, 3):
        at = put(out, at, WRITE)
        at = copy(tree, node, end, out, at) if is_around else put(out, at, any_input(stream, palette))
        if below(stream, 3):
            at = _update(stream, palette, cell, out, at)
        else:
            at = put(out, at, _place(stream, palette, cell))
    else:
        place = _place(stream, palette, cell)
        at = _update(stream, palette, place, out, put(out, put(out, put(out, at, OR), SUB), 0))
        at = put(out, put(out, at, READ), cell if place == cell else any_input(stream, palette))
    return copy(tree, end, len(tree), out, at)


@bare_helper
def _free_cell(palette: Palette, tree: Nodes, cut: int, cut_end: int) -> int:
    """The highest that no constant outside the cut names, since pointers and senses reach the low ones."""
    named = 0
    for node in range(len(tree)):
        if tree[node] < FIRST_INPUT and not cut <= node < cut_end:
            named |= 1 << tree[node]
    cell = palette.memory_size - 1
    while cell and named >> cell & 1:
        cell -= 1
    return cell


@bare_helper
def _place(stream: Stream, palette: Palette, cell: int) -> int:
    return cell if below(stream, 2) else any_input(stream, palette)


@bare_helper
def _update(stream: Stream, palette: Palette, place: int, out: Nodes, at: int) -> int:
    at = put(out, at, WRITE)
    if below(stream, 4):
        at = put(out, at, IF)
        at = put(out, put(out, at, READ), place) if below(stream, 2) else input_test(stream, palette, out, at)
        at = _step(stream, palette, place, out, at)
    return put(out, _step(stream, palette, place, out, at), place)


@bare_helper
def _step(stream: Stream, palette: Palette, place: int, out: Nodes, at: int) -> int:
    kind = below(stream, 5)
    if kind == 0:
        return put(out, at, below(stream, palette.memory_size))
    if kind == 1:
        return put(out, at, any_input(stream, palette))
    if kind == 2:
        return put(out, put(out, at, READ), place)
    return put(out, put(out, put(out, put(out, at, ADD if kind == 3 else SUB), READ), place), 1)
