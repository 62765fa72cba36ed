"""One run of generational genetic programming, in any world."""

from collections.abc import Sequence

import numpy as np

from engine.agents.populations import score_population
from engine.agents.programs import Assembler, ProgramAgent
from engine.gp.breeding import NONE, Breeder
from engine.gp.language import Integers, Population, Program, Vocabulary
from engine.gp.lexicase import behaviours_of
from engine.gp.selection import SELECTIONS, Candidates, Tournament
from engine.gp.settings import EvolutionSettings
from engine.gp.symbols import symbol_tables
from engine.pausing import Parts
from engine.playing.scoring import total
from engine.playing.world import World
from engine.searches.founders import breedable
from engine.searches.search import GenerationReport
from engine.seeds import derive_seed
from engine.state import State


class Evolution:
    """`generation` is the number of the next generation to be scored, and `population` holds it."""

    def __init__(
        self,
        world: World,
        settings: EvolutionSettings,
        vocabulary: Vocabulary,
        seed: int,
        state: State | None = None,
        founders: Sequence[Program] = (),
    ) -> None:
        self._world, self._settings, self._seed = world, settings, seed
        self._assembler = Assembler(world, settings.memory_size)
        self._breeder = Breeder(settings, symbol_tables(world.interface, settings, vocabulary))
        self._selection = SELECTIONS.named(settings.selection)(settings)
        self.generation = 0 if state is None else int(state["generation"])
        if state is not None:
            self.population = Population(state["nodes"].copy(), state["bounds"].copy(), settings.memory_size)
        elif founders:
            founders = breedable(founders, world.interface, settings, vocabulary)
            self.population = self._breeder.descendants(founders, self._seed_for("founding"))
        else:
            self.population = self._breeder.first(self._seed_for("founding"))

    @property
    def progress(self) -> float:
        return self.generation / (self._settings.generations + 1)

    @property
    def steps(self) -> int:
        given = self._settings
        return self.generation * given.population * given.boards_played * self._world.step_count

    def advance(self, parts: Parts | None = None) -> list[GenerationReport]:
        """Score a generation on fresh episodes, and breed the next."""
        population, count = self.population, self._settings.boards_played
        starts = self._world.sample(count, self._seed_for("boards"), self._seed_for("noise"))
        scores, uses_memory = score_population(population, starts, self._assembler, parts=parts)
        # Added in a fixed order and rounded, so that equal scores tie on every processor.
        sums = (
            scores.cumsum(axis=1)[:, -1].round(9)
            if scores.dtype.kind == "f"
            else scores.sum(axis=1, dtype=np.int64)
        )
        best = ProgramAgent(population.program(int(sums.argmax())), self._world)
        vars(best)["lineup"] = self._assembler.lineup(best.program)  # A new assembler would cost far more.
        report = GenerationReport(
            generation=self.generation,
            best_fitness=sums.max().item() / count,
            mean_fitness=total(sums) / (count * len(sums)),
            best_size=best.size,
            mean_size=len(population.nodes) / len(sums),
            memory_share=int(uses_memory.sum()) / len(sums),
            best=best,
            diversity=len(set(behaviours_of(scores))) / len(sums),
        )
        ranks = np.sort(sums).searchsorted(sums)  # A tournament needs only their order.
        parents = self._parents(Candidates(scores, sums / count, population.sizes))
        self.population = self._breeder.next(population, ranks, self._seed_for("breeding"), parents)
        self.generation += 1
        return [report]

    def _parents(self, candidates: Candidates) -> Integers:
        """Plain tournaments are left to the breeder, which holds them faster."""
        if type(self._selection) is Tournament and not self._settings.parsimony:
            return NONE
        return self._selection.parents(candidates, 2 * self._settings.population, self._seed_for("selection"))

    def save(self) -> State:
        nodes, bounds, _ = self.population
        return {"generation": np.array(self.generation), "nodes": nodes, "bounds": bounds}

    def _seed_for(self, purpose: str) -> int:
        return derive_seed(self._seed, purpose, self.generation)
