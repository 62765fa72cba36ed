"""The teacher: it knows which instances there are, and finds out by trying doors which one it is in."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.metamaze.generator import Instance, Metamaze
from engine.metamaze.maze import ENTRY, MAX_PATH_ROOMS, Link, Maze, Path


class Walk(NamedTuple):
    rooms: tuple[int, ...]
    doors: tuple[int, ...]

    def then(self, door: int, room: int) -> Walk:
        return Walk((*self.rooms, room), (*self.doors, door))


class Lesson(NamedTuple):
    """A metamaze with the instances that were kept, and the walk through each."""

    metamaze: Metamaze
    walks: dict[Instance, Walk]

    @property
    def score(self) -> float:
        """1,000 for each path, plus their mean length in rooms."""
        lengths = [len(walk.rooms) for walk in self.walks.values()]
        return 1000 * len(lengths) + sum(lengths) / len(lengths) if lengths else 0

    def maze(self) -> Maze:
        rooms, doors, goal, seed, passages = self.metamaze
        links = tuple(Link(**passage._asdict()) for passage in passages)
        paths = tuple(
            Path(seed=instance.seed, rooms=walk.rooms, doors=walk.doors, open=instance.open)
            for instance, walk in self.walks.items()
        )
        return Maze(rooms=rooms, doors=doors, goal=goal, seed=seed, links=links, paths=paths)


def teach(metamaze: Metamaze, instances: Sequence[Instance], thorough: bool = False) -> Lesson:
    """Plan for all the instances, keep those with distinct successful walks, and plan again until all stay.

    The greedy teacher takes the door through which the goal is reached in most instances. Rather than
    turn straight back it tries the room's door to the goal; at any other pointless loop it gives up.
    The thorough teacher also counts the instances that a shut door leaves solvable, and never gives up.
    """
    if metamaze.goal == ENTRY:
        return Lesson(metamaze, {})
    teacher = _Teacher(metamaze, instances, thorough)
    kept = list(range(len(instances)))
    while True:
        walks = dict(sorted(teacher.plan(kept)))
        if list(walks) == kept:
            return Lesson(metamaze, {instances[number]: walk for number, walk in walks.items()})
        kept = list(walks)


class _Teacher:
    """Instances and passages go by their numbers here."""

    def __init__(self, metamaze: Metamaze, instances: Sequence[Instance], thorough: bool) -> None:
        self.goal, self.passages, self.thorough = metamaze.goal, metamaze.passages, thorough
        self.open = [instance.open for instance in instances]
        self.leaving: list[list[int]] = [[] for _ in range(metamaze.rooms)]
        self.arriving: list[list[tuple[int, int]]] = [[] for _ in range(metamaze.rooms)]
        for number, passage in enumerate(self.passages):
            self.leaving[passage.room].append(number)
            self.arriving[passage.to].append((number, passage.room))
        self.distances = [self._distances(is_open) for is_open in self.open]

    def _distances(self, is_open: Sequence[bool]) -> dict[int, int]:
        """The moves to the goal in one instance, for each room from which it can be reached."""
        distances, queue = {self.goal: 0}, [self.goal]
        for to in queue:
            for passage, room in self.arriving[to]:
                if is_open[passage] and room not in distances:
                    distances[room] = distances[to] + 1
                    queue.append(room)
        return distances

    def plan(self, possible: list[int]) -> Iterator[tuple[int, Walk]]:
        """Each distinct walk that reaches the goal, with the first instance that takes it."""
        situations = [(Walk((ENTRY,), ()), possible)]
        while situations:
            walk, possible = situations.pop()
            room = walk.rooms[-1]
            possible = [instance for instance in possible if room in self.distances[instance]]
            if not possible or len(walk.rooms) > MAX_PATH_ROOMS:
                continue
            if room == self.goal:
                yield possible[0], walk
                continue
            if not (route := self._route(room, possible, [room])):
                continue
            *sure, last = route
            for passage in sure:
                walk = walk.then(self.passages[passage].door, self.passages[passage].to)
            room, door, to, _ = self.passages[last]
            situations.append((walk.then(door, to), [each for each in possible if self.open[each][last]]))
            situations.append(
                (walk.then(door, room), [each for each in possible if not self.open[each][last]])
            )

    def _route(self, room: int, possible: list[int], visited: list[int]) -> list[int]:
        """Passages that are sure to open, up to one that reaches the goal or tells instances apart.

        A way that only leads back to a visited room teaches nothing, so it is cut. Empty if all are.
        """
        usable = [each for each in self.leaving[room] if any(self.open[other][each] for other in possible)]
        usable.sort(key=lambda passage: self._rank(passage, possible))
        if not self.thorough:
            best, *others = usable
            turns_back = [self.passages[best].to] == visited[-2:-1]
            usable = [best, *(each for each in others if turns_back and self.passages[each].to == self.goal)]
        for passage in usable:
            to = self.passages[passage].to
            if to == self.goal or not all(self.open[each][passage] for each in possible):
                return [passage]
            if to not in visited:
                visited.append(to)
                if onward := self._route(to, possible, visited):
                    return [passage, *onward]
        return []

    def _rank(self, passage: int, possible: list[int]) -> tuple[int, int]:
        """Best is the door that leaves the goal reachable in most instances, then by the shortest routes."""
        room, _, to, _ = self.passages[passage]
        reachable = moves = 0
        for each in possible:
            is_open = self.open[each][passage]
            if is_open or self.thorough:
                distance = self.distances[each].get(to if is_open else room)
                if distance is not None:
                    reachable, moves = reachable + 1, moves + distance
        return -reachable, moves
