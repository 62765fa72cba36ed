"""Tartarus as a World. An agent has 80 steps to push six boxes to the walls of a 6 by 6 board.

It sees its eight neighbouring squares as clear (0), box (1) or wall (2), and goes forward or turns. It can
push one box, not two. A box scores 1 beside a wall and 2 in a corner, and is rewarded as it gets there.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.gp.language import Integers
from engine.playing.lanes import RuledEpisodes, RuledStarts
from engine.playing.world import TEST_SEED, Bytes, Episodes, Sense, TestSet, Tile, World
from engine.tartarus import rules
from engine.tartarus.agents import ACTIONS, FORWARD, SENSORS, WALL
from engine.tartarus.settings import MAX_BOXES, WorldSettings
from engine.tartarus.starts import (
    BOXES,
    HEADING,
    HEADINGS,
    Layouts,
    all_starts,
    most_starts,
    name_of,
    place,
    sample_starts,
)
from engine.tartarus.views import all_views

MAX_EXACT_STEPS = 100_000_000  # A world with more starts times steps than this is sampled.
MAX_EXACT_STARTS = 1_500_000
_SENSES = tuple(Sense(name, WALL + 1) for name in SENSORS)
_VIEWS = np.array(all_views(), np.uint8)
_ARROW = 2 * abs(np.arange(7) - 3) <= np.arange(7)[:, None]  # Facing north.
_DOWN, _ACROSS = np.array([-1, 0, 1, 0]), np.array([0, 1, 0, -1])  # By heading.


class Tartarus(WorldSettings, World):
    """Tartarus"""

    name, is_default, test_size = "tartarus", True, 20_480
    fact_labels = {
        "wall": "Distance to the wall ahead",
        "turn": "Turn since the start",
        "rim": "Boxes on the rim",
        "beyond": "A box two squares ahead",
    }

    @classmethod
    def of(cls, settings: WorldSettings) -> Self:
        """From any settings that include the world's, such as a study's config."""
        return cls(**{name: getattr(settings, name) for name in WorldSettings.model_fields})

    @property
    def senses(self) -> Sequence[Sense]:
        return _SENSES

    @property
    def actions(self) -> Sequence[str]:
        return ACTIONS

    @property
    def score_range(self) -> tuple[int, int]:
        return 0, min(self.box_count, 4) + min(self.box_count, 4 * self.board_size - 4)

    @property
    def step_work(self) -> int:
        return 20 * (1 + self.box_count)

    @property
    def is_exact(self) -> bool:
        """Whether a true score plays every start."""
        return most_starts(self) <= min(MAX_EXACT_STARTS, MAX_EXACT_STEPS // self.step_count)

    @property
    def backdrop(self) -> Mapping[str, Any]:
        return {"drawing": "board", "size": self.board_size}

    def views(self) -> Bytes:
        return _VIEWS

    def meanings(self, memory_size: int) -> Integers:
        """As in the paper, each action has a third of the outputs."""
        return len(ACTIONS) * np.arange(memory_size) // memory_size

    def as_text(self, scene: Mapping[str, NDArray[Any]]) -> str:
        squares = np.full(self.board_size**2, ".")
        squares[scene["boxes"]], squares[scene["squares"]] = "#", "^>v<"[scene["headings"]]
        return "\n".join(map(" ".join, squares.reshape(-1, self.board_size)))

    def as_tiles(self, scene: Mapping[str, NDArray[Any]]) -> Integers:
        size = self.board_size
        squares = np.zeros((size * size, 8, 8), np.int64)
        squares[:, 1:, 1:], squares[scene["boxes"], 1:, 1:] = Tile.FLOOR, Tile.THING
        squares[scene["squares"], 1:, 1:][np.rot90(_ARROW, -int(scene["headings"]))] = Tile.AGENT
        return np.pad(squares.reshape(size, size, 8, 8).swapaxes(1, 2).reshape(8 * size, -1), (0, 1))

    def begin(self, count: int, seed: int) -> Episodes:
        return self.sample(count, seed).begin()

    def layouts(self, count: int, seed: int) -> Layouts:
        return sample_starts(self, count, seed)

    def sample(self, count: int, seed: int, draw_seed: int = 0) -> Boards:
        return Boards(self, self.layouts(count, seed), draw_seed)

    def samples(self, counts: Sequence[int], seed: int, draw_seed: int = 0) -> Sequence[Boards]:
        layouts = np.split(self.layouts(sum(counts), seed), np.cumsum(counts[:-1], dtype=np.int64))
        return [Boards(self, each, draw_seed) for each in layouts]

    def test_set(self, is_deterministic: bool) -> TestSet:
        """For a deterministic agent, each start that faces north stands for its four rotations."""
        return _test_set(self, is_deterministic and self.is_exact)

    def start_name(self, seed: int) -> str:
        return self.sample(1, seed).name_of(0)

    def named_start(self, name: str) -> Boards:
        if not re.fullmatch(r"[0-9]{1,3}(-[0-9]{1,3}){1,200}", name):
            raise InputError(
                "A board is the agent's square, its heading and the boxes' squares, as in 14-0-8-21."
            )
        square, heading, *boxes = map(int, name.split("-"))
        return Boards(self, place(self, square, heading, boxes))


@lru_cache(maxsize=3)
def _test_set(world: Tartarus, north_only: bool) -> TestSet:
    if not world.is_exact:
        return TestSet(world.sample(world.test_size, TEST_SEED))
    return TestSet(Boards(world, all_starts(world, north_only)), len(HEADINGS) if north_only else 1, True)


class Boards(RuledStarts):
    """A box never leaves a wall, so points never fall, and a loop cannot change them."""

    world: Tartarus
    scoring_action, ends_in_loops = FORWARD, True

    def __init__(self, world: Tartarus, layouts: Layouts, draw_seed: int = 0) -> None:
        self.world, self.layouts, self._draw_seed = (
            world,
            np.require(layouts, np.uint8, ["C", "W"]),
            draw_seed,
        )
        self.box_count = _checked_box_count(self.layouts, world)
        values = rules.lay_out(self.layouts, world.board_size, draw_seed).T
        super().__init__(
            rules.TartarusRules(world.board_size, self.box_count), rules.board_rows(self.box_count), values
        )

    def begin(self) -> Games:
        return Games(self)

    def between(self, first: int, end: int) -> Self:
        return type(self)(self.world, self.layouts[first:end], self._draw_seed)

    def name_of(self, index: int) -> str:
        return name_of(self.layouts[index])


def _checked_box_count(layouts: Layouts, world: Tartarus) -> int:
    """Refuse what would take the kernels out of bounds."""
    if layouts.ndim != 2 or not BOXES <= layouts.shape[1] <= BOXES + MAX_BOXES:
        raise ValueError("Starts must be rows of a square, a heading and the squares of the boxes.")
    if layouts.max(initial=0) >= world.board_size**2 or layouts[:, HEADING].max(initial=0) >= len(HEADINGS):
        raise ValueError("A start has a square or a heading that is not on this board.")
    return int(layouts.shape[1]) - BOXES


class Games(RuledEpisodes):
    starts: Boards

    def scene(self) -> Mapping[str, Bytes]:
        """Squares count along the rows, and each box keeps its place in the list."""
        size = self.starts.world.board_size
        return {
            "squares": rules.from_lanes(self.read(rules.SQUARE_ROW)[:, 0], size),
            "headings": rules.headings_from_lanes(self.read(rules.AHEAD_ROW)[:, 0]),
            "boxes": rules.from_lanes(self.read(rules.BOX_ROWS, self.starts.box_count), size),
        }

    def facts(self) -> Mapping[str, NDArray[Any]]:
        world = self.starts.world
        square, heading, boxes = (each.astype(np.int64) for each in self.scene().values())
        (row, column), (box_row, box_column) = (
            np.divmod(square, world.board_size),
            np.divmod(boxes.T, world.board_size),
        )
        last = world.board_size - 1
        return {
            "wall": np.choose(heading, [row, last - column, last - row, column]),
            "turn": (heading - self.starts.layouts[:, HEADING]) % 4,
            "rim": ((box_row % last == 0) | (box_column % last == 0)).sum(axis=0),
            "beyond": (
                (box_row == row + 2 * _DOWN[heading]) & (box_column == column + 2 * _ACROSS[heading])
            ).any(0),
        }
