"""Teller's brain and sensor damage, as we reconstruct them: one part at a time, on the same boards."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.gp.language import Program
from engine.tartarus.agents import SENSORS
from engine.tartarus.files import Agent
from engine.tartarus.playing import Damage
from engine.tartarus.scoring import NORMAL_95

KINDS: tuple[Literal["noise", "zero"], ...] = ("noise", "zero")


class DamageRecord(NamedTuple):
    """In points a board. `margin` is half the 95% interval of the loss, paired by board."""

    part: str
    number: int
    harm: str
    score: float
    loss: float
    margin: float


def all_damage(agent: Agent) -> list[Damage]:
    """A controller's state is its one cell."""
    cells = range(agent.memory_size if isinstance(agent, Program) else 1)
    return [
        *(Damage("cell", cell, kind) for cell in cells for kind in KINDS),
        *(Damage("sensor", sensor, kind) for sensor in range(len(SENSORS)) for kind in KINDS),
    ]


def part_name(part: str, number: int, is_program: bool = True) -> str:
    return SENSORS[number] if part == "sensor" else f"cell {number}" if is_program else "state"


def assess(damage: Damage, intact: NDArray[np.uint8], damaged: NDArray[np.uint8]) -> DamageRecord:
    losses, count = intact.astype(np.int64) - damaged, len(intact)
    total, squares = int(losses.sum()), int((losses**2).sum())
    margin = NORMAL_95 * math.sqrt((count * squares - total**2) / (count - 1)) / count
    return DamageRecord(*damage, int(damaged.sum()) / count, total / count, margin)
