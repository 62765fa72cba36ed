"""The settings of the Tartarus world, its kinds of agent, and the searches that go beyond Teller's."""

import math
from typing import Literal, Self

from pydantic import model_validator

from engine.settings import Settings, setting

AgentType = Literal["reactive", "random", "memory", "memory-adf", "controller"]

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
    def world(self) -> "WorldSettings":
        """These settings alone, out of a study's config."""
        return WorldSettings(**{name: getattr(self, name) for name in WorldSettings.model_fields})

    @property
    def box_count(self) -> int:
        return self.boxes or math.ceil((self.board_size - 2) ** 2 / 3)

    @property
    def step_count(self) -> int:
        return self.steps or round(80 * self.board_size**2 / 36)

    @model_validator(mode="after")
    def _boxes_fit(self) -> Self:
        most = (self.board_size - 2) ** 2 // 2
        if self.box_count > most:
            raise ValueError(
                f"boxes must be at most {most}, half the inner squares, with board_size {self.board_size}"
            )
        return self


class AnnealingSettings(Settings):
    """Annealing of programs"""

    evaluations: int = setting(
        200_000, "Edits", "The budget of each run: how many edited programs race.", ge=1000, le=10**10
    )
    contenders: int = setting(
        4, "Contenders", "Searches begun from nothing. The worse half stop at each stage.", ge=1, le=32
    )
    node_cost: float = setting(
        0.0004, "Cost of a node", "What each must gain, in points a board, by the end.", ge=0.00002, le=0.006
    )


class ControllerSettings(Settings):
    """Search for controllers"""

    evaluations: int = setting(
        50_000_000, "Games", "The budget of each run: how many games are played.", ge=100_000, le=10**12
    )
    contenders: int = setting(
        4, "Contenders", "Searches begun from nothing. The worse half stop at each stage.", ge=1, le=32
    )
    states: int = setting(32, "States", "At the end. Each stage splits every state in two.", ge=1, le=128)
    training: Literal["all", "half"] = setting(
        "all", "Training starts", "All that it is scored on; or half of the layouts, with the rest held out."
    )
