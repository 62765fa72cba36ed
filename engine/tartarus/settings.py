"""The settings of the Tartarus world."""

import math
from typing import Self

from pydantic import model_validator

from engine.settings import Settings, setting

MAX_BOARD_SIZE = 14  # With its walls, a square's row and column fit four bits each.
MAX_BOXES = 72


class WorldSettings(Settings):
    """World"""

    board_size: int = setting(
        6, "Board size N", "The board has N by N squares.", "paper", ge=4, le=MAX_BOARD_SIZE
    )
    boxes: int | None = setting(
        None,
        "Boxes",
        "Blank fills a third of the inner squares: 6 on Teller's board.",
        "paper",
        ge=1,
        le=MAX_BOXES,
    )
    steps: int | None = setting(
        None, "Steps", "Blank is 80 on Teller's board, and grows with the area.", "paper", ge=1, le=2000
    )
    allow_blocks: bool = setting(
        False, "Allow blocks", "Admit starts with four boxes in a square, which can never move.", "ours"
    )
    rim_starts: bool = setting(
        False, "Start on the rim too", "Let the agent start beside a wall, not only among the boxes.", "ours"
    )

    @property
    def box_count(self) -> int:
        return self.boxes or math.ceil((self.board_size - 2) ** 2 / 3)

    @property
    def step_count(self) -> int:
        return self.steps or round(80 * self.board_size**2 / 36)

    def has_standard_world(self) -> bool:
        stated = ("board_size", "box_count", "step_count", "allow_blocks", "rim_starts")
        return all(getattr(self, name) == getattr(WorldSettings(), name) for name in stated)

    @model_validator(mode="after")
    def _boxes_fit(self) -> Self:
        most = (self.board_size - 2) ** 2 // 2
        if self.box_count > most:
            raise ValueError(
                f"boxes must be at most {most}, half the inner squares, with board_size {self.board_size}"
            )
        return self
