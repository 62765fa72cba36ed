"""Annealing a controller's rules on some starts, replaying only the starts that a change can affect.

A change comes from the game of an imperfect start, and must improve that game. Many changes then race side
by side, each in a few lanes, over more and more of the starts that use its rule.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.chance import Stream, below, fraction
from engine.compiled import bare_helper, kernel
from engine.gp.instructions import Record, Records
from engine.gp.lanes import Rows, load, make_rows, store
from engine.gp.language import Integers
from engine.tartarus.agents import ACTIONS, LEFT, RIGHT
from engine.tartarus.controllers import STATE_ROW, VIEWS, Machine, Rules, consult
from engine.tartarus.settings import WorldSettings
from engine.tartarus.world import OUTPUT_ROW, act, board_rows, points

SIZE, BOX_COUNT, STEPS = WorldSettings().board_size, WorldSettings().box_count, WorldSettings().step_count
BOARD_ROWS = board_rows(BOX_COUNT)
PERFECT = 10  # The most points that a game can give.
DOUBT = 1.5  # A change is dropped once it is this many standard deviations behind.
WIDTH = 64
CHANGES = 512  # Proposed at a time.
MOST_GAMES = 64 * CHANGES  # In one heat of the race.
VIEW_COUNT, ACTION_COUNT = len(VIEWS), len(ACTIONS)

CHANGE = np.dtype(
    [
        (name, np.int64)
        for name in ("number", "rule", "start", "promise", "offset", "tried", "gain", "squares")
    ]
    + [("needed", np.float64)],
    align=True,
)
GAME = np.dtype([(name, np.int32) for name in ("start", "number", "rule", "points")], align=True)


class Arena(NamedTuple):
    """The starts, how the controller does on each, and room to play."""

    machine: Machine
    boards: NDArray[np.uint8]  # (starts, BOARD_ROWS)
    points: NDArray[np.uint8]  # (starts,)
    traces: Rules  # (starts, STEPS): the numbers of the rules used.
    rows: Rows
    used: NDArray[np.uint32]  # (STEPS, WIDTH), for the lanes last played.
    games: Records
    played: Integers  # One number: the games so far.


class Users(NamedTuple):
    """The starts that use rule r are among starts[first[r]:][:total[r]]. Former users do no harm there."""

    starts: NDArray[np.int32]
    first: Integers  # It has one entry more: where the free space begins.
    total: Integers
    room: Integers
    marks: Integers  # For each rule, the last visit that met it. It has one entry more: the present visit.


def anneal(rules: Rules, boards: NDArray[np.uint8], games: int, temperature: float, stream: Stream) -> None:
    """Change `rules` in place for about this many games. `temperature` is in points over all the boards."""
    starts, rows = len(boards), make_rows((OUTPUT_ROW + 1,), WIDTH)
    arena = Arena(
        Machine.of(rules, rows),
        boards,
        np.zeros(starts, np.uint8),
        np.zeros((starts, STEPS), np.uint16),
        rows,
        np.zeros((STEPS, WIDTH), np.uint32),
        np.zeros(max(MOST_GAMES, starts), GAME),
        np.zeros(1, np.int64),
    )
    space = np.empty(3 * (starts * STEPS + 8 * rules.size), np.int32)
    users = Users(space, *np.zeros((4, rules.size + 1), np.int64))
    _anneal(arena, users, np.zeros(CHANGES, CHANGE), games, temperature, stream)


@kernel
def _anneal(
    arena: Arena, users: Users, changes: Records, games: int, temperature: float, stream: Stream
) -> None:
    for start in range(len(arena.boards)):
        _enter(arena.games[start], start, len(arena.machine.rules), 0)
    for first in range(0, len(arena.boards), WIDTH):
        last = min(first + WIDTH, len(arena.boards))
        _play(arena, first, last)
        for lane in range(last - first):
            _keep_game(arena, first + lane, lane)
    _index(arena, users)
    imperfect = np.empty(len(arena.boards), np.int64)
    while arena.played[0] < games:
        count = 0
        for start in range(len(arena.boards)):
            imperfect[count] = start
            count += arena.points[start] < PERFECT
        if not count:
            return
        for place in range(len(changes)):
            _propose(arena, users, changes[place], imperfect[below(stream, count)], stream)
            changes[place].needed = temperature * np.log(1 - fraction(stream))
        _race(arena, users, changes)


@bare_helper
def _enter(game: Record, start: int, number: int, rule: int) -> None:
    game.start, game.number, game.rule = start, number, rule


@bare_helper
def _play(arena: Arena, first: int, last: int) -> None:
    """Play arena.games[first:last], each with its own change, and fill in their points."""
    rows, machine, games = arena.rows, arena.machine, arena.games
    for batch in range(first, last, WIDTH):
        lanes = min(WIDTH, last - batch)
        for lane in range(WIDTH):
            game = games[batch + min(lane, lanes - 1)]
            machine.changed[lane], machine.changed_to[lane] = game.number, game.rule
            for each in range(len(BOARD_ROWS)):
                machine.lanes[BOARD_ROWS[each], lane] = arena.boards[np.uint64(game.start), each]
        store(rows, STATE_ROW, 0)
        for step in range(STEPS):
            consult(rows, machine, arena.used[step])
            action = load(rows, OUTPUT_ROW)
            act(rows, action < LEFT, action < RIGHT, SIZE, BOX_COUNT)
        store(rows, OUTPUT_ROW, points(rows, SIZE, BOX_COUNT))
        for lane in range(lanes):
            games[batch + lane].points = machine.lanes[OUTPUT_ROW, lane]
        arena.played[0] += WIDTH


@bare_helper
def _keep_game(arena: Arena, place: int, lane: int) -> None:
    game = arena.games[place]
    arena.points[game.start] = game.points
    for step in range(STEPS):
        arena.traces[game.start, step] = arena.used[step, lane]


@bare_helper
def _index(arena: Arena, users: Users) -> None:
    rules = len(arena.machine.rules)
    for number in range(rules):
        users.total[number], users.room[number] = 0, 8
    for start in range(len(arena.traces)):
        for step in range(STEPS):
            users.room[arena.traces[start, step]] += 1
    for number in range(rules):
        users.room[number] += users.room[number] // 2
        users.first[number + 1] = users.first[number] + users.room[number]
    for start in range(len(arena.traces)):
        users.marks[-1] += 1
        for step in range(STEPS):
            _add_user(users, arena.traces[start, step], start)


@bare_helper
def _add_user(users: Users, number: int, start: int) -> bool:
    """Unless this visit has met the rule already. False if there is no space left."""
    if users.marks[number] == users.marks[-1]:
        return True
    users.marks[number], count = users.marks[-1], users.total[number]
    if count == users.room[number]:
        free = users.first[-1]
        if free + 2 * count > len(users.starts):
            return False
        for each in range(count):
            users.starts[free + each] = users.starts[users.first[number] + each]
        users.first[number], users.room[number], users.first[-1] = free, 2 * count, free + 2 * count
    users.starts[users.first[number] + count], users.total[number] = start, count + 1
    return True


@bare_helper
def _propose(arena: Arena, users: Users, change: Record, start: int, stream: Stream) -> None:
    rules = arena.machine.rules
    states = len(rules) // VIEW_COUNT
    number = int(arena.traces[start, below(stream, STEPS)])
    other = int(arena.traces[start, below(stream, STEPS)])
    number = other if users.total[other] < users.total[number] else number  # A rare rule breaks less.
    state, action = rules[number] >> 8, rules[number] & 255
    way = below(stream, 10)
    if way < 3:
        rule = below(stream, states) << 8 | action
    elif way < 4:
        rule = state << 8 | (action + 1 + below(stream, 2)) % ACTION_COUNT
    elif way < 5:
        rule = below(stream, states) << 8 | below(stream, ACTION_COUNT)
    else:  # What another state does with this view.
        rule = rules[below(stream, states) * VIEW_COUNT + number % VIEW_COUNT]
    change.number, change.rule, change.start = number, rule, start
    change.offset = below(stream, users.total[number])
    change.tried = change.gain = change.squares = 0


@bare_helper
def _race(arena: Arena, users: Users, changes: Records) -> None:
    games = arena.games
    for place in range(len(changes)):
        _enter(games[place], changes[place].start, changes[place].number, changes[place].rule)
    _play(arena, 0, len(changes))
    racing = 0
    for place in range(len(changes)):
        changes[place].promise = games[place].points - int(arena.points[games[place].start])
        if changes[place].promise > 0:
            changes[racing] = changes[place]
            racing += 1

    heat, finished = 2, len(changes)  # Finishers are kept from the end of `changes` backwards.
    while racing:
        heat, count = min(2 * heat, MOST_GAMES // racing), 0
        for place in range(racing):
            change = changes[place]
            first, total = users.first[change.number], users.total[change.number]
            for each in range(change.tried, min(change.tried + heat, total)):
                at = change.offset + each
                start = users.starts[first + (at if at < total else at - total)]
                _enter(games[count], start, change.number, change.rule)
                count += 1
        _play(arena, 0, count)
        count = left = 0
        for place in range(racing):
            change, total = changes[place], users.total[changes[place].number]
            for _ in range(min(heat, total - change.tried)):
                gain = games[count].points - int(arena.points[games[count].start])
                change.tried, change.gain = change.tried + 1, change.gain + gain
                change.squares += gain * gain
                count += 1
            if change.tried < total:
                hope = change.gain + change.promise + DOUBT * np.sqrt(change.squares)
                if hope >= change.needed * change.tried / total:
                    changes[left] = change
                    left += 1
            elif change.gain >= change.needed and finished > racing:
                finished -= 1
                changes[finished] = change
        racing = left
    for place in range(finished, len(changes)):
        _adopt(arena, users, changes[place])


@bare_helper
def _adopt(arena: Arena, users: Users, change: Record) -> None:
    """Make the change, and bring the games of all its rule's users up to date."""
    games, first, count = arena.games, users.first[change.number], 0
    for each in range(users.total[change.number]):
        start = users.starts[first + each]
        if arena.points[start] <= PERFECT:
            arena.points[start] += 128  # Marks it, because a start can be listed twice.
            _enter(games[count], start, change.number, change.rule)
            count += 1
    arena.machine.rules[change.number] = change.rule
    fits = True
    for batch in range(0, count, WIDTH):
        _play(arena, batch, min(batch + WIDTH, count))
        for lane in range(min(WIDTH, count - batch)):
            start = games[batch + lane].start
            users.marks[-1] += 1
            for step in range(STEPS):
                users.marks[arena.traces[start, step]] = users.marks[-1]
            for step in range(STEPS):
                fits &= _add_user(users, arena.used[step, lane], start)
            _keep_game(arena, batch + lane, lane)
    if not fits:
        users.first[0] = 0
        _index(arena, users)
