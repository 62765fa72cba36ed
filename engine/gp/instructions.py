"""The flat code that trees are translated to, and the rows of lanes that it works on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.gp.language import FIRST_INPUT, MAX_INPUTS
from engine.gp.settings import MAX_MEMORY

Records = NDArray[Any]
Record = Any

# Row v holds the constant v, and an input's row is its symbol, so that terminals cost no instruction.
CELL_ROWS = FIRST_INPUT + MAX_INPUTS
STIRRED_ROWS = CELL_ROWS + MAX_MEMORY  # Two: the keys, hashed with the step.
KEY_ROWS = STIRRED_ROWS + 2  # Four bytes that tell each lane's case from the others, for Random.
WORLD_ROWS = KEY_ROWS + 4  # The world's own.
FIRST_RESULT = WORLD_ROWS + 128
# Traced code notes what it does in the rows from here, and keeps its results after them.
READ_NOTES = FIRST_RESULT
WRITE_NOTES = READ_NOTES + MAX_MEMORY
NODE_NOTES = WRITE_NOTES + MAX_MEMORY

# An instruction computes a value from the rows a, b, c and d. A guard is a row that is not zero in the lanes
# that have taken the present branch. Operations are single bits, so that the evaluator tells them apart by
# a few tests: processors predict those far better than one jump through a table.
(
    IF_EQUAL,  # c if a == b else d
    IF_LESS,  # c if a < b else d
    IF_GREATER,  # c if a > b else d
    GREATER_OF,  # max(a, b)
    SUM,  # min(a + b, M - 1)
    DIFFERENCE,  # max(a - b, 0)
    SHORTFALL,  # max(b - a, 0)
    COPY,  # a
    LOOK_UP,  # memory[a], where a is in the set `detail`
    EXCHANGE,  # the cell in row a, which then takes b under the guard c
    EXCHANGE_AT,  # memory[a], which then takes b under the guard c, where a is in the set `detail`
    DRAW,  # a random value for the use of Random numbered `detail`
    SKIP,  # no value: pass over `detail` instructions if no lane has the guard a
    NOTE,  # no value: set row d + a under the guard c, where a is in the set `detail`
    # This is added to an operation.
    FEEDS,  # The value stays in registers as the next instruction's a. Otherwise it goes to the row `result`.
    # These are only in drafts.
    NOTHING,
    IN_PLACE,  # A read whose users can take the cell's own row.
) = (1 << bit for bit in range(17))
COMPARISONS = IF_EQUAL | IF_LESS | IF_GREATER
# The evaluator does these alike, as min(max(a - b, 0) + c, M - 1). So b moves to c in a sum, and is in both
# for the greater of two.
SHIFTS = GREATER_OF | SUM | DIFFERENCE
ARITHMETIC = SHIFTS | SHORTFALL

INSTRUCTION = np.dtype(
    [(name, np.uint32) for name in ("operation", "result", "a", "b", "c", "d")] + [("detail", np.int64)],
    align=True,
)

# What is known of one translated program.
LISTING = np.dtype(
    [
        (name, np.int64)
        for name in (
            "start",  # Its instructions are code[start:end].
            "end",
            "output",  # The row of its result.
            "outputs",  # The set of results that it might give.
            "remembered",  # The set of cells that carry something that matters from one step to the next.
            "draws",  # Whether Random matters to it.
            "rows",  # How many rows it needs.
            "original",  # The first program with the same code.
        )
    ],
    align=True,
)
