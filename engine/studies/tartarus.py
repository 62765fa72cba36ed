"""Teller's study: evolve each kind of agent several times, and score each run's champion."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import Literal, NamedTuple, cast, get_args

from pydantic import field_validator

from engine.gp.settings import EvolutionSettings
from engine.seeds import derive_seed
from engine.settings import setting
from engine.state import State
from engine.studies.study import Cell, Config, Group, Record, Rows, RunSpec, Study, Summary, Table
from engine.studies.teller import AGENTS, ChampionRecord, summarise
from engine.tartarus.agents import read_program, write_program
from engine.tartarus.evolution import Evolution
from engine.tartarus.scoring import true_score
from engine.tartarus.settings import AgentType, WorldSettings

SECONDS_PER_LANE_STEP = 4.5e-7
GROUPS = {agent: Group(agent, about.label, number) for number, (agent, about) in enumerate(AGENTS.items())}


class TartarusConfig(WorldSettings, EvolutionSettings, Config):
    """Experiment"""

    study: Literal["tartarus"] = "tartarus"
    agents: tuple[AgentType, ...] = setting(
        get_args(AgentType), "Agents", "The kinds of agent to evolve and compare.", "paper", min_length=1
    )
    replicates: int = setting(
        10, "Replicates", "Independent runs for each kind of agent.", "paper", ge=1, le=2500
    )

    @field_validator("agents")
    @classmethod
    def _in_usual_order(cls, agents: tuple[AgentType, ...]) -> tuple[AgentType, ...]:
        return tuple(agent for agent in AGENTS if agent in agents)

    def is_like_tellers(self) -> bool:
        """Whether everything that the paper states about a run is as it was there."""
        paper = TartarusConfig()
        stated = ("board_size", "box_count", "step_count", "memory_size", "generations")
        return all(getattr(self, name) == getattr(paper, name) for name in stated)


class GenerationRecord(NamedTuple):
    generation: int
    best_fitness: float
    mean_fitness: float
    best_size: int
    mean_size: float
    memory_share: float


class IndividualRecord(NamedTuple):
    """The best program of a generation."""

    generation: int
    fitness: float
    size: int
    program: str


class EvolutionWork:
    """One generation a step. The last one's best program is the champion."""

    def __init__(self, config: TartarusConfig, run: RunSpec, state: State | None) -> None:
        self.config = config
        self.evolution = Evolution(config, config, agent_of(run), run.seed, state)

    @property
    def progress(self) -> float:
        return self.evolution.generation / (self.config.generations + 1)

    def advance(self) -> Sequence[Record]:
        report = self.evolution.advance()
        text = " ".join(write_program(report.best).split())
        best = IndividualRecord(report.generation, report.best_fitness, report.best_size, text)
        records: list[Record] = [
            GenerationRecord(*(getattr(report, f) for f in GenerationRecord._fields)),
            best,
        ]
        if self.progress == 1:
            score = true_score(report.best, self.config)
            records.append(
                ChampionRecord(
                    best.generation, best.fitness, score.mean, score.margin, score.starts, best.size, text
                )
            )
        return records

    def save(self) -> State:
        return self.evolution.save()


class TartarusStudy(Study[TartarusConfig]):
    config_type = TartarusConfig
    title = "Tartarus"
    measure = "True score"
    sweep_caveats = {
        "memory_size": "M is also the range of every value, and sets how outputs map to actions, "
        "so a sweep of M changes the language as well as the amount of memory.",
        "board_size": "Larger boards hold more boxes, so their scores are not on one scale.",
    }
    extendable = ("replicates", "generations")
    closing_records = (ChampionRecord,)

    def runs(self) -> list[RunSpec]:
        config = self.config
        lane_steps = (
            config.population * (config.generations + 1) * ceil(config.boards / 64) * config.step_count
        )
        return [
            RunSpec(
                key=f"{agent}-{replicate}",
                title=f"{AGENTS[agent].label}, replicate {replicate}",
                labels={"agent": agent, "replicate": replicate},
                seed=derive_seed(config.seed, agent, replicate),
                cost=lane_steps * SECONDS_PER_LANE_STEP,
            )
            for replicate in range(1, config.replicates + 1)
            for agent in config.agents
        ]

    def start(self, run: RunSpec, needed: Rows, state: State | None) -> EvolutionWork:
        return EvolutionWork(self.config, run, state)

    def group_of(self, run: RunSpec) -> Group:
        return GROUPS[agent_of(run)]

    def outcomes(self, rows: Rows) -> Iterator[tuple[Group, None, float]]:
        return ((self.group_of(run), None, best.true_score) for run, best in rows.of(ChampionRecord))

    def tables(self) -> Mapping[str, Table]:
        identity = ("agent", "replicate", "seed")
        scores = ("best_fitness", "true_score", "true_score_margin", "starts", "size", "champion")
        return {
            "results": Table("One row for each finished run", (*identity, *scores), _result_rows),
            "generations": Table(
                "One row for each generation of each run",
                (*identity, *GenerationRecord._fields),
                _generation_rows,
            ),
        }

    def files(self, rows: Rows) -> Iterator[tuple[str, str]]:
        for run, champion in rows.of(ChampionRecord):
            yield f"{run.key}.lisp", indented(champion.program)

    def summary(self, rows: Rows) -> Summary:
        champions: dict[AgentType, list[ChampionRecord]] = {}
        for run, champion in rows.of(ChampionRecord):
            champions.setdefault(agent_of(run), []).append(champion)
        return summarise(champions, self.config.is_like_tellers())

    @classmethod
    def warm_up(cls) -> None:
        study = cls(TartarusConfig(agents=("memory-adf",), replicates=1, generations=1, population=20))
        work = EvolutionWork(study.config, study.runs()[0], None)
        while work.progress < 1:
            work.advance()


def agent_of(run: RunSpec) -> AgentType:
    return cast(AgentType, run.labels["agent"])


def indented(stored_program: str) -> str:
    return write_program(read_program(stored_program)).rstrip() + "\n"


def _identity(run: RunSpec) -> tuple[Cell, ...]:
    return run.labels["agent"], run.labels["replicate"], run.seed


def _result_rows(rows: Rows) -> Iterator[Sequence[Cell]]:
    for run, best in rows.of(ChampionRecord):
        scores = best.best_fitness, best.true_score, best.margin, best.starts, best.size
        yield *_identity(run), *scores, f"{run.name}.lisp"


def _generation_rows(rows: Rows) -> Iterator[Sequence[Cell]]:
    for run, generation in rows.of(GenerationRecord):
        yield *_identity(run), *generation
