"""One run of generational genetic programming on Tartarus."""

from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.gp.breeding import Breeder
from engine.gp.language import ADF, NAMES, PARAMETER1, RANDOM, READ, WRITE, Population, Program
from engine.gp.settings import EvolutionSettings
from engine.gp.variation import vocabularies
from engine.pausing import Parts
from engine.seeds import derive_seed
from engine.state import State
from engine.tartarus.agents import INTERFACE
from engine.tartarus.files import Agent
from engine.tartarus.playing import Boards, make_translator
from engine.tartarus.scoring import score_population
from engine.tartarus.settings import AgentType, WorldSettings
from engine.tartarus.starts import sample_starts

EXTRA_SYMBOLS: dict[AgentType, set[int]] = {
    "reactive": set(),
    "random": {RANDOM},
    "memory": {READ, WRITE},
    "memory-adf": {READ, WRITE, ADF},
}


class GenerationReport(NamedTuple):
    """Fitness is the mean of the points on the generation's boards, and size counts nodes or states.

    `memory_share` is the share of programs whose action can depend on what they wrote in an earlier step.
    """

    generation: int
    best_fitness: float
    mean_fitness: float
    best_size: int
    mean_size: float
    memory_share: float
    best: Agent


class Evolution:
    """`generation` is the number of the next generation to be scored, and `population` holds it."""

    def __init__(
        self,
        world: WorldSettings,
        settings: EvolutionSettings,
        agent: AgentType,
        seed: int,
        state: State | None = None,
        founder: Program | None = None,
    ) -> None:
        self._world, self._settings, self._seed = world, settings, seed
        extra = EXTRA_SYMBOLS[agent]
        words = vocabularies(INTERFACE, settings.memory_size, READ in extra, ADF in extra, RANDOM in extra)
        self._breeder = Breeder(settings, words)
        self._translator = make_translator(settings.memory_size)
        self.generation = 0 if state is None else int(state["generation"])
        if state is not None:
            self.population = Population(state["nodes"].copy(), state["bounds"].copy(), settings.memory_size)
        elif founder is not None:
            founder = fit_founder(founder, settings, agent)
            self.population = self._breeder.descendants(founder, self._seed_for("founding"))
        else:
            self.population = self._breeder.first(self._seed_for("founding"))

    @property
    def progress(self) -> float:
        return self.generation / (self._settings.generations + 1)

    def advance(self, parts: Parts | None = None) -> GenerationReport:
        """Score a generation on fresh boards, and breed the next."""
        population, count = self.population, self._settings.boards
        starts = sample_starts(self._world, count, self._seed_for("boards"))
        boards = Boards(self._world, starts, self._seed_for("noise"))
        scores = score_population(population, boards, self._translator, parts=parts)
        points = scores.points.sum(axis=1, dtype=np.int64)
        best = population.program(int(points.argmax()))
        report = GenerationReport(
            generation=self.generation,
            best_fitness=int(points.max()) / count,
            mean_fitness=int(points.sum()) / (count * len(points)),
            best_size=best.size,
            mean_size=len(population.nodes) / len(points),
            memory_share=int(scores.uses_memory.sum()) / len(points),
            best=best,
        )
        self.population = self._breeder.next(population, points, self._seed_for("breeding"))
        self.generation += 1
        return report

    def save(self) -> State:
        nodes, bounds, _ = self.population
        return {"generation": np.array(self.generation), "nodes": nodes, "bounds": bounds}

    def _seed_for(self, purpose: str) -> int:
        return derive_seed(self._seed, purpose, self.generation)


def fit_founder(
    founder: Program, settings: EvolutionSettings, agent: AgentType, bred: bool = True
) -> Program:
    """The founder as an agent of this type, with an ADF only if the type has one; or an InputError."""
    if founder.memory_size != settings.memory_size:
        raise InputError(
            f"The founder has M = {founder.memory_size}, but memory_size is {settings.memory_size}."
        )
    extra = EXTRA_SYMBOLS[agent]
    if ADF in extra:
        founder = founder._replace(adf=founder.adf or bytes([PARAMETER1]))
    elif ADF not in founder.main:
        founder = founder._replace(adf=b"")
    for symbol in (ADF, READ, WRITE, RANDOM):
        if founder.uses(symbol) and symbol not in extra:
            raise InputError(f"The founder uses {NAMES[symbol]}, which a {agent} agent does not have.")
    if not bred:
        return founder
    if (nodes := max(len(founder.main), len(founder.adf))) > settings.max_nodes:
        raise InputError(f"The founder has a tree of {nodes} nodes, but max_nodes is {settings.max_nodes}.")
    if founder.depth > settings.max_depth:
        raise InputError(f"The founder is {founder.depth} deep, but max_depth is {settings.max_depth}.")
    return founder
