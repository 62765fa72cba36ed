"""A metamaze with the teacher's paths through it, and the rules that every such maze obeys."""

from collections.abc import Iterator
from statistics import fmean
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from engine.settings import Settings

ENTRY = 0
MIN_ROOMS, MAX_ROOMS = 2, 100
MIN_DOORS, MAX_DOORS = 1, 12
MAX_PATHS = 50
MAX_PATH_ROOMS = 250

Index = Annotated[int, Field(ge=0)]
Seed = Annotated[int, Field(ge=-(2**63), lt=2**63)]


class MazeError(ValueError):
    """A broken rule, and the path and step that break it, counted from 0."""

    def __init__(self, cause: str, path: int | None = None, step: int = 0) -> None:
        super().__init__(cause if path is None else f"path {path}, step {step}: {cause}")
        self.cause, self.path, self.step = cause, path, step


class Link(Settings):
    """A door that leads somewhere. A maze known only by its paths lacks probabilities, and some `to`."""

    room: Index
    door: Index
    to: Index | None = None
    probability: float | None = Field(None, ge=0, le=1)


class Move(NamedTuple):
    """One try of a door. If the door is shut, `to` is the same room."""

    room: int
    door: int
    to: int


class Path(Settings):
    """The teacher's way through one instance: it tries `doors[i]` in `rooms[i]`, and ends in the goal."""

    seed: Seed = 0
    rooms: tuple[Index, ...] = Field(min_length=2, max_length=MAX_PATH_ROOMS)
    doors: tuple[Index, ...] = Field(max_length=MAX_PATH_ROOMS)
    # Whether each of the maze's links is open in this instance, where that is known.
    open: tuple[bool, ...] | None = Field(None, max_length=MAX_ROOMS * MAX_DOORS)

    def moves(self) -> Iterator[Move]:
        return map(Move, self.rooms, self.doors, self.rooms[1:], strict=False)


class Layout(Settings):
    """A maze without its paths. Rooms count from 0, the entry."""

    # Among an experiment's mazes of this size. Its trainings' seeds depend on it, so it goes with the maze.
    number: int | None = Field(None, ge=0, lt=10**6, exclude_if=lambda number: number is None)
    rooms: int = Field(ge=MIN_ROOMS, le=MAX_ROOMS)
    doors: int = Field(ge=MIN_DOORS, le=MAX_DOORS)
    goal: int = Field(gt=ENTRY)
    seed: Seed = 0
    links: tuple[Link, ...] = Field(max_length=MAX_ROOMS * MAX_DOORS)

    @property
    def has_probabilities(self) -> bool:
        return all(link.probability is not None for link in self.links)

    def door_bits(self) -> list[tuple[int, ...]]:
        """For each room, 1 for a door that is linked, open or not."""
        bits = [[0] * self.doors for _ in range(self.rooms)]
        for link in self.links:
            bits[link.room][link.door] = 1
        return [tuple(room) for room in bits]

    @model_validator(mode="after")
    def _obeys_the_rules(self) -> Self:
        if self.goal >= self.rooms:
            raise MazeError(f"the goal is room {self.goal}, but the rooms end at {self.rooms - 1}")
        self._check_paths(self._link_places())
        return self

    def _check_paths(self, places: dict[tuple[int, int], int]) -> None:
        """It has none."""

    def _link_places(self) -> dict[tuple[int, int], int]:
        places: dict[tuple[int, int], int] = {}
        for place, link in enumerate(self.links):
            name = f"door {link.door} of room {link.room}"
            if max(link.room, link.to or 0) >= self.rooms or link.door >= self.doors:
                raise MazeError(f"{name} does not fit {self.rooms} rooms with {self.doors} doors")
            if link.to == link.room:
                raise MazeError(f"{name} leads to its own room")
            if places.setdefault((link.room, link.door), place) != place:
                raise MazeError(f"{name} is linked twice")
        return places


class Maze(Layout):
    """One policy follows all the paths: equal histories get equal doors."""

    paths: tuple[Path, ...] = Field(min_length=1, max_length=MAX_PATHS)

    @property
    def mean_length(self) -> float:
        """In rooms, which is moves plus one, as in the paper's Table 2."""
        return fmean(len(path.rooms) for path in self.paths)

    def _check_paths(self, places: dict[tuple[int, int], int]) -> None:
        for number in range(len(self.paths)):
            self._check_path(number, places)
        self._check_one_policy()

    def _check_path(self, number: int, places: dict[tuple[int, int], int]) -> None:
        path = self.paths[number]
        if len(path.doors) != len(path.rooms) - 1:
            raise MazeError("a path needs one door fewer than rooms", number)
        if path.rooms[0] != ENTRY:
            raise MazeError(f"the path does not start in room {ENTRY}", number)
        if path.rooms[-1] != self.goal:
            raise MazeError(f"the path does not end in the goal, room {self.goal}", number, len(path.doors))
        if path.open is not None and len(path.open) != len(self.links):
            raise MazeError("`open` needs one value for each link", number)
        is_open = dict(enumerate(path.open or ()))
        for step, (room, door, to) in enumerate(path.moves()):
            name = f"door {door} of room {room}"
            if room == self.goal:
                raise MazeError("the path goes on after the goal", number, step)
            if (place := places.get((room, door))) is None:
                raise MazeError(f"{name} is not linked", number, step)
            if to not in (room, expected := self.links[place].to):
                where = "no known room" if expected is None else f"room {expected}"
                raise MazeError(f"{name} leads to room {to} here, but elsewhere to {where}", number, step)
            if is_open.setdefault(place, to != room) != (to != room):
                raise MazeError(f"{name} is both open and shut in one instance", number, step)

    def _check_one_policy(self) -> None:
        taken: dict[tuple[int, ...], int] = {}
        for number, path in enumerate(self.paths):
            for step, door in enumerate(path.doors):
                if (other := taken.setdefault(path.rooms[: step + 1], door)) != door:
                    cause = f"after the same rooms, this path takes door {door} and an earlier one {other}"
                    raise MazeError(cause, number, step)
