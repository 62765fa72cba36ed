"""The range of each cell of a memory that states none. Noise in a cell spans it."""

from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.playing.agent import Agent, Cell
from engine.playing.rollout import play_steps
from engine.playing.world import TEST_SEED

SURVEYED_STEPS = 20_000


def surveyed_cells(agent: Agent, names: Sequence[str]) -> list[Cell]:
    """From the values that each takes in intact play."""
    starts = agent.world.sample(min(max(SURVEYED_STEPS // agent.world.step_count, 16), 256), TEST_SEED)
    least = most = agent.begin(1)[0].astype(np.float64)
    if len(names) != len(least):
        raise InputError(f"cell_names has {len(names)} names for {len(least)} cells.")
    is_whole = least == least.round()
    for step in play_steps(agent, starts, starts.begin(), None):
        memory = step.memory[step.is_playing].astype(np.float64)
        least, most = np.minimum(least, memory.min(axis=0)), np.maximum(most, memory.max(axis=0))
        is_whole &= (memory == memory.round()).all(axis=0)
    return list(map(Cell, names, least.tolist(), most.tolist(), is_whole.tolist(), strict=True))
