"""One search for an agent, and the records that it leaves."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.agents.files import load_agent
from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.playing.scoring import true_score
from engine.playing.world import World
from engine.searches.search import Search
from engine.state import State
from engine.studies.searching.costs import Costs
from engine.studies.study import Record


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

    def __init__(self, search: Search, world: World, costs: Costs, state: State | None) -> None:
        self.search, self.world, self.costs, self.parts = search, world, costs, Parts(state)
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
        agent = load_agent(best.program, self.world)
        score = true_score(agent, self.parts)
        scores = best.fitness, score.mean, score.margin, score.starts
        return ChampionRecord(best.generation, *scores, best.size, best.program, self._held_out_score(agent))

    def _held_out_score(self, champion: Agent) -> float | None:
        return None

    def save(self) -> State:
        state = self.search.save() | self.parts.save()
        if self.unscored:
            state["unscored"] = np.frombuffer(json.dumps(self.unscored).encode(), np.uint8)
        return state
