"""What every search offers."""

from typing import NamedTuple, Protocol

from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.state import State


class GenerationReport(NamedTuple):
    """Fitness is the mean score on the generation's episodes, and size is `Agent.size`.

    `memory_share` is the share of agents whose action can depend on an earlier step.
    """

    generation: int
    best_fitness: float
    mean_fitness: float
    best_size: int
    mean_size: float
    memory_share: float
    best: Agent


class Search(Protocol):
    """Made from a seed, and from the state that it last saved, if any. The last report has the champion."""

    @property
    def progress(self) -> float:
        """From 0 to 1; exactly 1 once the last report is made."""

    def advance(self, parts: Parts) -> list[GenerationReport]:
        """Do one step, and return the reports that fell due in it. They share one best agent."""

    def save(self) -> State: ...
