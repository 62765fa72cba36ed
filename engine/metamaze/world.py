"""A metamaze as a World, walked by the agent itself with no teacher.

The rooms and where their doors lead stay the same. Each episode is a fresh instance: every linked door is
open with its own probability, and instances in which the goal cannot be reached are drawn again. The agent
sees its room's mark and which doors are linked, but not which are open. It tries a door at each step, and
stays where it is if that door is shut or leads nowhere. Reaching the goal scores 1 and ends the episode.

In the context regime it begins in a start room, which shows the one door that leads to the entry. The maze's
goal room is then the exit: that same door leads on to the goal, and any other ends the episode with 0.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.gp.instructions import KEY_ROWS, WORLD_ROWS
from engine.gp.language import FIRST_INPUT, Integers
from engine.gp.sets import lowest
from engine.kernels.compiling import bare_kernel, inlined
from engine.kernels.lanes import Lanes, Rows, load, minimum, select, store
from engine.kernels.random import Stream, below, fraction, make_stream
from engine.metamaze.discovery import Discovery, DiscoverySettings
from engine.metamaze.lessons import MazeWorld
from engine.metamaze.maze import ENTRY, MAX_DOORS, MIN_DOORS, MIN_ROOMS, Maze
from engine.metamaze.regimes import goal_step, room_steps, start_step
from engine.playing.kernel import POINTS_ROW
from engine.playing.lanes import RuledEpisodes, RuledStarts
from engine.playing.world import Bytes, Episodes, Flags, Renewable, Tile, make_keys
from engine.seeds import derive_seed
from engine.settings import setting

MAX_ROOMS = 50  # A program's values can then hold every mark, and the world's rows a bit for every link.
SEARCHED_DOORS = 100_000  # In all the candidates together, so that finding the maze takes under a second.
PLACE_ROW, PREVIOUS_ROW, FAILURES_ROW, ENDED_ROW, OPEN_ROWS = range(WORLD_ROWS, WORLD_ROWS + 5)
SPARE_STARTS = 4096  # Drawn at a time, for renewing episodes.


class Metamaze(MazeWorld):
    """Metamaze"""

    fact_labels = {
        "start": "The start room's door",
        "previous": "The room that it came from",
        "shut": "Failed tries in this room",
    }

    rooms: int = setting(10, "Rooms", "The size of the maze.", "paper", ge=MIN_ROOMS, le=MAX_ROOMS)
    doors: int = setting(3, "Doors", "Doors in each room.", "paper", ge=MIN_DOORS, le=MAX_DOORS)
    regime: Literal["plain", "context"] = setting(
        "plain", "Regime", "Plain: find the goal. Context: also remember the first door.", "paper"
    )
    maze_seed: int = setting(
        0, "Maze seed", "Chooses the maze, as the seed of a metamaze experiment does.", ge=0, lt=2**53
    )
    steps: int | None = setting(None, "Steps", "Blank is three for each room.", "ours", ge=1, le=2000)

    @property
    def step_count(self) -> int:
        return self.steps or 3 * self.rooms

    @property
    def score_range(self) -> tuple[int, int]:
        return 0, 1

    @property
    def step_work(self) -> int:
        return 8 * self.rooms * (1 + self.doors)

    @property
    def maze(self) -> Maze:
        """With the teacher's paths through some of its instances."""
        return _best_maze(self.rooms, self.doors, self.maze_seed)

    @property
    def backdrop(self) -> Mapping[str, Any]:
        links = [f"{link.room}:{link.door}" for link in self.maze.links]
        return {"drawing": "maze", "links": links, "last_room": self.rooms - 1}

    def as_text(self, scene: Mapping[str, NDArray[Any]]) -> str:
        """A line for each room, with where its doors lead. A shut door is in brackets."""
        maze, here = self.maze, int(scene["rooms"])
        leads = [["-"] * self.doors for _ in range(self.rooms)]
        for link, is_open in zip(maze.links, scene["open"], strict=True):
            leads[link.room][link.door] = str(link.to) if is_open else f"({link.to})"
        lines = {
            room: f"room {room:<3}" + "".join(f"{to:^5}" for to in own) for room, own in enumerate(leads)
        }
        lines[maze.goal] = f"room {maze.goal:<3} the goal"
        if self.regime == "context":
            lines = {-1: f"start    door {scene['start_doors']}", **lines, self.rooms: "the goal"}
            lines[maze.goal] = f"room {maze.goal:<3} the exit"
        return "\n".join(f"{'>' if room == here else ' '} {line}".rstrip() for room, line in lines.items())

    def as_tiles(self, scene: Mapping[str, NDArray[Any]]) -> Integers:
        """A column for the start, each room and the goal: whether the agent is there, above its doors."""
        tiles = np.full((1 + self.doors, self.rooms + 2), Tile.BLANK)
        tiles[0, int(scene["rooms"]) + 1] = Tile.AGENT
        tiles[1 + scene["start_doors"], 0] = Tile.FLOOR if self.regime == "context" else Tile.BLANK
        for link, is_open in zip(self.maze.links, scene["open"], strict=True):
            tiles[1 + link.door, 1 + link.room] = Tile.FLOOR if is_open else Tile.THING
        return np.kron(tiles, np.pad(np.ones((8, 8), np.int64), 1))

    def begin(self, count: int, seed: int) -> Episodes:
        return self.sample(count, seed).begin()

    def sample(self, count: int, seed: int, draw_seed: int = 0) -> Instances:
        is_open, doors = np.zeros((count, len(self.maze.links)), bool), np.zeros(count, np.uint8)
        _draw(make_stream(seed), _plan(self), self.doors, is_open, doors)
        return Instances(self, is_open, doors, make_keys(count, seed, draw_seed))


