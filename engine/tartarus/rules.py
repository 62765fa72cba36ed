"""The rules of Tartarus, for a board in each lane.

In lanes, a square is 16 * row + column, counting the walls as row and column 0, so that a step in any
direction is one addition. The view is carried along: a turn rotates it, and a move needs to look at only
the three squares that come into sight.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.gp.instructions import KEY_ROWS, WORLD_ROWS
from engine.gp.language import FIRST_INPUT
from engine.kernels.compiling import bare_kernel, inlined, wrapping_add
from engine.kernels.lanes import PIECE, Lanes, Rows, load, minimum, piece_of, select, store, width_of
from engine.kernels.random import mix
from engine.playing.kernel import ACTION_ROW, POINTS_ROW
from engine.tartarus.agents import BOX, CLEAR, LEFT, RIGHT, SENSORS, WALL
from engine.tartarus.starts import BOXES, HEADING, SQUARE, Layouts

STRIDE = 16
STEPS = np.array([-STRIDE, 1, STRIDE, -1])  # By heading.
# Where each sensor looks: how far ahead, and how far to the right.
SIGHT = np.array([(1, -1), (1, 0), (1, 1), (0, -1), (0, 1), (-1, -1), (-1, 0), (-1, 1)])

VIEW_ROWS = FIRST_INPUT
SQUARE_ROW, AHEAD_ROW, RIGHT_ROW, BOX_ROWS = range(WORLD_ROWS, WORLD_ROWS + 4)
KEY_BYTES = WORLD_ROWS - KEY_ROWS


def board_rows(box_count: int) -> NDArray[np.int64]:
    """The rows that make up a board, in the order in which `lay_out` gives them."""
    return np.array([*range(VIEW_ROWS, VIEW_ROWS + len(SENSORS)), *range(KEY_ROWS, BOX_ROWS + box_count)])


def from_lanes(squares: NDArray[np.uint8], size: int) -> NDArray[np.uint8]:
    return ((squares // STRIDE - 1) * size + squares % STRIDE - 1).astype(np.uint8)


def headings_from_lanes(steps: NDArray[np.uint8]) -> NDArray[np.uint8]:
    headings = np.zeros(256, np.uint8)
    headings[STEPS] = range(len(STEPS))
    return headings[steps]


def lay_out(starts: Layouts, size: int, seed: int) -> NDArray[np.uint8]:
    """The bytes of each start's `board_rows`. Its key for noise depends on the seed and the board alone."""
    row, column = np.divmod(np.arange(size * size), size)
    squares = (row + 1) * STRIDE + column + 1
    grid = np.full(STRIDE * STRIDE, WALL, np.uint8)
    grid[squares] = CLEAR
    boards = np.empty((len(starts), len(board_rows(starts.shape[1] - BOXES))), np.uint8)
    _lay_out(starts, squares, grid, seed, boards)
    return boards


@bare_kernel
def _lay_out(
    starts: Layouts, squares: NDArray[np.int64], grid: NDArray[np.uint8], seed: int, boards: NDArray[np.uint8]
) -> None:
    agent = len(SENSORS) + KEY_BYTES
    for index in range(len(starts)):
        start, board = starts[index], boards[index]
        square, ahead, right = squares[start[SQUARE]], STEPS[start[HEADING]], STEPS[(start[HEADING] + 1) % 4]
        board[agent], board[agent + 1], board[agent + 2] = square, ahead, right
        key = wrapping_add(mix(seed), 4 * start[SQUARE] + start[HEADING])
        for box in range(BOXES, len(start)):
            board[agent + 3 + box - BOXES] = squares[start[box]]
            grid[squares[start[box]]] = BOX
            key = wrapping_add(key, mix(start[box] + 1))
        for sensor in range(len(SENSORS)):
            board[sensor] = grid[square + SIGHT[sensor, 0] * ahead + SIGHT[sensor, 1] * right]
        for box in range(BOXES, len(start)):
            grid[squares[start[box]]] = CLEAR
        for byte in range(KEY_BYTES):
            board[len(SENSORS) + byte] = mix(key) >> 8 * byte


class TartarusRules(NamedTuple):
    size: int
    box_count: int

    def take(self, rows: Rows, action: Lanes, batch: int, step: int) -> None:
        store(rows, ACTION_ROW, action)
        for first in range(0, width_of(rows), PIECE):
            piece = piece_of(rows, first)
            taken = load(piece, ACTION_ROW)
            _act(piece, taken < LEFT, taken < RIGHT, self.size, self.box_count)

    def tally(self, rows: Rows) -> None:
        store(rows, POINTS_ROW, _points(rows, self.size, self.box_count))


