"""The searches for programs that work in any world, and the baselines that give their scores a meaning."""

from math import ceil
from typing import ClassVar, Literal

import numpy as np
from pydantic import field_validator

from engine.agents.kinds import VOCABULARIES
from engine.agents.programs import check_fit, least_memory
from engine.errors import InputError
from engine.gp.language import Program, Vocabulary
from engine.gp.settings import DEFAULT_MEMORY, MAX_GENERATIONS, MAX_MEMORY, MIN_MEMORY, EvolutionSettings
from engine.gp.text import COMMENT
from engine.playing.lanes import BLOCK
from engine.playing.scoring import STEPPED_WORK
from engine.playing.world import World
from engine.searches.annealing import BATCH
from engine.searches.contest import JUDGED_ON, Stages
from engine.searches.evolution import Evolution
from engine.searches.founders import FOUNDER, breedable, read_founders
from engine.searches.programs import FIRST_NODE_COST, STAGES, ProgramSearch
from engine.searches.search import Search, SearchMethod
from engine.searches.settings import AnnealingSettings
from engine.settings import setting
from engine.state import State

_MEMORY = (
    "Memory size M",
    f"Cells, and the range of values. Blank is {DEFAULT_MEMORY}, or what the world needs.",
)
_VOCABULARY = (
    "Vocabulary",
    "What a program may use: Read and Write, Random, a subroutine (ADF). Blind is memory without senses.",
)


class GpSettings(EvolutionSettings):
    """Genetic programming"""

    vocabulary: Literal[
        "reactive", "random", "memory", "memory-adf", "blind", "memory-random", "memory-random-adf"
    ] = setting("memory", *_VOCABULARY)
    memory_size: int | None = setting(None, *_MEMORY, ge=MIN_MEMORY, le=MAX_MEMORY)  # type: ignore[assignment]
    founder: str = setting("", *FOUNDER)

    @field_validator("founder")
    @classmethod
    def _on_one_line(cls, founder: str) -> str:
        return " ".join(COMMENT.sub(" ", founder.removeprefix("\ufeff")).split())


class _EditSettings(AnnealingSettings):
    memory_size: int | None = setting(None, *_MEMORY, ge=MIN_MEMORY, le=MAX_MEMORY)


class ProgramAnnealingSettings(_EditSettings):
    """Annealing of programs"""

    vocabulary: Literal["reactive", "random", "memory", "memory-random"] = setting(
        "memory", "Vocabulary", "What a program may use: Read and Write, and Random."
    )
    stores: bool = setting(
        True,
        "Edits that add stores",
        "One edit can add a delay, a tally, or a Write through a pointer that moves.",
    )
    reports: int = setting(
        40,
        "Reports",
        "Points on a run's curve. At each it may climb the ladder, or stop if it is perfect.",
        ge=1,
        le=MAX_GENERATIONS,
    )


class ReactiveSettings(_EditSettings):
    """Reactive baseline"""

    evaluations: int = setting(
        20_000, "Edits", "The budget of each run: how many edited programs are tried.", ge=1000, le=10**10
    )


class DiceSettings(ReactiveSettings):
    """Dice baseline"""


class BlindSettings(ReactiveSettings):
    """Blind baseline"""


class _ForPrograms[SettingsT: GpSettings | _EditSettings](SearchMethod[SettingsT]):
    def memory_size(self, world: World) -> int:
        return self.settings.memory_size or max(DEFAULT_MEMORY, least_memory(world))

    def check(self, world: World) -> None:
        if (needed := least_memory(world)) > MAX_MEMORY:
            raise InputError(f"A program has at most {MAX_MEMORY} values, and {world.name} needs {needed}.")
        check_fit(world, self.memory_size(world))


