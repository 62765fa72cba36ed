"""Agents at play on many boards at once. Scores and traces all come from the one kernel here."""

from copy import copy
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import bare_kernel, inlined
from engine.errors import InputError
from engine.gp.drafting import NO_CELL
from engine.gp.evaluator import forget, noise, prepare, renew_noise, run
from engine.gp.instructions import CELL_ROWS, FIRST_RESULT, INSTRUCTION, LISTING, READ_NOTES, Records
from engine.gp.lanes import PIECE, Rows, any_lane, load, make_rows, store
from engine.gp.language import Integers
from engine.gp.sets import is_single, up_to
from engine.gp.translation import Translation, Translator
from engine.tartarus.agents import ACTIONS, INTERFACE, SENSORS, WALL, actions_by_output, first_outputs
from engine.tartarus.controllers import NO_RULE, STATE_ROW, VIEWS, Controller, Machine, consult
from engine.tartarus.loops import CHECK_EVERY, is_as_before
from engine.tartarus.settings import MAX_BOXES, WorldSettings
from engine.tartarus.starts import BOXES, HEADING, HEADINGS, Starts
from engine.tartarus.world import OUTPUT_ROW, SPARE_ROW, VIEW_ROWS, act, board_rows, lay_out, points

NARROW, WIDE = max(48, PIECE), 4 * PIECE  # Lanes. Results are the same with any number.
BLOCK = 256  # Boards: whole batches on every processor.
NOISE_SEED = 0  # For true scores, and for replays that should agree with them.
DAMAGE_USE = 2**30  # The number of the noise that damage draws; no use of Random has it.
NO_MACHINE = Controller(np.zeros((0, len(VIEWS)), np.uint16))
FAULTLESS = -1


class Damage(NamedTuple):
    """A cell or sensor that reads as zero, or as new noise at each step. Such a cell ignores writes."""

    part: Literal["cell", "sensor"]
    number: int
    kind: Literal["noise", "zero"] = "noise"


class Game(NamedTuple):
    """What the kernel needs to know."""

    size: int
    box_count: int
    steps: int
    memory_size: int
    first_left: int  # The least output that turns left.
    first_right: int
    first_state: int
    damaged_row: int  # Zero for none.
    damage_limit: int  # The damaged row takes values below this.


class Played(NamedTuple):
    points: NDArray[np.uint8]  # (programs, starts)
    log: NDArray[np.uint8]  # (starts, steps + 1, logged rows): after the program has run, before the move.


def make_translator(memory_size: int, damage: Damage | None = None, traced: bool = False) -> Translator:
    _check_damage(damage, memory_size)
    cell = damage.number if damage and damage.part == "cell" else NO_CELL
    return Translator(INTERFACE, memory_size, actions_by_output(memory_size).tolist(), traced, cell)


