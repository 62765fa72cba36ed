"""Annealing a controller's rules on some starts, replaying only the starts that a change can affect.

A change comes from the game of an imperfect start, and must improve that game. Many changes then race side
by side, each in a few lanes, over more and more of the starts that use its rule.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.agents.controllers import STATE_ROW, Machine, Transitions
from engine.gp.instructions import FIRST_RESULT, Record, Records
from engine.gp.language import Integers
from engine.kernels.compiling import bare_helper, kernel
from engine.kernels.lanes import Rows, make_rows, store
from engine.kernels.random import Stream, below, fraction
from engine.playing.kernel import POINTS_ROW, take, tally, think
from engine.tartarus.rules import TartarusRules, board_rows
from engine.tartarus.world import Tartarus

WORLD = Tartarus()
SIZE, BOX_COUNT, STEPS = WORLD.board_size, WORLD.box_count, WORLD.step_count
BOARD_ROWS = board_rows(BOX_COUNT)
PERFECT = 10  # The most points that a game can give.
DOUBT = 1.5  # A change is dropped once it is this many standard deviations behind.
WIDTH = 64
CHANGES = 512  # Proposed at a time.
MOST_GAMES = 64 * CHANGES  # In one round of the race.
VIEW_COUNT, ACTION_COUNT = len(WORLD.views()), len(WORLD.actions)

CHANGE = np.dtype(
    [
        (name, np.int64)
        for name in ("number", "rule", "start", "promise", "offset", "tried", "gain", "squares")
    ]
    + [("needed", np.float64)],
    align=True,
)
GAME = np.dtype([(name, np.int32) for name in ("start", "number", "rule", "points")], align=True)


class Testbed(NamedTuple):
    """The starts, how the controller does on each, and room to play."""

    machine: Machine
    boards: NDArray[np.uint8]  # (starts, BOARD_ROWS)
    points: NDArray[np.uint8]  # (starts,)
    traces: Transitions  # (starts, STEPS): the numbers of the rules used.
    rows: Rows
    lanes: NDArray[np.uint8]  # The rows, as bytes.
    games: Records
    played: Integers  # One number: the games so far.


class Users(NamedTuple):
    """The starts that use rule r are among starts[first[r]:][:total[r]]. Former users do no harm there."""

    starts: NDArray[np.int32]
    first: Integers  # It has one entry more: where the free space begins.
    total: Integers
    room: Integers
    marks: Integers  # For each rule, the last visit that met it. It has one entry more: the present visit.


def anneal(
    rules: Transitions, boards: NDArray[np.uint8], games: int, temperature: float, stream: Stream
) -> None:
    """Change `rules` in place for about this many games. `temperature` is in points over all the boards."""
    starts, rows = len(boards), make_rows((FIRST_RESULT,), WIDTH)
    testbed = Testbed(
        Machine.of(rules, WORLD, STEPS, WIDTH),
        boards,
        np.zeros(starts, np.uint8),
        np.zeros((starts, STEPS), np.uint16),
        rows,
        rows.view(np.uint8).reshape(len(rows), -1),
        np.zeros(max(MOST_GAMES, starts), GAME),
        np.zeros(1, np.int64),
    )
    space = np.empty(3 * (starts * STEPS + 8 * rules.size), np.int32)
    users = Users(space, *np.zeros((4, rules.size + 1), np.int64))
    _anneal(testbed, users, np.zeros(CHANGES, CHANGE), games, temperature, stream)


@kernel
def _anneal(
    testbed: Testbed, users: Users, changes: Records, games: int, temperature: float, stream: Stream
) -> None:
    for start in range(len(testbed.boards)):
        _enter(testbed.games[start], start, len(testbed.machine.transitions), 0)
    for first in range(0, len(testbed.boards), WIDTH):
        last = min(first + WIDTH, len(testbed.boards))
        _play(testbed, first, last)
        for lane in range(last - first):
            _keep_game(testbed, first + lane, lane)
    _index(testbed, users)
    imperfect = np.empty(len(testbed.boards), np.int64)
    while testbed.played[0] < games:
        count = 0
        for start in range(len(testbed.boards)):
            imperfect[count] = start
            count += testbed.points[start] < PERFECT
        if not count:
            return
        for place in range(len(changes)):
            _propose(testbed, users, changes[place], imperfect[below(stream, count)], stream)
            changes[place].needed = temperature * np.log(1 - fraction(stream))
        _race(testbed, users, changes)


@bare_helper
def _enter(game: Record, start: int, number: int, rule: int) -> None:
    game.start, game.number, game.rule = start, number, rule


@bare_helper
def _play(testbed: Testbed, first: int, last: int) -> None:
    """Play testbed.games[first:last], each with its own change, and fill in their points."""
    rows, machine, games = testbed.rows, testbed.machine, testbed.games
    rules = TartarusRules(SIZE, BOX_COUNT)
    for batch in range(first, last, WIDTH):
        lanes = min(WIDTH, last - batch)
        for lane in range(WIDTH):
            game = games[batch + min(lane, lanes - 1)]
            machine.changed[lane], machine.changed_to[lane] = game.number, game.rule
            for each in range(len(BOARD_ROWS)):
                testbed.lanes[BOARD_ROWS[each], lane] = testbed.boards[np.uint64(game.start), each]
        store(rows, STATE_ROW, 0)
        for step in range(STEPS):
            take(rules, rows, think(machine, None, rows, testbed.lanes, step), 0, step)
        tally(rules, rows)
        for lane in range(lanes):
            games[batch + lane].points = testbed.lanes[POINTS_ROW, lane]
        testbed.played[0] += WIDTH


@bare_helper
def _keep_game(testbed: Testbed, place: int, lane: int) -> None:
    game = testbed.games[place]
    testbed.points[game.start] = game.points
    for step in range(STEPS):
        testbed.traces[game.start, step] = testbed.machine.used[step, lane]


@bare_helper
def _index(testbed: Testbed, users: Users) -> None:
    rules = len(testbed.machine.transitions)
    for number in range(rules):
        users.total[number], users.room[number] = 0, 8
    for start in range(len(testbed.traces)):
        for step in range(STEPS):
            users.room[testbed.traces[start, step]] += 1
    for number in range(rules):
        users.room[number] += users.room[number] // 2
        users.first[number + 1] = users.first[number] + users.room[number]
    for start in range(len(testbed.traces)):
        users.marks[-1] += 1
        for step in range(STEPS):
            _add_user(users, testbed.traces[start, step], start)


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
def _propose(testbed: Testbed, users: Users, change: Record, start: int, stream: Stream) -> None:
    rules = testbed.machine.transitions
    states = len(rules) // VIEW_COUNT
    number = int(testbed.traces[start, below(stream, STEPS)])
    other = int(testbed.traces[start, below(stream, STEPS)])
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
def _race(testbed: Testbed, users: Users, changes: Records) -> None:
    games = testbed.games
    for place in range(len(changes)):
        _enter(games[place], changes[place].start, changes[place].number, changes[place].rule)
    _play(testbed, 0, len(changes))
    racing = 0
    for place in range(len(changes)):
        changes[place].promise = games[place].points - int(testbed.points[games[place].start])
        if changes[place].promise > 0:
            changes[racing] = changes[place]
            racing += 1

    games_each, finished = 2, len(changes)  # Finishers are kept from the end of `changes` backwards.
    while racing:
        games_each, count = min(2 * games_each, MOST_GAMES // racing), 0
        for place in range(racing):
            change = changes[place]
            first, total = users.first[change.number], users.total[change.number]
            for each in range(change.tried, min(change.tried + games_each, total)):
                at = change.offset + each
                start = users.starts[first + (at if at < total else at - total)]
                _enter(games[count], start, change.number, change.rule)
                count += 1
        _play(testbed, 0, count)
        count = left = 0
        for place in range(racing):
            change, total = changes[place], users.total[changes[place].number]
            for _ in range(min(games_each, total - change.tried)):
                gain = games[count].points - int(testbed.points[games[count].start])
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
        _adopt(testbed, users, changes[place])


@bare_helper
def _adopt(testbed: Testbed, users: Users, change: Record) -> None:
    """Make the change, and bring the games of all its rule's users up to date."""
    games, first, count = testbed.games, users.first[change.number], 0
    for each in range(users.total[change.number]):
        start = users.starts[first + each]
        if testbed.points[start] <= PERFECT:
            testbed.points[start] += 128  # Marks it, because a start can be listed twice.
            _enter(games[count], start, change.number, change.rule)
            count += 1
    testbed.machine.transitions[change.number] = change.rule
    fits = True
    for batch in range(0, count, WIDTH):
        _play(testbed, batch, min(batch + WIDTH, count))
        for lane in range(min(WIDTH, count - batch)):
            start = games[batch + lane].start
            users.marks[-1] += 1
            for step in range(STEPS):
                users.marks[testbed.traces[start, step]] = users.marks[-1]
            for step in range(STEPS):
                fits &= _add_user(users, testbed.machine.used[step, lane], start)
            _keep_game(testbed, batch + lane, lane)
    if not fits:
        users.first[0] = 0
        _index(testbed, users)