@lru_cache(maxsize=64)
def _best_maze(rooms: int, doors: int, seed: int) -> Maze:
    candidates = min(DiscoverySettings().candidates, SEARCHED_DOORS // (rooms * doors))
    discovery = Discovery(DiscoverySettings(), rooms, doors, derive_seed(seed, "mazes", doors, rooms))
    best = max(map(discovery.candidate, range(candidates)), key=lambda lesson: lesson.score)
    if not best.walks:
        raise InputError(f"No maze of this size and seed {seed} can be solved; try another maze_seed.")
    return best.maze()


class _Plan(NamedTuple):
    """Places are the maze's rooms, then the goal and a dead end past the exit, then a start for each door."""

    goal: int
    firsts: Integers  # Of each room's links, which are in the order of their rooms.
    beyond: Integers  # For each link.
    chances: NDArray[np.float64]
    rules: MazeRules


@lru_cache(maxsize=64)
def _plan(world: Metamaze) -> _Plan:
    maze, doors = world.maze, range(world.doors)
    links = np.array([(link.room, link.door, link.to) for link in maze.links])
    steps, goal = room_steps(maze, world.regime), maze.goal
    ways = [(*link, bit) for bit, link in enumerate(links.tolist()) if link[0] != maze.goal]
    if world.regime == "context":
        steps += [goal_step(world.doors), steps[maze.goal], *(start_step(world.doors, d) for d in doors)]
        goal, bit = world.rooms, len(links)
        for door in doors:  # Each has a bit that is set if it is the start's door, and one set if not.
            ways += [
                (goal + 2 + door, door, ENTRY, bit + door),
                (maze.goal, door, goal, bit + door),
                (maze.goal, door, goal + 1, bit + world.doors + door),
            ]
    views = np.array([(step.mark, *step.doors) for step in steps], np.uint8)
    chances = np.array([link.probability for link in maze.links])
    firsts = links[:, 0].searchsorted(range(world.rooms + 1))
    return _Plan(
        maze.goal,
        firsts,
        links[:, 2].copy(),
        chances,
        MazeRules(np.array(ways), views, goal, world.rooms + 1),
    )


@bare_kernel
def _draw(stream: Stream, plan: _Plan, door_count: int, is_open: Flags, doors: Bytes) -> None:
    """Only the doors of rooms that can be reached decide whether an instance is kept, so the rest wait."""
    for index in range(len(is_open)):
        doors[index], reached = below(stream, door_count), 0
        while not reached >> plan.goal & 1:
            reached, drawn = 1 << ENTRY, 0
            while reached != drawn:
                room = lowest(reached & ~drawn)
                reached, drawn = reached | _draw_room(stream, plan, room, is_open[index]), drawn | 1 << room
        for room in range(len(plan.firsts) - 1):
            if not reached >> room & 1:
                _draw_room(stream, plan, room, is_open[index])


@inlined
def _draw_room(stream: Stream, plan: _Plan, room: int, is_open: Flags) -> int:
    """The set of rooms that its open doors lead to."""
    beyond = 0
    for link in range(plan.firsts[room], plan.firsts[room + 1]):
        is_open[link] = opens = fraction(stream) < plan.chances[link]
        beyond |= opens << plan.beyond[link]
    return beyond


class MazeRules(NamedTuple):
    ways: Integers  # Each a place, a door, the place beyond, and the bit that says whether it is open.
    views: Bytes  # (places, senses)
    goal: int
    dead_end: int

    def take(self, rows: Rows, action: Lanes, batch: int, step: int) -> None:
        place = beyond = load(rows, PLACE_ROW)
        for way in range(len(self.ways)):
            bit = self.ways[way, 3]
            is_open = (load(rows, OPEN_ROWS + (bit >> 3)) & (1 << (bit & 7))) != 0
            is_tried = (place == self.ways[way, 0]) & (action == self.ways[way, 1])
            beyond = select(is_tried & is_open, self.ways[way, 2], beyond)
        store(rows, PLACE_ROW, beyond)
        stays, failures = beyond == place, load(rows, FAILURES_ROW)
        store(rows, PREVIOUS_ROW, select(stays, load(rows, PREVIOUS_ROW), place + 1))
        store(rows, FAILURES_ROW, minimum(failures + 1, self.views.shape[1] - 1) & stays)
        for sense in range(self.views.shape[1]):
            seen = beyond & 0
            for each in range(len(self.views)):
                seen = seen | ((beyond == each) & self.views[each, sense])
            store(rows, FIRST_INPUT + sense, seen)

    def tally(self, rows: Rows) -> None:
        place = load(rows, PLACE_ROW)
        store(rows, POINTS_ROW, (place == self.goal) & 1)
        store(rows, ENDED_ROW, ((place == self.goal) | (place == self.dead_end)) & 1)


class Instances(RuledStarts):
    """`is_open` is (episodes, the maze's links), and `doors` has the door of each one's start room."""

    world: Metamaze
    rules: MazeRules
    ends_in_loops = True

    def __init__(self, world: Metamaze, is_open: Flags, doors: Bytes, keys: Bytes) -> None:
        self.world, self.is_open, self.doors, rules = world, is_open, doors, _plan(world).rules
        places = world.rooms + 2 + doors if world.regime == "context" else np.full_like(doors, ENTRY)
        is_shown = doors[:, None] == np.arange(world.doors)
        bits = np.packbits(np.hstack([is_open, is_shown, ~is_shown]), axis=1, bitorder="little")
        rows = np.r_[FIRST_INPUT : FIRST_INPUT + 1 + world.doors, KEY_ROWS : OPEN_ROWS + bits.shape[1]]
        blank = np.zeros((OPEN_ROWS - PREVIOUS_ROW, len(doors)), np.uint8)
        super().__init__(rules, rows, np.vstack([rules.views[places].T, keys, places, blank, bits.T]))

    def begin(self) -> Walks:
        return Walks(self)

    def between(self, first: int, end: int) -> Self:
        return type(self)(self.world, self.is_open[first:end], self.doors[first:end], self.keys[:, first:end])


class Walks(RuledEpisodes, Renewable):
    starts: Instances

    def __init__(self, instances: Instances) -> None:
        super().__init__(instances)
        self._spare = self.values[:, :0]

    def has_ended(self) -> Flags:
        return self.read(ENDED_ROW)[:, 0].view(bool)

    def renew(self, places: Integers, chance: np.random.Generator) -> None:
        if self._spare.shape[1] < len(places):
            count = max(len(places), min(SPARE_STARTS, 16 * self.starts.count))
            self._spare = Walks(self.starts.world.sample(count, int(chance.integers(2**48)))).values
        self.values[:, places], self._spare = self._spare[:, : len(places)], self._spare[:, len(places) :]

    def scene(self) -> Mapping[str, NDArray[Any]]:
        """The start room is -1, and the goal past the exit is one more than the maze's last room."""
        world, links = self.starts.world, self.starts.is_open.shape[1]
        rooms = np.array([*range(world.rooms + 1), world.maze.goal, *[-1] * world.doors], np.int8)
        packed = self.read(OPEN_ROWS, int(self.starts.rows[-1]) + 1 - OPEN_ROWS)
        bits = np.unpackbits(packed, axis=1, bitorder="little").view(bool)
        return {
            "rooms": rooms[self.read(PLACE_ROW)[:, 0]],
            "open": bits[:, :links],
            "start_doors": bits[:, links:].argmax(axis=1),
        }

    def facts(self) -> Mapping[str, NDArray[Any]]:
        """Rooms and doors count from 1 here, and 0 is none."""
        world, (previous, failures) = self.starts.world, self.read(PREVIOUS_ROW, 2).T
        return {
            "start": (self.scene()["start_doors"] + 1) * (world.regime == "context"),
            "previous": previous * (previous <= world.rooms),
            "shut": failures,
        }
