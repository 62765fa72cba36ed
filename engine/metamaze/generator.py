"""Random metamazes and their instances."""

from random import Random
from typing import NamedTuple


class Passage(NamedTuple):
    """A door that leads to another room, and its chance of being open in an instance."""

    room: int
    door: int
    to: int
    probability: float


class Instance(NamedTuple):
    """Whether each passage of a metamaze is open. That never changes within an instance."""

    seed: int
    open: tuple[bool, ...]


class Metamaze(NamedTuple):
    rooms: int
    doors: int
    goal: int
    seed: int
    passages: tuple[Passage, ...]

    def instance(self, seed: int) -> Instance:
        draw = Random(seed).random
        return Instance(seed, tuple([draw() < passage.probability for passage in self.passages]))


def link_attempts(rooms: int) -> int:
    """The study's 5, 20 and 45 for 5, 10 and 15 rooms."""
    return max(1, rooms * rooms // 5)


def generate(rooms: int, doors: int, attempts: int, seed: int) -> Metamaze:
    """Each attempt joins two rooms that have a door to spare, both ways, while there are two such rooms.

    Each way has its own probability. The goal is any room; if it is the entry, no path will be kept.
    """
    draw = Random(seed).random  # The one method whose numbers Python promises never to change.

    def below(end: int) -> int:
        return int(draw() * end)

    goal = below(rooms)
    spare = {room: list(range(doors)) for room in range(rooms)}
    passages = []
    for _ in range(attempts):
        if len(free := list(spare)) < 2:
            break
        first = free.pop(below(len(free)))
        second = free[below(len(free))]
        for room, to in (first, second), (second, first):
            passages.append(Passage(room, spare[room].pop(below(len(spare[room]))), to, draw()))
            if not spare[room]:
                del spare[room]
    return Metamaze(rooms, doors, goal, seed, tuple(sorted(passages)))


def corridor(rooms: int, doors: int, seed: int) -> Metamaze:
    """Each room shows one door, drawn at random and always open, which leads to the next."""
    draw = Random(seed).random
    passages = tuple(Passage(room, int(draw() * doors), room + 1, 1.0) for room in range(rooms - 1))
    return Metamaze(rooms, doors, rooms - 1, seed, passages)
