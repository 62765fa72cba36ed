"""The settings of the searches that go beyond Teller's."""

from typing import Literal

from engine.settings import Settings, setting


class AnnealingSettings(Settings):
    """Annealing of programs"""

    evaluations: int = setting(
        200_000, "Edits", "The budget of each run: how many edited programs are tried.", ge=1000, le=10**10
    )
    contenders: int = setting(
        4,
        "Contenders",
        "Independent searches that share the budget. The worse half stop at each stage.",
        ge=1,
        le=32,
    )
    node_cost: float = setting(
        0.0004,
        "Cost of a node",
        "The points an episode that a node must add to be kept, by the end of the search.",
        ge=0.00002,
        le=0.006,
    )


class ControllerSettings(Settings):
    """Search for controllers"""

    evaluations: int = setting(
        50_000_000, "Games", "The budget of each run: how many games are played.", ge=100_000, le=10**12
    )
    contenders: int = setting(
        4,
        "Contenders",
        "Independent searches that share the budget. The worse half stop at each stage.",
        ge=1,
        le=32,
    )
    states: int = setting(
        32,
        "States",
        "Of the final controller. Each stage of the search splits every state in two.",
        ge=1,
        le=128,
    )
    training: Literal["all", "half"] = setting(
        "all",
        "Training starts",
        "All those that it is scored on; or half of the layouts of boxes, with the rest kept for a test.",
    )
