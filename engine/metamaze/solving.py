"""A maze that is given by its links alone: the teacher finds its paths."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator

from engine.metamaze.generator import Instance, Metamaze, Passage
from engine.metamaze.maze import ENTRY, Layout, Maze, MazeError
from engine.metamaze.teacher import Lesson, teach
from engine.seeds import derive_seed
from engine.words import listing

Flags = NDArray[np.bool_]
INSTANCES = 10  # As in the study.
MOST_DRAWS = 200


def reached_rooms(layout: Layout, is_open: Flags) -> Flags:
    """(instances, rooms), from (instances, links). The goal ends a walk, so its doors lead nowhere."""
    ways = [  # Each integer here has a bit for each instance.
        (link.room, link.to, int.from_bytes(opens.tobytes()))
        for link, opens in zip(layout.links, np.packbits(is_open.T, axis=1), strict=True)
        if link.room != layout.goal and link.to is not None
    ]
    size, reached, before = -(-len(is_open) // 8), [0] * layout.rooms, list[int]()
    reached[ENTRY] = 256**size - 1
    while reached != before:
        before = reached.copy()
        for room, to, opens in ways:
            reached[to] |= reached[room] & opens
    packed = np.frombuffer(b"".join(each.to_bytes(size) for each in reached), np.uint8)
    return np.unpackbits(packed.reshape(layout.rooms, size), axis=1, count=len(is_open)).view(bool).T


def solvable_draws(layout: Layout, count: int, random: np.random.Generator) -> Flags:
    """Of `count` instances drawn by the links' chances, those in which the goal can be reached."""
    chances = [link.probability or 0 for link in layout.links]
    is_open = random.random((count, len(chances))) < chances
    return np.compress(reached_rooms(layout, is_open)[:, layout.goal], is_open, axis=0)


def solve(layout: Layout) -> Maze:
    """A link with no probability is always open. The maze's seed chooses the instances that are taught."""
    passages = []
    for link in layout.links:
        if link.to is None:
            raise MazeError(f"door {link.door} of room {link.room} needs a `to`, since the maze has no paths")
        passages.append(
            Passage(link.room, link.door, link.to, 1 if link.probability is None else link.probability)
        )
    layout = Layout.model_validate(dict(layout) | {"links": [each._asdict() for each in passages]})
    widest = np.array([[each.probability > 0 for each in passages]], bool)
    _check_route(layout, widest)
    metamaze = Metamaze(layout.rooms, layout.doors, layout.goal, layout.seed, tuple(passages))

    def taught(instances: Flags) -> Lesson:
        return teach(metamaze, [Instance(0, tuple(each)) for each in instances.tolist()], thorough=True)

    random = np.random.default_rng(derive_seed(layout.seed, "instances"))
    lesson = taught(solvable_draws(layout, MOST_DRAWS, random)[:INSTANCES])
    if not lesson.walks:  # There is a route, but it is seldom open.
        lesson = taught(widest)
    return lesson.maze().model_copy(update={"number": layout.number})


def _check_route(layout: Layout, widest: Flags) -> None:
    (reached,) = reached_rooms(layout, widest)
    if reached[layout.goal]:
        return
    others = [str(room) for room in np.flatnonzero(reached) if room != ENTRY]
    cause = (
        f"only room{'s' * (len(others) > 1)} {listing(others)} can be reached"
        if others
        else "no door leaves the entry"
    )
    if reached_rooms(layout, np.ones_like(widest))[0, layout.goal]:
        cause = "every way there has a door whose probability is 0"
    elif any(link.room == layout.goal and reached[link.to] for link in layout.links):
        cause += " (a link leads one way, from `room` to `to`)"
    raise MazeError(
        f"there is no route from the entry, room {ENTRY}, to the goal, room {layout.goal}: {cause}"
    )


def _with_paths(given: object) -> object:
    if isinstance(given, Mapping) and given.get("paths") in (None, [], ()):
        return solve(Layout.model_validate({name: given[name] for name in given if name != "paths"}))
    return given


GivenMaze = Annotated[Maze, BeforeValidator(_with_paths)]  # As a user writes one: with or without paths.
