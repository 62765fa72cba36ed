"""Reading the maze files of Portegys' study. They hold the teacher's paths, and no probabilities."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import ValidationError

from engine.errors import InputError
from engine.metamaze.maze import MAX_PATH_ROOMS, MAX_PATHS, Maze, MazeError
from engine.metamaze.regimes import plain_mark


class _Form(NamedTuple):
    """A kind of line. The pattern sees lower case, with single spaces and none around punctuation."""

    name: str
    pattern: str


_N, _SEED = r"(\d{1,9})", r"(-?\d{1,18})"
SEPARATOR = _Form("a row of equals signs", "=+")
SIZES = _Form("'numRooms=R, numDoors=D, numGoals=1'", f"numrooms={_N},numdoors={_N},numgoals=1")
ATTEMPTS = _Form("'contextSizes: ...'", "contextsizes:.*")
DELAY = _Form("'effectDelayScale=...'", "effectdelayscale=.*")
MAZE_SEED = _Form("'metaSeed=...'", f"metaseed={_SEED}")
INSTANCES = _Form("'instance seeds/frequencies: ...'", r"instance seeds/frequencies:(.*)")
SCORE = _Form("'score=...'", "score=.*")
HEADING = _Form("'goal paths:'", "goal paths:")
PATH = _Form("'instanceSeed=...'", f"instanceseed={_SEED}")
ROOM = _Form("'Room id=...'", f"room id={_N} mark={_N} doors:([01 ]+) goals:([01]) instanceseed=.* contexts:")
DOOR = _Form("'Door=...'", f"door={_N}")


class _Lines:
    """A file's lines, without the blank ones. `number` is that of the line last taken."""

    def __init__(self, text: str) -> None:
        lines = ((number, " ".join(line.split())) for number, line in enumerate(text.splitlines(), 1))
        self._rest = (line for line in lines if line[1])
        self._next = next(self._rest, None)
        self.number = 1

    def __bool__(self) -> bool:
        return self._next is not None

    def peek(self, form: _Form) -> re.Match[str] | None:
        return self._next and re.fullmatch(form.pattern, re.sub(" ?([=:,]) ?", r"\1", self._next[1].lower()))

    def take(self, form: _Form) -> tuple[str, ...]:
        if self._next is None:
            raise self.error(f"the file ends here, where {form.name} should follow")
        match, (self.number, line) = self.peek(form), self._next
        if not match:
            raise self.error(
                f"expected {form.name}, as in the maze files of Portegys' study, but found {line[:40]!r}"
            )
        self._next = next(self._rest, None)
        return match.groups()

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.number)


class _Visit(NamedTuple):
    room: int
    mark: int
    bits: tuple[str, ...]
    goal: bool
    door: int
    line: int
    door_line: int


def read_original(text: str) -> Iterator[Maze]:
    lines = _Lines(text)
    while lines:
        lines.take(SEPARATOR)
        if lines:  # A separator may also close the file.
            yield _read_maze(lines)


def _read_maze(lines: _Lines) -> Maze:
    rooms, doors = map(int, lines.take(SIZES))
    first_line = lines.number
    lines.take(ATTEMPTS)
    lines.take(DELAY)
    seed = int(*lines.take(MAZE_SEED))
    listed = lines.take(INSTANCES)[0].count("(")
    if not 1 <= listed <= MAX_PATHS:
        raise lines.error(f"a maze needs 1 to {MAX_PATHS} instances, and this lists {listed}")
    lines.take(SCORE)
    lines.take(HEADING)
    seeds, walks = [], []
    for _ in range(listed):
        seeds.append(int(*lines.take(PATH)))
        walks.append(_read_walk(lines, rooms, doors))
    goal = walks[0][-1].room
    links = _links(walks, goal)
    paths = [
        {"seed": seed, "rooms": [visit.room for visit in walk], "doors": [visit.door for visit in walk[:-1]]}
        for seed, walk in zip(seeds, walks, strict=True)
    ]
    try:
        return Maze.model_validate(
            {"rooms": rooms, "doors": doors, "goal": goal, "seed": seed, "links": links, "paths": paths}
        )
    except ValidationError as invalid:
        first = invalid.errors()[0]
        fault = first.get("ctx", {}).get("error")
        if isinstance(fault, MazeError) and fault.path is not None:
            raise InputError(fault.cause, walks[fault.path][fault.step].door_line) from None
        raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", first_line) from None


def _read_walk(lines: _Lines, rooms: int, doors: int) -> list[_Visit]:
    """A path's last door equals the door count, which means "arrived"."""
    walk: list[_Visit] = []
    while not walk or walk[-1].door != doors:
        room, mark, bits, goal = lines.take(ROOM)
        line = lines.number
        if int(room) >= rooms:
            raise lines.error(f"room {room} is not among this maze's {rooms} rooms")
        if len(bits.split()) != doors or max(map(len, bits.split()), default=0) != 1:
            raise lines.error(f"expected a 0 or 1 for each of {doors} doors")
        if len(walk) == MAX_PATH_ROOMS:
            raise lines.error(f"a path may have at most {MAX_PATH_ROOMS} rooms")
        door = int(*lines.take(DOOR))
        walk.append(_Visit(int(room), int(mark), tuple(bits.split()), goal == "1", door, line, lines.number))
    if not walk[-1].goal:
        raise lines.error("the path ends in a room that is not the goal")
    return walk


def _links(walks: list[list[_Visit]], goal: int) -> list[dict[str, int | None]]:
    """The linked doors of the rooms that were seen, and where those that opened first led."""
    seen: dict[int, _Visit] = {}
    leads_to: dict[tuple[int, int], int] = {}
    for walk in walks:
        for visit, after in zip(walk, [*walk[1:], walk[-1]], strict=True):
            room, first = visit.room, seen.setdefault(visit.room, visit)
            if visit.goal != (room == goal):
                raise InputError(
                    f"the first path makes room {goal} the one goal; this line differs", visit.line
                )
            if visit.mark != plain_mark(room, goal):
                raise InputError(f"room {room} should have mark {plain_mark(room, goal)}", visit.line)
            if visit.bits != first.bits:
                raise InputError(f"room {room} has other doors on line {first.line}", visit.line)
            if after.room != room:
                leads_to.setdefault((room, visit.door), after.room)
    return [
        {"room": room, "door": door, "to": leads_to.get((room, door))}
        for room in sorted(seen)
        for door, bit in enumerate(seen[room].bits)
        if bit == "1"
    ]
