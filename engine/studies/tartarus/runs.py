"""One search for an agent, and the records that it leaves."""

import json
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from engine.agents.files import load_agent
from engine.agents.kinds import VOCABULARIES, AgentKind
from engine.gp.language import Program
from engine.pausing import Parts
from engine.playing.scoring import score_starts, total, true_score
from engine.searches.controllers import ControllerSearch
from engine.searches.evolution import Evolution
from engine.searches.programs import ProgramSearch
from engine.searches.search import Search
from engine.state import State
from engine.studies.study import Record, RunSpec
from engine.studies.tartarus.config import TartarusConfig
from engine.studies.tartarus.costs import run_costs
from engine.tartarus.world import Boards


class GenerationRecord(NamedTuple):
    generation: int
    best_fitness: float
    mean_fitness: float
    best_size: int
    mean_size: float
    memory_share: float


class IndividualRecord(NamedTuple):
    """The best agent of a generation, as `Agent.stored` has it."""

    generation: int
    fitness: float
    size: int
    program: str


class ChampionRecord(NamedTuple):
    """The best program of a run's last generation. `margin` is 0 when the true score covers every start."""

    generation: int
    best_fitness: float
    true_score: float
    margin: float
    starts: int
    size: int
    program: str
    held_out_score: float | None = None  # On the starts that a controller's search never saw.


class SearchWork:
    """The best agent of the last generation is the champion."""

    def __init__(self, config: TartarusConfig, run: RunSpec, state: State | None) -> None:
        self.config, agent = config, agent_of(run)
        self.search = _search_for(config, agent, run.seed, state)
        self.parts, self.costs = Parts(state), run_costs(config, agent)
        self.unscored = None  # The champion, until it has its true score.
        if state and "unscored" in state:
            self.unscored = IndividualRecord(*json.loads(state["unscored"].tobytes()))

    @property
    def progress(self) -> float:
        """By expected time, because later generations take longer."""
        if self.search.progress == 1 and not self.unscored:
            return 1.0
        return self.costs.seconds_until(self.search.progress) / self.costs.all_seconds

    def advance(self) -> Sequence[Record]:
        records: list[Record] = []
        if not self.unscored:
            with self.parts.step():
                records += self._search()
        if self.unscored:
            with self.parts.step():
                records.append(self._champion(self.unscored))
                self.unscored = None
        return records

    def _search(self) -> list[Record]:
        search, records = self.search, list[Record]()
        reports = search.advance(self.parts)
        text = reports[0].best.stored if reports else ""
        for report in reports:
            best = IndividualRecord(report.generation, report.best_fitness, report.best_size, text)
            records += [GenerationRecord(*(getattr(report, f) for f in GenerationRecord._fields)), best]
        if search.progress == 1:
            self.unscored = best
        return records

    def _champion(self, best: IndividualRecord) -> ChampionRecord:
        agent = load_agent(best.program, world := self.config.world)
        score, held_out = true_score(agent, self.parts), None
        if isinstance(self.search, ControllerSearch) and len(starts := self.search.held_out):
            held_out = total(score_starts(agent, Boards(world, starts))) / len(starts)
        scores = best.fitness, score.mean, score.margin, score.starts
        return ChampionRecord(best.generation, *scores, best.size, best.program, held_out)

    def save(self) -> State:
        state = self.search.save() | self.parts.save()
        if self.unscored:
            state["unscored"] = np.frombuffer(json.dumps(self.unscored).encode(), np.uint8)
        return state


def _search_for(config: TartarusConfig, agent: AgentKind, seed: int, state: State | None) -> Search:
    if agent == "controller":
        return ControllerSearch(config.controller, config.generations, seed, state)
    world, vocabulary, founder = config.world, VOCABULARIES[agent], config.founder_of(agent)
    if config.is_bred(agent):
        return Evolution(world, config, vocabulary, seed, state, founder)
    founder = founder or Program(bytes([0]), b"", config.memory_size)
    return ProgramSearch(world, config.annealing, vocabulary, founder, config.generations, seed, state)


def agent_of(run: RunSpec) -> AgentKind:
    return cast(AgentKind, run.labels["agent"])
