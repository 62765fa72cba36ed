"""The walk over a program's trees that fills a draft. The ADF is written out at each call."""

import numpy as np

from engine.gp import instructions as do
from engine.gp.cells import assume_empty, begin_walk, has_settled, read, widen, will_hold_anything, write
from engine.gp.drafting import ALWAYS, Value, append, apply, choose, constant, implied, narrowed, note
from engine.gp.instructions import FIRST_RESULT, NODE_NOTES, READ_NOTES, WRITE_NOTES, Record, Records
from engine.gp.language import (
    ADF,
    EQ,
    FIRST_FUNCTION,
    FIRST_INPUT,
    IF,
    NOT,
    PARAMETER1,
    RANDOM,
    READ,
    WRITE,
    Nodes,
    subtree_end,
)
from engine.gp.sets import ANYTHING, JUST_ZERO, up_to
from engine.kernels.compiling import bare_helper, inlined

LONG_BRANCH = 24  # It may be skipped, and so shares none of its entries with later code.
USES_PER_CALL = 2**16  # A use of Random is numbered by its node and, in the ADF, by the node of the call.
SURE_IF = IF + 1  # An IF-T-E whose condition is never zero.

# A function that waits for its arguments.
FRAME = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("symbol", "node", "arguments", "first", "first_set", "second", "second_set"),
            "resume",  # Where main goes on after a call.
            *("skip", "guard", "written", "allowed", "compared", "compared_allowed"),  # From before a branch.
        )
    ],
    align=True,
)


@bare_helper
def draft_program(state: Record, draft: Records, frames: Records, nodes: Nodes, adf: int) -> Value:
    """Draft one step of the program in `nodes`, whose ADF begins at `adf`, and return its output."""
    assume_empty(state)
    is_first_walk = True
    while True:
        output = _walk(state, draft, frames, nodes, adf, is_first_walk)
        if state.grown and not is_first_walk:
            widen(state)
        if has_settled(state):
            return output
        is_first_walk = False


@inlined
def _walk(
    state: Record, draft: Records, frames: Records, nodes: Nodes, adf: int, is_first_walk: bool
) -> Value:
    state.count, state.guard = FIRST_RESULT, ALWAYS
    begin_walk(state)
    position = depth = call = 0
    while True:
        symbol = int(nodes[position])
        if state.traced:
            note(state, draft, NODE_NOTES + position, constant(0))
        position += 1
        if symbol >= FIRST_FUNCTION:
            frame = frames[depth]
            frame.symbol, frame.node, frame.arguments = symbol, position - 1, 0
            depth += 1
            continue

        if symbol < FIRST_INPUT:
            value = constant(symbol)
        elif symbol < RANDOM:
            value = narrowed(draft, symbol, state.inputs[symbol - FIRST_INPUT])
        elif symbol == RANDOM:
            use = position + (USES_PER_CALL * (frames[call].node + 1) if position > adf else 0)
            value = append(state, draft, do.DRAW, 0, 0, 0, 0, use), up_to(state.top)
        elif symbol == PARAMETER1:
            value = narrowed(draft, frames[call].first, frames[call].first_set)
        else:
            value = narrowed(draft, frames[call].second, frames[call].second_set)

        # Hand the value up, until it reaches a function that needs another argument.
        while depth:
            frame = frames[depth - 1]
            function = frame.symbol
            frame.arguments += 1
            if function == NOT:
                function, frame.first, frame.first_set = EQ, 0, JUST_ZERO
            elif function == SURE_IF:
                position = subtree_end(nodes, position)
            elif frame.arguments == 1 and function != READ:
                frame.first, frame.first_set = value
                if function != IF:
                    break
                if value[1] == JUST_ZERO:
                    position = subtree_end(nodes, position)
                    depth -= 1
                    break
                if not value[1] & JUST_ZERO:
                    frame.symbol = SURE_IF
                    break

            if function == IF:
                if frame.arguments > 1:
                    _close_branch(state, draft, frame)
                if frame.arguments < 3:
                    frame.second, frame.second_set = value
                    _open_branch(state, draft, frame, frame.arguments == 1)
                    break
                chosen = choose(state, draft, frame.first, frame.second, value[0])
                value = narrowed(draft, chosen, frame.second_set | value[1])
            elif function == ADF:
                if frame.arguments == 2:
                    frame.second, frame.second_set = value
                    frame.resume, position, call = position, adf, depth - 1
                    break
                position = frame.resume
            elif function == READ or function == WRITE:  # noqa: SIM109
                if state.traced:
                    note(state, draft, READ_NOTES if function == READ else WRITE_NOTES, value)
                if function == READ:
                    value = read(state, draft, value)
                else:
                    value = write(state, draft, (frame.first, frame.first_set), value)
                    if will_hold_anything(state, is_first_walk):
                        _leave_branches(draft)
                        return value  # The rest of this walk could teach nothing more.
            elif function != SURE_IF:
                value = apply(state, draft, function, (frame.first, frame.first_set), value)
            depth -= 1
        else:
            return value


@inlined
def _leave_branches(draft: Records) -> None:
    """The constants and inputs outlast a walk, and must not stay narrowed by its tests."""
    for number in range(RANDOM):
        draft[number].allowed = ANYTHING


@inlined
def _open_branch(state: Record, draft: Records, frame: Record, holds: bool) -> None:
    condition = frame.first
    frame.guard, frame.written = state.guard, state.written
    state.guard = choose(state, draft, condition, state.guard * holds, state.guard * (not holds))
    state.written = 0
    frame.skip = append(state, draft, do.NOTHING, state.guard, 0, 0, 0, 0)
    frame.compared, values = implied(draft, condition, holds)
    frame.allowed, frame.compared_allowed = draft[condition].allowed, draft[frame.compared].allowed
    draft[condition].allowed &= ~JUST_ZERO if holds else JUST_ZERO
    draft[frame.compared].allowed &= values


@inlined
def _close_branch(state: Record, draft: Records, frame: Record) -> None:
    draft[frame.first].allowed, draft[frame.compared].allowed = frame.allowed, frame.compared_allowed
    state.known &= ~state.written
    state.guard = frame.guard
    state.written |= frame.written
    if state.count - frame.skip > LONG_BRANCH:
        draft[frame.skip].operation, draft[frame.skip].detail = do.SKIP, state.count
        for number in range(frame.skip, state.count):
            draft[number].hidden = True
