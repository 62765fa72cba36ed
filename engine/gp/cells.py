"""Reads and writes in a draft, and what is known of the memory cells.

Cells are first assumed to hold only zero. The program is walked again until no write contradicts what a
read has assumed. Annealing and the share of programs with memory depend on just what this finds, so a
shortcut must leave every draft as it is.
"""

from engine.gp import instructions as do
from engine.gp.drafting import NO_CELL, NO_VALUE, Value, append, constant, narrowed, shared
from engine.gp.instructions import Record, Records
from engine.gp.sets import JUST_ZERO, is_single, lowest, up_to, without_lowest
from engine.kernels.compiling import inlined


@inlined
def assume_empty(state: Record) -> None:
    for cell in range(state.top + 1):
        state.contents[cell] = JUST_ZERO
    state.everywhere = state.anywhere = JUST_ZERO
    if state.damaged_cell != NO_CELL:
        state.contents[state.damaged_cell] = state.anywhere = up_to(state.top)


@inlined
def widen(state: Record) -> None:
    """Let each changeable cell hold what any does; or anything, if new values appear, as in a counter."""
    if state.anywhere != state.held_before:
        state.anywhere = up_to(state.top)
    cells = changeable(state)
    while cells:
        cell = lowest(cells)
        state.grown |= (state.contents[cell] | state.everywhere != state.anywhere) << cell
        state.contents[cell] = state.anywhere
        cells = without_lowest(cells)


@inlined
def has_settled(state: Record) -> bool:
    """Whether another walk would find the same in every cell that it reads, and so make the same draft."""
    return bool(state.anywhere == state.held_before and not state.grown & state.relied_on)


@inlined
def will_hold_anything(state: Record, is_first_walk: bool) -> bool:
    """Whether it is already sure that another walk follows, in which every cell can hold anything."""
    if state.anywhere == state.held_before:
        return False
    return bool(state.everywhere == up_to(state.top) if is_first_walk else state.everywhere != JUST_ZERO)


@inlined
def begin_walk(state: Record) -> None:
    state.held_before = state.anywhere
    state.relied_on = state.grown = state.written = state.known = 0
    state.last_write_anywhere = state.last_write_everywhere = 0
    for cell in range(state.top + 1):
        state.last_write[cell] = 0


@inlined
def changeable(state: Record) -> int:
    """The cells that can hold something other than zero."""
    cells = 0
    for cell in range(state.top + 1):
        cells |= (state.contents[cell] | state.everywhere != JUST_ZERO) << cell
    return cells


@inlined
def read(state: Record, draft: Records, index: Value) -> Value:
    number, cells = index
    if is_single(cells) and cells & state.known:
        return narrowed(draft, state.known_number[number], state.known_set[number])
    values, version = _held(state, cells)
    if values == JUST_ZERO:
        return constant(0)
    # The version, in d, keeps a read from being shared across a write.
    return narrowed(draft, shared(state, draft, do.LOOK_UP, number, 0, 0, version, cells), values)


@inlined
def write(state: Record, draft: Records, value: Value, index: Value) -> Value:
    """Return the cell's old value."""
    number, cells = index
    guard, old = state.guard, (NO_VALUE, 0)
    is_known = is_single(cells) and cells & state.known != 0
    is_damaged = state.damaged_cell != NO_CELL and cells >> state.damaged_cell & 1 != 0
    if is_known or is_damaged:
        old = read(state, draft, index)
        if is_single(cells) and (is_damaged or state.known_number[number] == value[0]):
            return old
        if is_damaged:
            guard = shared(state, draft, do.IF_EQUAL, number, state.damaged_cell, 0, guard, 0)
    position = append(state, draft, do.EXCHANGE_AT, number, value[0], guard, 0, cells)
    if old[0] == NO_VALUE:
        old = narrowed(draft, position, _held(state, cells)[0])
    state.written |= cells
    state.known &= ~cells
    if is_single(cells):
        state.known |= cells
        state.known_number[number], state.known_set[number] = value
    _hold(state, cells, value[1], position)
    return old


@inlined
def _held(state: Record, cells: int) -> tuple[int, int]:
    """What some cells can hold, and the last entry that wrote to any of them."""
    if cells == up_to(state.top):
        return state.anywhere, state.last_write_anywhere
    values, version = state.everywhere, state.last_write_everywhere
    rest = cells
    while rest:
        values |= state.contents[lowest(rest)]
        version = max(version, state.last_write[lowest(rest)])
        rest = without_lowest(rest)
    state.relied_on |= cells if values != state.anywhere else 0
    return values, version


@inlined
def _hold(state: Record, cells: int, values: int, position: int) -> None:
    state.anywhere |= values
    state.last_write_anywhere = position
    values &= ~state.everywhere
    if cells == up_to(state.top):
        state.grown |= cells if values else 0
        state.everywhere |= values
        state.last_write_everywhere = position
        return
    while cells:
        cell = lowest(cells)
        state.grown |= (values & ~state.contents[cell] != 0) << cell
        state.contents[cell] |= values
        state.last_write[cell] = position
        cells = without_lowest(cells)