class Boards:
    """Starts, laid out in lanes for any number of programs to play."""

    def __init__(self, world: WorldSettings, starts: Starts, seed: int = NOISE_SEED, width: int = 0) -> None:
        starts = np.require(starts, np.uint8, ["C", "W"])
        _check(starts, world)
        self.world, self.count, self.box_count = world, len(starts), starts.shape[1] - BOXES
        self.starts = starts
        self.width = width or (NARROW if self.count <= NARROW else WIDE)
        self._rows = board_rows(self.box_count)
        self._batches = -(-self.count // self.width)
        # Spare lanes repeat earlier boards, so that they take no branch of their own.
        boards = np.resize(
            lay_out(starts, world.board_size, seed), (self._batches, self.width, len(self._rows))
        )
        self._lanes = make_rows((self._batches * len(self._rows),), self.width)
        self._lanes["lanes"] = boards.transpose(0, 2, 1).reshape(-1, self.width)

    def split(self, pieces: int) -> list["Boards"]:
        """Into about this many pieces, each of whole blocks."""
        length, split = BLOCK * -(-self.count // (BLOCK * pieces)), []
        for first in range(0, self.count, length):
            piece = copy(self)
            piece.starts = self.starts[first : first + length]
            piece.count, piece._batches = len(piece.starts), -(-len(piece.starts) // self.width)
            piece._lanes = self._lanes[first // self.width * len(self._rows) :][
                : piece._batches * len(self._rows)
            ]
            split.append(piece)
        return split

    def play(
        self,
        translation: Translation,
        memory_size: int,
        damage: Damage | None = None,
        logged: Integers | None = None,
        controller: Controller = NO_MACHINE,
    ) -> Played:
        """Play each program on each board. For one program, the rows in `logged` can be kept at each step."""
        code, listings = translation
        logged = np.zeros(0, np.int64) if logged is None else logged
        steps = self.world.step_count
        first_left, first_right = first_outputs(memory_size)
        agent = memory_size, first_left, first_right, controller.start
        damaged = _damaged_row(damage, controller.size or memory_size)
        game = Game(self.world.board_size, self.box_count, steps, *agent, *damaged)
        rows = make_rows((int(listings["rows"].max()),), self.width)
        earlier = make_rows((SPARE_ROW,), self.width)
        scores = make_rows((len(listings) * self._batches,), self.width)
        log = make_rows((self._batches * (steps + 1) * len(logged),), self.width)
        blinded = damage.number if controller.size and damage and damage.part == "sensor" else None
        machine, used = Machine.of(controller.rules, rows, blinded), np.zeros(rows.itemsize, np.uint32)
        space = self._lanes, self._rows, rows, earlier, scores, logged, log
        if (fault := _play(code, listings, machine, used, game, *space)) != FAULTLESS:
            state, view = divmod(fault, len(VIEWS))
            raise InputError(f"State {state} has no rule for the view {''.join(map(str, VIEWS[view]))}.")
        lanes = self._batches * self.width
        by_start = (
            log["lanes"].reshape(self._batches, steps + 1, len(logged), self.width).transpose(0, 3, 1, 2)
        )
        return Played(
            scores["lanes"].reshape(len(listings), lanes)[listings["original"], : self.count],
            by_start.reshape(lanes, steps + 1, len(logged))[: self.count],
        )

    def play_controller(
        self, controller: Controller, damage: Damage | None = None, logged: Integers | None = None
    ) -> Played:
        """To the kernel it is a program with no code and one cell, whose outputs are the actions."""
        _check_damage(damage, 1)
        listings = np.zeros(1, LISTING)
        listings[["output", "outputs", "remembered", "rows"]] = OUTPUT_ROW, 0b111, 0b1, FIRST_RESULT
        return self.play(
            Translation(np.zeros(0, INSTRUCTION), listings), len(ACTIONS), damage, logged, controller
        )


def _check_damage(damage: Damage | None, cells: int) -> None:
    counts = {"cell": cells, "sensor": len(SENSORS)}
    if damage and not 0 <= damage.number < counts[damage.part]:
        raise InputError(f"The {damage.part}s are numbered from 0 to {counts[damage.part] - 1}.")


def _check(starts: Starts, world: WorldSettings) -> None:
    """Refuse what would take the kernels out of bounds."""
    if starts.ndim != 2 or not BOXES <= starts.shape[1] <= BOXES + MAX_BOXES:
        raise ValueError("Starts must be rows of a square, a heading and the squares of the boxes.")
    if starts.max(initial=0) >= world.board_size**2 or starts[:, HEADING].max(initial=0) >= len(HEADINGS):
        raise ValueError("A start has a square or a heading that is not on this board.")


def _damaged_row(damage: Damage | None, memory_size: int) -> tuple[int, int]:
    if damage is None:
        return 0, 0
    first, limit = (CELL_ROWS, memory_size) if damage.part == "cell" else (VIEW_ROWS, WALL + 1)
    return first + damage.number, limit if damage.kind == "noise" else 1


@bare_kernel
def _play(
    code: Records,
    listings: Records,
    machine: Machine,
    used: NDArray[np.uint32],
    game: Game,
    boards: Rows,
    board_rows: Integers,
    rows: Rows,
    earlier: Rows,
    scores: Rows,
    logged: Integers,
    log: Rows,
) -> int:
    """Returns the number of a rule that a controller lacked, or FAULTLESS."""
    prepare(rows, game.memory_size)
    batches = len(boards) // len(board_rows)
    for index in range(len(listings)):
        listing = listings[index]
        if listing.original != index:
            continue
        for batch in range(batches):
            for each in range(len(board_rows)):
                store(rows, board_rows[each], load(boards, batch * len(board_rows) + each))
            forget(rows, listing.remembered)
            store(rows, STATE_ROW, game.first_state)
            first_entry = batch * (game.steps + 1)
            can_move = listing.outputs & up_to(game.first_left - 1)
            looping = load(rows, 0)
            for step in range(game.steps if can_move or len(logged) else 0):
                if listing.draws or game.damaged_row:
                    renew_noise(rows, step)
                elif step and not step % CHECK_EVERY and not len(logged):
                    # Brent's method: compare with the state at the last power of two.
                    same = is_as_before(rows, earlier, game.box_count, listing.remembered, is_single(step))
                    if step > CHECK_EVERY:
                        looping = looping | same
                        if not any_lane(~looping):
                            break
                if game.damaged_row:
                    store(rows, SPARE_ROW, load(rows, game.damaged_row))
                    store(rows, game.damaged_row, noise(rows, step, DAMAGE_USE, game.damage_limit))
                if len(machine.rules):
                    consult(rows, machine, used)
                    if any_lane(load(rows, OUTPUT_ROW) == NO_RULE):
                        return _missing_rule(machine, used)
                else:
                    run(code, listing.start, listing.end, rows, game.memory_size, step)
                output = load(rows, listing.output)
                if len(logged):
                    store(rows, OUTPUT_ROW, output)
                    _log(rows, logged, log, first_entry + step)
                if game.damaged_row:
                    store(rows, game.damaged_row, load(rows, SPARE_ROW))
                act(rows, output < game.first_left, output < game.first_right, game.size, game.box_count)
            _log(rows, logged, log, first_entry + game.steps)
            store(scores, index * batches + batch, points(rows, game.size, game.box_count))
    return FAULTLESS


@inlined
def _missing_rule(machine: Machine, used: NDArray[np.uint32]) -> int:
    lane = 0
    while machine.lanes[OUTPUT_ROW, lane] != NO_RULE:
        lane += 1
    return int(used[lane])


@inlined
def _log(rows: Rows, logged: Integers, log: Rows, entry: int) -> None:
    for each in range(len(logged)):
        store(log, entry * len(logged) + each, load(rows, logged[each]))
        if logged[each] >= READ_NOTES:
            store(rows, logged[each], 0)
