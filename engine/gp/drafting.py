"""The first half of translation: building a draft, in which each value is computed once.

A value is a pair: its number in the draft, and the set of what it can be in the lanes that have taken the
present branch. Numbers below FIRST_RESULT are fixed rows, so a constant is its own number.
"""

import numpy as np

from engine.gp import instructions as do
from engine.gp.instructions import Record, Records
from engine.gp.language import ADD, EQ, FIRST_INPUT, LESS, MAX_INPUTS, OR, SUB
from engine.gp.sets import (
    ANYTHING,
    JUST_ONE,
    JUST_ZERO,
    ZERO_OR_ONE,
    highest,
    is_single,
    lowest,
    outcomes,
    up_to,
)
from engine.gp.settings import MAX_MEMORY
from engine.kernels.compiling import bare_helper, inlined

Value = tuple[int, int]
Test = tuple[int, int, int, bool]  # IF_EQUAL or IF_LESS, its a and b, and whether true means that it fails.
ALWAYS = 1  # The guard outside every branch.
NO_CELL = NO_VALUE = -1
SLOTS = 1024

ENTRY = np.dtype(  # It fills one cache line.
    [
        *((name, np.int32) for name in ("operation", "a", "b", "c", "d")),
        ("hidden", np.int32),  # It may have been skipped, so it cannot be used again.
        ("detail", np.int64),
        ("allowed", np.int64),  # What the tests of the open branches leave possible.
        ("last_use", np.int32),  # This and the rest are filled in by pruning.
        ("kept_as", np.int32),
        ("kept_detail", np.int64),
        ("kept_from_here", np.int32),  # How many instructions come from this entry and the later ones.
        ("row", np.int32),
    ],
    align=True,
)
DRAFTER = np.dtype(
    [
        ("top", np.int64),  # M - 1
        ("traced", np.int64),
        ("damaged_cell", np.int64),
        ("inputs", np.int64, MAX_INPUTS),  # The set of values of each.
        (
            "alike",
            np.int64,
            MAX_MEMORY,
        ),  # For each output, the set of those that the world takes as the same.
        ("count", np.int64),
        ("guard", np.int64),
        ("contents", np.int64, MAX_MEMORY),  # The set of all that each cell ever holds,
        ("everywhere", np.int64),  # together with these, which any cell may hold.
        ("anywhere", np.int64),  # The union of all contents.
        ("held_before", np.int64),  # That union when the walk began.
        ("relied_on", np.int64),  # The cells that the walk has assumed to hold less than the union.
        ("grown", np.int64),  # The cells whose contents it has added to.
        ("last_write", np.int64, MAX_MEMORY),  # Entry numbers, divided up as the contents are.
        ("last_write_everywhere", np.int64),
        ("last_write_anywhere", np.int64),
        ("written", np.int64),  # The cells written in the present branch.
        ("known", np.int64),  # The cells that hold a value of the draft, given in the next two fields.
        ("known_number", np.int64, MAX_MEMORY),
        ("known_set", np.int64, MAX_MEMORY),
        ("next_write", np.int64, MAX_MEMORY),  # For pruning.
        ("slots", np.int64, SLOTS),  # Entries by hash. Those left by other drafts never match.
    ],
    align=True,
)


@inlined
def constant(value: int) -> Value:
    return value, 1 << value


@inlined
def narrowed(draft: Records, number: int, values: int) -> Value:
    # A branch whose tests contradict each other is never taken, and any value will do there.
    values = values & draft[number].allowed or JUST_ZERO
    return (lowest(values) if is_single(values) else number), values


@inlined
def append(state: Record, draft: Records, operation: int, a: int, b: int, c: int, d: int, detail: int) -> int:
    number: int = state.count
    state.count += 1
    it = draft[number]
    it.operation, it.a, it.b, it.c, it.d, it.detail = operation, a, b, c, d, detail
    it.allowed, it.hidden, it.last_use = ANYTHING, False, 0
    return number


