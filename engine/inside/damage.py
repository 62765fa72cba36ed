"""Teller's brain and sensor damage, as we reconstruct them: one part at a time, on the same episodes."""

import math
from typing import NamedTuple

import numpy as np

from engine.pausing import Parts
from engine.playing.agent import Agent, Damage
from engine.playing.rollout import check_damage
from engine.playing.scoring import NORMAL_95, score_starts, spread, total
from engine.playing.world import Rewards, Starts


class DamageRecord(NamedTuple):
    """In score an episode. `margin` is half the 95% interval of the loss, paired by episode."""

    part: str
    number: int
    harm: str
    score: float
    loss: float
    margin: float


def assess(
    agent: Agent, starts: Starts, damage: Damage, intact: Rewards, parts: Parts | None = None
) -> DamageRecord:
    """`intact` has the agent's scores on these starts."""
    check_damage(agent, damage)
    damaged = intact if agent.ignores(damage) else score_starts(agent, starts, damage, parts)
    losses, count = intact.astype(np.promote_types(intact.dtype, np.int64)) - damaged, len(intact)
    margin = NORMAL_95 * math.sqrt(spread(losses)) / count
    return DamageRecord(*damage, total(damaged) / count, total(losses) / count, margin)
