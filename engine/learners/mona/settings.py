"""Mona's settings."""

from typing import Literal

from engine.settings import Settings, setting


class MonaSettings(Settings):
    """Mona"""

    variant: Literal["refined", "as-printed"] = setting(
        "refined",
        "Variant",
        "As printed follows Portegys' paper. Refined adds five changes of ours.",
        "ours",
    )
    highest_level: int = setting(
        1,
        "Highest level",
        "A mediator is a neuron for a sequence of events. Those above level 0 are bridges between others.",
        "study",
        ge=0,
        le=3,
    )
    subsumption: bool = setting(
        True, "Subsumption", "A success earns nothing while a longer mediator covers it.", "paper"
    )
    response: Literal["strongest", "sampled"] = setting(
        "strongest", "Response", "The motor with the most motive, or one drawn in proportion.", "study"
    )
    trials: int = setting(200, "Training trials", "Walks led by the teacher.", "study", ge=1, le=20_000)
    test_trials: int = setting(100, "Test trials", "Walks that she makes alone.", "study", ge=1, le=10_000)
    block: int = setting(
        10, "Block", "Modular training switches between its two lessons this often.", "study", ge=1, le=10_000
    )
    max_mediators: int = setting(
        200,
        "Mediators",
        "Beyond this many, the one with the least enablement is dropped.",
        "paper",
        ge=1,
        le=2000,
    )
    max_moves: int = setting(
        19, "Longest mediator", "The most responses in a mediator of level 0.", "study", ge=1, le=250
    )
    time_out: int = setting(
        40, "Time-out", "Steps that a higher mediator waits for its effect.", "study", ge=1, le=1000
    )
    attenuation: float = setting(
        0.99,
        "Attenuation",
        "Motive spreads back from the goal. This share of it survives each hop.",
        "study",
        gt=0,
        le=0.999,
    )
    motive_floor: float = setting(
        0.001, "Motive floor", "The least motive that learning counts. The goal has 1.", "study", ge=0, le=1
    )
    motive_damper: float = setting(
        0.001, "Motive damper", "The power of motive in the chance of creation.", "study", ge=0, le=10
    )
    enablement_damper: float = setting(
        0.1, "Enablement damper", "The power of enablement in that chance.", "study", ge=0, le=10
    )
    initial_enablement: float = setting(
        0.01,
        "Initial enablement",
        "Enablement is how often a mediator completes once begun. A new one starts with this.",
        "ours",
        ge=1e-6,
        le=1,
    )
    initial_weight: float = setting(
        0.01, "Initial weight", "How much motive that first guess counts for.", "ours", ge=1e-6, le=100
    )