@bare_helper
def shared(state: Record, draft: Records, operation: int, a: int, b: int, c: int, d: int, detail: int) -> int:
    """Append an entry without effects, unless an equal one can be used."""
    slot = (operation + 13 * a + 101 * b + 367 * c + 619 * d + (detail & (SLOTS - 1))) & (SLOTS - 1)
    number: int = state.slots[slot]
    it = draft[number]
    differs = (it.operation ^ operation) | (it.a ^ a) | (it.b ^ b) | (it.c ^ c) | (it.d ^ d)
    if not differs | (it.detail ^ detail) | it.hidden | (number >= state.count):
        return number
    number = append(state, draft, operation, a, b, c, d, detail)
    state.slots[slot] = number
    return number


@inlined
def picks_a_constant(it: Record) -> bool:
    return bool((it.operation <= do.IF_LESS) & (it.c < FIRST_INPUT) & (it.d < FIRST_INPUT))


@inlined
def apply(state: Record, draft: Records, function: int, left: Value, right: Value) -> Value:
    """OR, EQ, LESS, ADD or SUB."""
    if function != LESS and function != SUB and left[0] < right[0]:
        left, right = right, left
    (a, a_set), (b, b_set) = left, right
    if a == b and function != ADD:
        return left if function == OR else constant(int(function == EQ))
    values = outcomes(function, a_set, b_set, state.top)
    if is_single(values):
        return constant(lowest(values))
    if function == OR and highest(a_set) <= lowest(b_set):
        return right
    if function == OR and highest(b_set) <= lowest(a_set):
        return left
    if b_set == JUST_ZERO and (function == ADD or function == SUB):  # noqa: SIM109
        return left
    if function == EQ and b_set == JUST_ONE and a_set == ZERO_OR_ONE:
        return left
    it = draft[max(a, b)]
    c = d = 0
    if min(a, b) < FIRST_INPUT and picks_a_constant(it):
        # Apply the function to the two constants instead of to the choice between them.
        c = lowest(
            outcomes(function, 1 << it.c if a > b else a_set, b_set if a > b else 1 << it.c, state.top)
        )
        d = lowest(
            outcomes(function, 1 << it.d if a > b else a_set, b_set if a > b else 1 << it.d, state.top)
        )
        operation, a, b = it.operation, it.a, it.b
    elif function == EQ or function == LESS:  # noqa: SIM109
        operation, c = do.IF_EQUAL if function == EQ else do.IF_LESS, 1
    else:
        operation = do.GREATER_OF if function == OR else do.SUM if function == ADD else do.DIFFERENCE
    return narrowed(draft, shared(state, draft, operation, a, b, c, d, 0), values)


@inlined
def test_of(draft: Records, condition: int) -> Test:
    """The comparison behind a condition that can be zero or not."""
    it = draft[condition]
    if picks_a_constant(it):
        return it.operation, it.a, it.b, it.c == 0
    return do.IF_EQUAL, condition, 0, True


@inlined
def choose(state: Record, draft: Records, condition: int, then: int, otherwise: int) -> int:
    if then == otherwise:
        return then
    operation, a, b, inverted = test_of(draft, condition)
    if inverted:
        then, otherwise = otherwise, then
    if operation == do.IF_EQUAL and then == b and otherwise == a:
        return a
    return shared(state, draft, operation, a, b, then, otherwise, 0)


@inlined
def implied(draft: Records, condition: int, holds: bool) -> Value:
    """What a condition's being true, or false, says about the value that it compares with a constant."""
    operation, a, b, inverted = test_of(draft, condition)
    if b < FIRST_INPUT:
        number, passing = a, 1 << b if operation == do.IF_EQUAL else up_to(b) ^ 1 << b
    elif a < FIRST_INPUT:
        number, passing = b, ~up_to(a)
    else:
        return a, ANYTHING
    return number, passing if holds != inverted else ~passing


@bare_helper
def note(state: Record, draft: Records, first_row: int, index: Value) -> None:
    append(state, draft, do.NOTE, index[0], 0, state.guard, first_row, index[1])
