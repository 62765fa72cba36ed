"""The second half of translation: keep the entries that can affect an output, and give them rows."""

from typing import Any

import numpy as np

from engine.gp import instructions as do
from engine.gp.cells import changeable
from engine.gp.drafting import ALWAYS, NO_VALUE
from engine.gp.instructions import CELL_ROWS, FIRST_RESULT, Record, Records
from engine.gp.language import Integers
from engine.gp.sets import is_single, up_to
from engine.kernels.compiling import bare_helper, inlined

WORTH_SKIPPING = 16  # Fewer instructions cost less to run in vain than to test.


@bare_helper
def prune(state: Record, draft: Records, output: int) -> int:
    """Decide what becomes of each entry. Return the cells whose contents matter when a step begins."""
    draft[output].last_use = state.count
    remembered = up_to(state.top) if state.traced else 0
    while True:
        needed = _sweep(state, draft, remembered, changeable(state))
        if not needed & ~remembered:
            return remembered
        remembered |= needed


@inlined
def _sweep(state: Record, draft: Records, needed: int, changeable: int) -> int:
    """Go backwards from the cells needed after the step to those needed before it."""
    for cell in range(state.top + 1):
        state.next_write[cell] = state.count
    kept = computed_cells = next_computed_write = draft[state.count].kept_from_here = 0
    for number in range(state.count - 1, FIRST_RESULT - 1, -1):
        it = draft[number]
        operation, detail = it.operation, it.detail
        if operation == do.EXCHANGE_AT and not detail & needed:
            operation = do.LOOK_UP

        if operation == do.EXCHANGE_AT:
            if it.last_use:
                detail &= changeable
                needed |= detail
            elif is_single(detail) and it.c == ALWAYS:
                needed &= ~detail
            else:
                detail &= needed
            if is_single(it.detail):
                operation, state.next_write[it.a] = do.EXCHANGE, number
            else:
                computed_cells, next_computed_write = computed_cells | detail, number
        elif operation == do.SKIP:
            if kept - draft[detail].kept_from_here < WORTH_SKIPPING:
                operation = do.NOTHING
        elif not it.last_use and operation != do.NOTE:
            operation = do.NOTHING
        elif operation == do.LOOK_UP:
            detail &= changeable
            needed |= detail
            if is_single(it.detail):
                overwritten = min(
                    state.next_write[it.a], next_computed_write if computed_cells & detail else state.count
                )
                operation = do.IN_PLACE if overwritten >= it.last_use else do.COPY

        it.kept_as, it.kept_detail = operation, detail
        if operation < do.NOTHING:
            kept += 1
            for operand in _operands(it):
                draft[operand].last_use = max(draft[operand].last_use, number)
        it.kept_from_here = kept
    return needed


@inlined
def _operands(it: Record) -> tuple[int, int, int, int]:
    reads_only, compares = it.kept_as & (do.LOOK_UP | do.COPY), it.kept_as & do.COMPARISONS
    a: Any = np.int64(it.a)  # As wide as the rest, so that a loop can take all four.
    return a, 0 if reads_only else it.b, 0 if reads_only else it.c, it.d if compares else 0


@inlined
def _mirrored(operation: int) -> int:
    """The operation that gives the same value with a and b swapped."""
    return (
        do.IF_GREATER
        if operation == do.IF_LESS
        else do.SHORTFALL
        if operation == do.DIFFERENCE
        else operation
    )


@bare_helper
def assemble(state: Record, draft: Records, code: Records, listing: Record, free_rows: Integers) -> None:
    """Write the kept entries from code[listing.start]. A row is used again after its value's last use."""
    position, free, previous = listing.start, 0, NO_VALUE
    unread_row = listing.rows  # For values that nothing uses.
    listing.rows += 1
    for number in range(FIRST_RESULT, state.count):
        it = draft[number]
        operation = it.kept_as
        if operation >= do.NOTHING:
            it.row = CELL_ROWS + it.a  # It matters for IN_PLACE only.
            continue
        a, b, c, d = _operands(it)
        if b == previous and operation & (do.COMPARISONS | do.ARITHMETIC):
            operation, a, b = _mirrored(operation), b, a
        if (a == previous) & (draft[a].last_use == number) & (a != b) & (a != c) & (a != d):
            code[position - 1].operation |= do.FEEDS

        instruction = code[position]
        instruction.operation = operation
        instruction.a = CELL_ROWS + a if operation & (do.COPY | do.EXCHANGE) else draft[a].row
        instruction.b, instruction.c, instruction.d = draft[b].row, draft[c].row, draft[d].row
        if operation & do.SHIFTS:
            instruction.c = 0 if operation & do.DIFFERENCE else instruction.b
            instruction.b = 0 if operation & do.SUM else instruction.b
        instruction.detail = it.kept_detail
        if operation & do.SKIP:
            instruction.detail = it.kept_from_here - 1 - draft[it.detail].kept_from_here
        elif operation & do.NOTE:
            instruction.d = it.d
        listing.draws |= operation & do.DRAW != 0

        for operand in (a, b, c, d):
            used = draft[operand]
            is_freed = (used.last_use == number) & (used.row >= FIRST_RESULT)
            free_rows[free], free = used.row, free + is_freed  # A branch here would be mispredicted.
            used.last_use -= is_freed  # It may be the next operand too.
        if not it.last_use:
            it.row = unread_row
        elif free:
            free -= 1
            it.row = free_rows[free]
        else:
            it.row = listing.rows
            listing.rows += 1
        instruction.result = it.row
        position, previous = position + 1, number
    listing.end = position
