"""The analysis of given Tartarus agents: true score, damage to each part, and the map of mental models."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from engine.agents.files import as_written, load_agent, suffix
from engine.agents.kinds import AgentKind
from engine.errors import InputError
from engine.inside.damage import DamageRecord, assess
from engine.inside.mental_models import MOST_BOARDS, MOST_STATES, MOST_STEPS, ModelRecord, map_fact
from engine.pausing import Parts
from engine.playing.agent import Anatomy
from engine.playing.rollout import all_damage
from engine.playing.scoring import score_starts, total, true_score
from engine.seeds import derive_seed
from engine.settings import Settings, setting
from engine.state import State
from engine.studies.analysis.summary import ScoreRecord, summarise
from engine.studies.storage import ROW_BYTES, RUN_BYTES
from engine.studies.study import Cell, Config, Record, Rows, RunSpec, Study, Summary, Table
from engine.studies.tartarus.costs import LIVELY, game_seconds, true_seconds
from engine.tartarus.settings import WorldSettings
from engine.tartarus.world import Tartarus

MOST_AGENTS = 200
MOST_SECONDS = 600  # For one agent.


class Subject(Settings):
    """An agent to analyse, as `Agent.stored` has it."""

    name: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,79}$")
    agent: AgentKind
    text: str

    @field_validator("text")
    @classmethod
    def _is_an_agent(cls, text: str) -> str:
        _build_of(text)
        return text


class _Build(NamedTuple):
    """What decides the cost of analysing an agent."""

    nodes: int
    kinds_of_damage: int
    cells: int
    writes: bool
    draws: bool
    anatomy: Anatomy


@lru_cache(maxsize=2 * MOST_AGENTS)
def _build_of(text: str) -> _Build:
    agent = load_agent(text, Tartarus())
    damage = all_damage(agent)
    cells = min(agent.size, MOST_STATES) if agent.has_states else len(agent.cells)
    return _Build(
        agent.step_work,
        len(damage),
        cells,
        agent.kind not in ("reactive", "random"),
        not agent.is_deterministic,
        agent.anatomy,
    )


def anatomy_of(text: str) -> Anatomy:
    return _build_of(text).anatomy


class AnalysisConfig(WorldSettings, Config):
    """Analysis"""

    study: Literal["analysis"] = "analysis"
    boards: int = setting(
        20_480, "Boards", "Each damaged agent plays the same fresh boards.", "ours", ge=100, le=100_000
    )
    subjects: tuple[Subject, ...] = Field(min_length=1, max_length=MOST_AGENTS)

    @field_validator("subjects")
    @classmethod
    def _named_apart(cls, subjects: tuple[Subject, ...]) -> tuple[Subject, ...]:
        if len({subject.name for subject in subjects}) < len(subjects):
            raise ValueError("two agents have the same name")
        return subjects

    @model_validator(mode="after")
    def _has_a_past(self) -> Self:
        if self.step_count < 2:
            raise ValueError("an analysis needs games of at least 2 steps")
        return self

    @property
    def world(self) -> Tartarus:
        return Tartarus.of(self)

    def anatomy(self, name: str) -> Anatomy:
        return anatomy_of(self.subject(name).text)

    def check_limits(self) -> None:
        for each in self.subjects:
            if self.cost(each) > MOST_SECONDS:
                raise InputError(
                    f"{each.name} would take over the limit of {MOST_SECONDS} s; use fewer boards or steps"
                )

    def stored_bytes(self) -> float:
        return sum(
            2 * RUN_BYTES + len(each.text) + ROW_BYTES * self.record_count(each) for each in self.subjects
        )

    def record_count(self, subject: Subject) -> int:
        build = _build_of(subject.text)
        return 1 + build.kinds_of_damage + len(Tartarus.fact_labels) * (1 + build.cells)

    def step_seconds(self, subject: Subject) -> list[float]:
        """For the scores, each kind of damage and each fact, as fitted to real analyses."""
        build = _build_of(subject.text)
        damaged = (
            5e-4
            + 3e-8 * build.nodes
            + LIVELY * float(game_seconds(self, self.boards, build.nodes, loops=False))
        )
        logged = min(MOST_STEPS, MOST_BOARDS * self.step_count)
        fact = 0.005 + logged * (
            3e-7 + 6e-9 * self.box_count + 3e-11 * build.nodes + 6e-8 * build.cells * build.writes
        )
        scores = 1e-7 * self.boards * self.box_count + damaged + true_seconds(self, build.nodes, build.draws)
        return [scores, *[damaged] * build.kinds_of_damage, *[fact] * len(Tartarus.fact_labels)]

    def cost(self, subject: Subject) -> float:
        return sum(self.step_seconds(subject))

    def subject(self, name: str) -> Subject:
        return next(subject for subject in self.subjects if subject.name == name)


class AnalysisWork:
    """The intact agent's scores first, then each kind of damage, then each fact."""

    def __init__(self, config: AnalysisConfig, run: RunSpec, state: State | None) -> None:
        self.config, self.agent = config, load_agent(config.subject(run.key).text, config.world)
        self.damage, self.done = all_damage(self.agent), int(state["done"]) if state else 0
        self.boards = config.world.sample(config.boards, derive_seed(run.seed, "damage"))
        self.seed, self.parts = run.seed, Parts(state)
        self.seconds = config.step_seconds(config.subject(run.key))
        self.intact = state.get("intact") if state else None

    @property
    def progress(self) -> float:
        return sum(self.seconds[: self.done]) / sum(self.seconds)

    def advance(self) -> Sequence[Record]:
        records: Sequence[Record] = []
        if self.intact is None and self.done <= len(self.damage):
            with self.parts.step():
                self.intact = score_starts(self.agent, self.boards, parts=self.parts)
            return records
        with self.parts.step():
            records = self._measure(self.done - 1)
            self.done += 1
        return records

    def _measure(self, place: int) -> Sequence[Record]:
        if place >= len(self.damage):
            fact = list(self.agent.world.fact_labels)[place - len(self.damage)]
            return list(map_fact(self.agent, fact, self.seed, self.parts))
        assert self.intact is not None
        if place < 0:
            score, intact = true_score(self.agent, self.parts), total(self.intact)
            return [ScoreRecord(score.mean, score.margin, intact / len(self.intact), self.agent.size)]
        return [assess(self.agent, self.boards, self.damage[place], self.intact, self.parts)]

    def save(self) -> State:
        state = {"done": np.array(self.done), **self.parts.save()}
        if self.intact is not None and self.done <= len(self.damage):
            state["intact"] = self.intact
        return state