class GeneticProgramming(_ForPrograms[GpSettings]):
    name, label = "gp", "Genetic programming"
    about = "Teller's way: a population of programs, bred by crossover and mutation."
    settings_type = GpSettings

    @property
    def report_count(self) -> int:
        return self.settings.generations + 1

    @property
    def agent_size(self) -> float:
        return min(25 + 1.2 * self.settings.generations, 0.6 * self.settings.max_nodes)  # Programs grow.

    @property
    def checkpoint_bytes(self) -> float:
        return self.settings.population * (16 + min(2 * self.agent_size, self.settings.max_nodes))

    @property
    def validation(self) -> int:
        return self.settings.validation

    @property
    def effort(self) -> str:
        return f"{self.settings.population * self.report_count:,} programs"

    def check(self, world: World) -> None:
        super().check(world)
        settings, founders = self._in(world)
        breedable(founders, world.interface, settings, VOCABULARIES[settings.vocabulary])
        nodes = max([settings.max_nodes, *(each.expanded_size for each in founders)])
        settings.check_generation(world.step_count, nodes)

    def _in(self, world: World) -> tuple[GpSettings, tuple[Program, ...]]:
        try:
            founders = read_founders(self.settings.founder, world.interface)
        except InputError as error:
            raise InputError(f"founder: {error}") from None
        return self.settings.model_copy(update={"memory_size": self.memory_size(world)}), founders

    def cost(self, world: World) -> float:
        given, nodes = self.settings, self.agent_size
        each = 5e-7 + 3.3e-8 * nodes + _game_seconds(world, given.boards_played, nodes)
        judging = 1e-3 + _game_seconds(world, given.validation, nodes)
        return self.report_count * (judging + given.population * each)

    def start(self, world: World, seed: int, state: State | None) -> Search:
        settings, founders = self._in(world)
        return Evolution(world, settings, VOCABULARIES[settings.vocabulary], seed, state, founders)


class _Annealed[SettingsT: _EditSettings](_ForPrograms[SettingsT]):
    fixed_vocabulary: ClassVar[Vocabulary]

    @property
    def vocabulary(self) -> Vocabulary:
        return self.fixed_vocabulary

    @property
    def adds_stores(self) -> bool:
        return False

    @property
    def effort(self) -> str:
        return f"{self.settings.evaluations:,} edits"

    def cost(self, world: World) -> float:
        given = self.settings
        plan = Stages.of(given.evaluations, given.contenders, STAGES, ProgramSearch.largest_turn)
        edits = np.maximum(plan.budgets, BATCH * np.array(plan.turns))
        cheapness = (FIRST_NODE_COST / given.node_cost) ** ((np.arange(STAGES) + 0.5) / STAGES)
        racing = [1e-5 + _game_seconds(world, round(BLOCK * each), 40) for each in cheapness]
        judging = _game_seconds(world, min(JUDGED_ON, world.test_size), 40)
        return float(edits @ racing + 1e-3 * sum(plan.turns) + self.report_count * given.contenders * judging)

    def start(self, world: World, seed: int, state: State | None) -> Search:
        founder, generations = Program(bytes([0]), b"", self.memory_size(world)), self.report_count - 1
        return ProgramSearch(
            world, self.settings, self.vocabulary, founder, generations, seed, state, self.adds_stores
        )


class Annealing(_Annealed[ProgramAnnealingSettings]):
    name, label = "annealing", "Annealing"
    about = "Small edits of one program race each other. It is far stronger than breeding."
    settings_type = ProgramAnnealingSettings

    @property
    def vocabulary(self) -> Vocabulary:
        return VOCABULARIES[self.settings.vocabulary]

    @property
    def adds_stores(self) -> bool:
        return self.settings.stores

    @property
    def report_count(self) -> int:
        return self.settings.reports + 1


class Reactive(_Annealed[ReactiveSettings]):
    name, label = "reactive", "Reactive"
    about = "A baseline: the best program that annealing finds without memory."
    settings_type, fixed_vocabulary = ReactiveSettings, Vocabulary()


class Dice(_Annealed[DiceSettings]):
    name, label = "dice", "Dice"
    about = "A baseline: the best program that annealing finds without memory, but with chance."
    settings_type, fixed_vocabulary = DiceSettings, Vocabulary(random=True)


class Blind(_Annealed[BlindSettings]):
    name, label = "blind", "Blind"
    about = "A baseline: the best fixed sequence of moves that annealing finds. It has memory, but no senses."
    settings_type, fixed_vocabulary = BlindSettings, VOCABULARIES["blind"]


def _game_seconds(world: World, episodes: int, nodes: float) -> float:
    """Of one program. A world without rules in lanes is stepped in Python, which is what takes the time."""
    blocks = ceil(episodes / BLOCK)
    if world.step_work >= STEPPED_WORK:
        return world.step_count * (6e-5 + blocks * 1e-9 * world.step_work)
    return world.step_count * blocks * (2e-8 + 2e-11 * world.step_work + 2e-10 * nodes)
