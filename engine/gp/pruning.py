"""The second half of translation: keep the entries that can affect an output, and give them rows."""

from engine.gp import instructions as do
from engine.gp.drafting import ALWAYS
from engine.gp.instructions import CELL_ROWS, FIRST_RESULT, UNWANTED_ROW, Record, Records
from engine.gp.lanes import bare_helper, inlined
from engine.gp.language import Integers
from engine.gp.sets import is_single, lowest, up_to, without_lowest

WORTH_SKIPPING = 5
IN_PLACE = do.NOTHING + 1  # A read that needs no instruction, because its users can take the cell's own row.


@bare_helper
def prune(state: Record, draft: Records, output: int) -> int:
    """Decide what becomes of each entry. Return the cells whose contents matter when a step begins."""
    draft[output].last_use = state.count
    remembered = up_to(state.top) if state.traced else 0
    while True:
        needed = _sweep(state, draft, remembered)
        if not needed & ~remembered:
            return remembered
        remembered |= needed


@inlined
def _sweep(state: Record, draft: Records, needed: int) -> int:
    """Go backwards from the cells needed after the step to those needed before it."""
    next_write = state.last_write
    for cell in range(state.top + 1):
        next_write[cell] = state.count
    kept = 0
    draft[state.count].row = 0
    for number in range(state.count - 1, FIRST_RESULT - 1, -1):
        it = draft[number]
        operation, detail = it.operation, it.detail
        if operation == do.EXCHANGE_AT:
            detail &= needed
            if not detail:
                operation = do.NOTHING
            elif is_single(it.detail):
                operation = do.EXCHANGE
                needed &= ~detail if it.c == ALWAYS else needed
            cells = detail
            while cells:
                next_write[lowest(cells)] = number
                cells = without_lowest(cells)
        elif operation == do.SKIP:
            if kept - draft[detail].row < WORTH_SKIPPING:
                operation = do.NOTHING
        elif not it.last_use and operation != do.NOTE:
            operation = do.NOTHING
        elif operation == do.LOOK_UP:
            needed |= detail
            if is_single(detail):
                operation = IN_PLACE if next_write[it.a] >= it.last_use else do.COPY
        it.kept_as, it.kept_detail = operation, detail
        if operation < do.NOTHING:
            kept += 1
            for operand in (it.a, it.b, it.c, it.d if operation <= do.IF_LESS else 0):
                draft[operand].last_use = max(draft[operand].last_use, number)
        it.row = kept  # For now, how many instructions are kept from here on.
    return needed


@bare_helper
def assemble(state: Record, draft: Records, code: Records, listing: Record, free_rows: Integers) -> None:
    """Write the kept entries from code[listing.start]. A row is used again after its value's last use."""
    position, free = listing.start, 0
    for number in range(FIRST_RESULT, state.count):
        it = draft[number]
        operation = it.kept_as
        if operation >= do.NOTHING:
            it.row = CELL_ROWS + it.a
            continue
        instruction = code[position]
        position += 1
        d = it.d if operation <= do.IF_LESS else 0
        instruction.operation, instruction.detail = operation, it.kept_detail
        instruction.a = CELL_ROWS + it.a if operation in (do.COPY, do.EXCHANGE) else draft[it.a].row
        instruction.b, instruction.c, instruction.d = draft[it.b].row, draft[it.c].row, draft[d].row
        for operand in (it.a, it.b, it.c, d):
            used = draft[operand]
            if (used.last_use == number) & (used.row >= FIRST_RESULT):
                free_rows[free], used.last_use = used.row, 0
                free += 1
        if operation == do.SKIP:
            instruction.detail = it.row - 1 - draft[it.detail].row
        listing.draws |= operation == do.DRAW
        if operation == do.NOTE:
            it.row = it.d
        elif not it.last_use:
            it.row = UNWANTED_ROW
        elif free:
            free -= 1
            it.row = free_rows[free]
        else:
            it.row = listing.rows
            listing.rows += 1
        instruction.result = it.row
    listing.end = position