class AnalysisStudy(Study[AnalysisConfig]):
    config_type = AnalysisConfig
    title = "Analysis"
    kernels_from = "tartarus"

    def runs(self) -> list[RunSpec]:
        """All have one seed, so that they play the same boards."""
        config = self.config
        return [
            RunSpec(
                each.name,
                each.name,
                {"agent": each.agent},
                derive_seed(config.seed),
                config.cost(each),
            )
            for each in config.subjects
        ]

    def start(self, run: RunSpec, needed: Rows, state: State | None) -> AnalysisWork:
        return AnalysisWork(self.config, run, state)

    def tables(self) -> Mapping[str, Table]:
        def table(about: str, kind: type[NamedTuple], *derived: str) -> Table:
            columns = (*kind._fields, *derived)
            return Table(about, ("subject", "agent", *columns), partial(_lines, kind, columns))

        return {
            "results": table("One row for each agent", ScoreRecord),
            "damage": table("One row for each part and kind of damage", DamageRecord),
            "models": table("One row for each hidden fact and cell", ModelRecord, "is_found"),
        }

    def files(self, rows: Rows) -> Iterator[tuple[str, str]]:
        for each in self.config.subjects:
            yield f"{each.name}.{suffix(each.text)}", as_written(each.text, self.config.world)

    def summary(self, rows: Rows) -> Summary:
        return summarise(rows, self.config.world, self.config.boards, self.config.anatomy)

    @classmethod
    def warm_up(cls) -> None:
        """Its kernels are those of the Tartarus study."""


def _lines(kind: type[Record], columns: Sequence[str], rows: Rows) -> Iterator[Sequence[Cell]]:
    for run, record in rows.of(kind):
        yield run.key, run.labels["agent"], *(getattr(record, column) for column in columns)
