"""One search for an agent, and the records that it leaves."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from engine.gp.language import Program
from engine.state import State
from engine.studies.study import Record, RunSpec
from engine.studies.tartarus.config import TartarusConfig
from engine.tartarus.files import store_agent
from engine.tartarus.scoring import score_starts, true_score
from engine.tartarus.search.controllers import ControllerSearch
from engine.tartarus.search.evolution import Evolution
from engine.tartarus.search.programs import ProgramSearch
from engine.tartarus.settings import AgentType


class GenerationRecord(NamedTuple):
    generation: int
    best_fitness: float
    mean_fitness: float
    best_size: int
    mean_size: float
    memory_share: float


class IndividualRecord(NamedTuple):
    """The best agent of a generation, as `store_agent` writes it."""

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
        founder = config.founder_of(agent)
        self.search: Evolution | ProgramSearch | ControllerSearch
        if agent == "controller":
            self.search = ControllerSearch(config.controller, config.generations, run.seed, state)
        elif config.is_bred(agent):
            self.search = Evolution(config, config, agent, run.seed, state, founder)
        else:
            founder = founder or Program(bytes([0]), b"", config.memory_size)
            self.search = ProgramSearch(
                config, config.annealing, agent, founder, config.generations, run.seed, state
            )

    @property
    def progress(self) -> float:
        return self.search.progress

    def advance(self) -> Sequence[Record]:
        records: list[Record] = []
        reports = [self.search.advance()] if isinstance(self.search, Evolution) else self.search.advance()
        for report in reports:
            best = IndividualRecord(
                report.generation, report.best_fitness, report.best_size, store_agent(report.best)
            )
            records += [GenerationRecord(*(getattr(report, f) for f in GenerationRecord._fields)), best]
        if self.progress == 1:
            score, held_out = true_score(report.best, self.config), None
            if isinstance(self.search, ControllerSearch) and len(starts := self.search.held_out):
                held_out = int(score_starts(report.best, self.config, starts).sum()) / len(starts)
            scores = best.fitness, score.mean, score.margin, score.starts
            records.append(ChampionRecord(best.generation, *scores, best.size, best.program, held_out))
        return records

    def save(self) -> State:
        return self.search.save()


def agent_of(run: RunSpec) -> AgentType:
    return cast(AgentType, run.labels["agent"])
