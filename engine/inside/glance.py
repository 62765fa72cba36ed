"""Damage and the map within a fixed amount of work, so that a page can wait for them."""

from typing import Any, NamedTuple

import numpy as np

from engine.errors import InputError
from engine.inside.damage import DamageRecord, assess
from engine.inside.mental_models import WHOLE, FactRecord, map_models
from engine.inside.survey import MOST_WORK
from engine.playing.agent import Agent
from engine.playing.rollout import Trace, all_damage, rollout
from engine.playing.scoring import total

EPISODES = (400, 200, 100, 50)
FEWEST_CELLS, MOST_CELLS = 16, 48
STEP_WORK = 8_000_000  # What Python takes for a step, however few the episodes.
TRADING_FACTOR = 6  # Trades need more episodes than damage, so they are of memory as a whole alone.


class Glance(NamedTuple):
    damage: list[DamageRecord]
    models: list[FactRecord]
    intact: float
    episodes: int
    cells: int  # How many were tried.


def glance(agent: Agent, seed: int = 0) -> Glance:
    """As many cells as the work allows, and then as many episodes. The cells are those that vary most."""
    world, wanted = agent.world, min(len(agent.cells), MOST_CELLS)
    for episodes in EPISODES:
        one_part = 2 * world.step_count * (STEP_WORK + episodes * agent.step_work)
        if (affordable := MOST_WORK // one_part - len(world.senses)) >= wanted:
            break
    if affordable < min(wanted, FEWEST_CELLS):
        raise InputError("This agent is too large, or its episodes too long, to be analysed on a page.")
    starts = world.sample(episodes, seed)
    trace = rollout(agent, starts, with_facts=True)
    cells = np.sort(np.argsort(-_variety(trace, agent), kind="stable")[: min(wanted, affordable)])
    tried = [each for each in all_damage(agent) if each.part == "sensor" or each.number in cells]
    damage = [assess(agent, starts, each, trace.scores) for each in tried]
    models = map_models(agent, world.sample(TRADING_FACTOR * episodes, seed), seed, only=WHOLE)
    return Glance(damage, models, total(trace.scores) / episodes, episodes, len(cells))


def _variety(trace: Trace, agent: Agent) -> Any:
    """How much each cell differs between episodes at the same step. A whole one counts as on or off."""
    memory = np.where([cell.is_whole for cell in agent.cells], trace.memory > 0, trace.memory)
    return np.sum([memory[trace.lengths > step, step].var(axis=0) for step in range(trace.lengths.max())], 0)
