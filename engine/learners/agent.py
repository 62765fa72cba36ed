"""A trained learner as an Agent, so that it can be damaged and mapped like any other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.playing.agent import Agent, Cell, Memory
from engine.playing.draws import Draws
from engine.playing.world import Bytes, World


@dataclass(frozen=True, eq=False)
class LearnerAgent(Agent):
    """`step` is `act`, and must run the code that tests the learner. `work` is its `step_work`."""

    world: World
    step: Callable[[Bytes, Memory, Draws], tuple[NDArray[Any], Memory]]
    columns: Sequence[Cell]
    first: NDArray[Any]  # The memory with which an episode begins.
    work: int = 20_000
    samples: bool = False

    def begin(self, count: int) -> Memory:
        return np.tile(self.first, (count, 1))

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        doors, memory = self.step(np.asarray(seen), np.asarray(memory), draws or Draws.fresh(len(seen)))
        return doors.astype(np.uint8), memory

    @property
    def cells(self) -> Sequence[Cell]:
        return self.columns

    @property
    def kind(self) -> str:
        return "learner"

    @property
    def step_work(self) -> int:
        return self.work

    @property
    def is_deterministic(self) -> bool:
        return not self.samples
