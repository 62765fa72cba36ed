"""Every view that the eight sensors can show."""

import itertools

from engine.tartarus.agents import BOX, CLEAR, WALL
from engine.tartarus.rules import SIGHT

View = tuple[int, ...]


def all_views() -> list[View]:
    """The 416 in the open, beside one wall, and in a corner."""
    views: list[View] = []
    for wall_ahead, wall_right in itertools.product((-1, None, 1), repeat=2):
        walls = [ahead == wall_ahead or right == wall_right for ahead, right in SIGHT]
        views += itertools.product(*([WALL] if wall else [CLEAR, BOX] for wall in walls))
    return views


def is_standard(view: View) -> bool:
    """Whether it is among the 383 of the standard game: six boxes, and a way by which to reach a wall."""
    beside = [seen for seen, (ahead, right) in zip(view, SIGHT, strict=True) if not (ahead and right)]
    return view.count(BOX) <= 6 and (WALL not in view or CLEAR in beside)