@inlined
def _act(rows: Rows, forward: Lanes, left: Lanes, size: int, box_count: int) -> None:
    """Go forward or turn left in the lanes of those masks, and turn right in the rest."""
    square, ahead, right = load(rows, SQUARE_ROW), load(rows, AHEAD_ROW), load(rows, RIGHT_ROW)
    front = square + ahead
    beyond = front + ahead
    beyond_left, beyond_right = beyond - right, beyond + right
    box_beyond = box_beyond_left = box_beyond_right = square & 0
    for row in range(BOX_ROWS, BOX_ROWS + box_count):
        box = load(rows, row)
        box_beyond = box_beyond | (box == beyond)
        box_beyond_left = box_beyond_left | (box == beyond_left)
        box_beyond_right = box_beyond_right | (box == beyond_right)
    wall_beyond = ~(_within((beyond & (STRIDE - 1)) - 1, size) & _within(beyond - STRIDE, size * STRIDE))

    upper_middle = load(rows, VIEW_ROWS + 1)
    pushes = forward & (upper_middle == BOX) & ~(box_beyond | wall_beyond)
    moves = pushes | (forward & (upper_middle == CLEAR))
    pushed = front & pushes
    for row in range(BOX_ROWS, BOX_ROWS + box_count):
        box = load(rows, row)
        store(rows, row, box + (ahead & (box == pushed)))
    store(rows, SQUARE_ROW, square + (ahead & moves))
    store(rows, AHEAD_ROW, select(forward, ahead, select(left, -right, right)))
    store(rows, RIGHT_ROW, select(forward, right, select(left, ahead, -ahead)))

    upper_left, upper_right = load(rows, VIEW_ROWS), load(rows, VIEW_ROWS + 2)
    middle_left, middle_right = load(rows, VIEW_ROWS + 3), load(rows, VIEW_ROWS + 4)
    lower_left, lower_middle = load(rows, VIEW_ROWS + 5), load(rows, VIEW_ROWS + 6)
    lower_right = load(rows, VIEW_ROWS + 7)
    # A wall beside the agent runs on beside it.
    new_left = (box_beyond_left & BOX) | ((wall_beyond | upper_left) & WALL)
    new_middle = ((box_beyond | pushes) & BOX) | (wall_beyond & WALL)
    new_right = (box_beyond_right & BOX) | ((wall_beyond | upper_right) & WALL)
    did = forward, moves, left
    # Each sensor's reading after a blocked move, a move, a left turn and a right turn.
    _see(rows, 0, did, upper_left, new_left, lower_left, upper_right)
    _see(rows, 1, did, upper_middle, new_middle, middle_left, middle_right)
    _see(rows, 2, did, upper_right, new_right, upper_left, lower_right)
    _see(rows, 3, did, middle_left, upper_left, lower_middle, upper_middle)
    _see(rows, 4, did, middle_right, upper_right, upper_middle, lower_middle)
    _see(rows, 5, did, lower_left, middle_left, lower_right, upper_left)
    _see(rows, 6, did, lower_middle, square & CLEAR, middle_right, middle_left)
    _see(rows, 7, did, lower_right, middle_right, upper_right, lower_left)


@inlined
def _see(
    rows: Rows,
    sensor: int,
    did: tuple[Lanes, ...],
    blocked: Lanes,
    moved: Lanes,
    on_left: Lanes,
    on_right: Lanes,
) -> None:
    forward, moves, left = did
    store(
        rows,
        VIEW_ROWS + sensor,
        select(forward, select(moves, moved, blocked), select(left, on_left, on_right)),
    )


@inlined
def _within(value: Lanes, limit: int) -> Lanes:
    return minimum(value, limit - 1) == value


@inlined
def _points(rows: Rows, size: int, box_count: int) -> Lanes:
    """A point for each wall that a box touches: one at an edge, and two in a corner."""
    total = load(rows, SQUARE_ROW) & 0
    for row in range(BOX_ROWS, BOX_ROWS + box_count):
        box = load(rows, row)
        across, down = box & (STRIDE - 1), box & -STRIDE
        total = total + (((across == 1) | (across == size)) & 1)
        total = total + (((down == STRIDE) | (down == size * STRIDE)) & 1)
    return total
