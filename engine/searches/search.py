"""What every search offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

from engine.errors import InputError
from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.playing.world import World
from engine.settings import Settings
from engine.state import State
from engine.tartarus.world import Tartarus


class GenerationReport(NamedTuple):
    """Fitness is the mean score on the generation's episodes, and size is `Agent.size`.

    `memory_share` is the share of agents whose action can depend on an earlier step.
    `diversity` is the number of different lists of scores in a population, as a share of its size.
    """

    generation: int
    best_fitness: float
    mean_fitness: float
    best_size: int
    mean_size: float
    memory_share: float
    best: Agent
    diversity: float | None = None


class Search(Protocol):
    """Made from a seed, and from the state that it last saved, if any. The last report has the champion."""

    @property
    def progress(self) -> float:
        """From 0 to 1; exactly 1 once the last report is made."""

    @property
    def steps(self) -> int:
        """Of the world, that training has used so far. Every episode counts at its full length."""

    def advance(self, parts: Parts) -> list[GenerationReport]:
        """Do one step, and return the reports that fell due in it. They share one best agent."""

    def save(self) -> State: ...


@dataclass(frozen=True)
class SearchMethod[SettingsT: Settings](ABC):
    """A way of learning from reward, bound to its settings. docs/plug-ins.md walks through it."""

    name: ClassVar[str]  # In configs, tables and addresses.
    label: ClassVar[str]
    about: ClassVar[str]  # One sentence for a visitor.
    settings_type: ClassVar[type[Settings]]
    version: ClassVar[int] = 1  # Raise it with any change to what a seed gives, or to the saved state.
    settings: SettingsT

    @property
    def report_count(self) -> int:
        """How many reports a run makes, for figures and the estimate of storage."""
        return 41

    @property
    def agent_size(self) -> float:
        """Roughly, of those that it reports, for the same estimate."""
        return 40

    @property
    def checkpoint_bytes(self) -> float:
        return 3000

    @property
    def validation(self) -> int:
        """Episodes that choose the champion from the best of all reports. With none, it is the last."""
        return 0

    @property
    def effort(self) -> str:
        """A run's budget, in words."""
        return self.label

    def check(self, world: World) -> None:  # noqa: B027 (most work anywhere)
        """Raise InputError, with the reason, if it cannot work in this world."""

    @abstractmethod
    def cost(self, world: World) -> float:
        """Rough CPU seconds for one run."""

    @abstractmethod
    def start(self, world: World, seed: int, state: State | None) -> Search:
        """All its chance must come from `seed`."""

    @classmethod
    def warm_up(cls) -> None:
        """Compile and load the kernels, by taking one step in a short game of Tartarus."""
        method, world = cls(cls.settings_type()), Tartarus(steps=2)  # type: ignore[arg-type]
        try:
            method.check(world)
        except InputError:
            return
        method.start(world, 0, None).advance(Parts())
