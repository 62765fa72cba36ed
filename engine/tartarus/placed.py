"""Boards placed by hand, as a set to train or to test on."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from engine.errors import InputError
from engine.tartarus.starts import BOXES, Layouts, place
from engine.tartarus.world import Tartarus

MOST_BOARDS = 4096
MOST_CHARACTERS = 2_000_000
ARROWS = "^>v<"
_PIECE = re.compile(r"(?P<drawn>[.#^>v<][.#^>v<\s/]*)|(?P<named>[^\s,;/]+)")


@lru_cache(maxsize=8)  # Every condition of a sweep is checked in every slice.
def read_boards(text: str, world: Tartarus) -> Layouts:
    """Each is named, as in a replay's address, or drawn row by row, as `Tartarus.as_text` draws it."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a set of boards may have at most {MOST_CHARACTERS:,} characters")
    boards: dict[bytes, int] = {}
    for number, piece in enumerate(_pieces(text.removeprefix("\ufeff").lower(), world.board_size**2), 1):
        if number > MOST_BOARDS:
            raise InputError(f"a set may have at most {MOST_BOARDS:,} boards")
        try:
            layout = _drawn(piece, world) if piece[0] in ".#" + ARROWS else world.named_start(piece).layouts
        except InputError as error:
            raise InputError(f"board {number}: {error}") from None
        if (boxes := layout.size - BOXES) != world.box_count:
            raise InputError(f"board {number} has {boxes} box{'es' * (boxes != 1)}, not {world.box_count}")
        if (first := boards.setdefault(layout.tobytes(), number)) != number:
            raise InputError(f"board {number} is the same as board {first}")
    return np.frombuffer(b"".join(boards), np.uint8).reshape(-1, BOXES + world.box_count)


def _pieces(text: str, squares: int) -> Iterator[str]:
    for found in _PIECE.finditer(text):
        if found["named"]:
            yield found["named"]
        else:
            drawn = re.sub(r"[\s/]", "", found["drawn"])
            yield from (drawn[first : first + squares] for first in range(0, len(drawn), squares))


def _drawn(squares: str, world: Tartarus) -> Layouts:
    if len(squares) != world.board_size**2:
        raise InputError(f"A drawn board has {world.board_size**2} of . # ^ > v <, not {len(squares)}.")
    agents, boxes = ([at for at, mark in enumerate(squares) if mark in marks] for marks in (ARROWS, "#"))
    if len(agents) != 1:
        raise InputError(f"A drawn board has one agent, as ^ > v or <, not {len(agents)}.")
    return place(world, agents[0], ARROWS.index(squares[agents[0]]), boxes)


class PlacedTartarus(Tartarus):
    """Tartarus as a search sees it that trains on these boards. None comes again until all have come."""

    placed: str

    def layouts(self, count: int, seed: int) -> Layouts:
        boards = read_boards(self.placed, Tartarus.of(self))
        return boards[np.resize(np.random.default_rng(seed).permutation(len(boards)), count)]
