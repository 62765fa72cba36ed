"""Which agents to analyse, in which world, and what that costs."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, Self

from pydantic import (
    Field,
    JsonValue,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from engine.agents.files import load_agent
from engine.errors import InputError
from engine.inside.mental_models import MOST_GAMES, holders
from engine.inside.recording import Playback, check_recording, read_recording
from engine.playing.agent import Agent, Anatomy
from engine.playing.rollout import all_damage
from engine.playing.world import World
from engine.settings import Settings, setting
from engine.studies.storage import ROW_BYTES, RUN_BYTES
from engine.studies.study import Config
from engine.tartarus.settings import WorldSettings
from engine.tartarus.world import Tartarus
from engine.validation import validated
from engine.worlds.registry import WORLDS

MOST_AGENTS = 200
MOST_SECONDS = 600  # For one agent.
BOARDS = 20_480
SLOW_WORK = 3 * 10**12  # For all the damage to a slow agent, in the units of `step_work`: about 20 s.
MOST_SLOW_BOARDS, WHOLE_FACTOR = 2000, 20  # Its memory as a whole is traded in so many times as many games.
FEWEST_BOARDS = 100
OUTSIDE = "outside"


class Subject(Settings):
    """An agent to analyse, as `Agent.stored` has it. An outside agent has a Recording as its text."""

    name: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,79}$")
    agent: str = Field(pattern=r"^[a-z][a-z0-9_-]{0,79}$")  # Its kind, or the learner that found it.
    text: str

    @property
    def is_recorded(self) -> bool:
        return self.agent == OUTSIDE

    def load(self, world: World) -> Agent:
        return (
            Playback(read_recording(self.text), world) if self.is_recorded else load_agent(self.text, world)
        )


class _Build(NamedTuple):
    """What decides the cost of analysing an agent."""

    nodes: int
    kinds_of_damage: int
    harmful_share: float  # Of those: the rest need no play.
    holders: int
    uses_memory: bool
    draws: bool
    anatomy: Anatomy
    is_slow: bool


@lru_cache(maxsize=2 * MOST_AGENTS)
def _build_of(subject: Subject, world: World) -> _Build:
    agent = subject.load(world)
    damage = all_damage(agent)
    asked = damage[::7]  # Asking takes a translation of the program.
    return _Build(
        agent.step_work,
        len(damage),
        (0.5 + sum(not agent.ignores(each) for each in asked)) / (0.5 + len(asked)),
        len(holders(agent)),
        agent.uses_memory,
        not agent.is_deterministic,
        agent.anatomy,
        agent.is_slow,
    )


def anatomy_of(subject: Subject, world: World) -> Anatomy:
    return _build_of(subject, world).anatomy


def analysis_of(world: World, subjects: Sequence[Any]) -> dict[str, Any]:
    """A config. Tartarus has its settings among the study's own."""
    settings = world.model_dump(mode="json")
    place: dict[str, Any] = settings if world.is_default else {"plays_in": {"name": world.name, **settings}}
    given = (each if isinstance(each, Subject) else Subject.model_construct(**each) for each in subjects)
    builds = (_build_of(each, world) for each in given if not each.is_recorded)
    work = max((each.nodes * each.kinds_of_damage for each in builds if each.is_slow), default=0)
    if work:
        affordable = round(SLOW_WORK // (work * world.step_count), -2)
        place["boards"] = min(max(affordable, FEWEST_BOARDS), MOST_SLOW_BOARDS)
    return {"study": "analysis", **place, "subjects": list(subjects)}


def _world_in(config: Mapping[str, Any], stand_ins: Mapping[str, Any]) -> World:
    if plays_in := config.get("plays_in"):
        settings = dict(plays_in)
        name = str(settings.pop("name", ""))
        world: World = validated(stand_ins.get(name) or WORLDS.named(name), settings)
        return world
    return Tartarus(**{name: config[name] for name in WorldSettings.model_fields if name in config})


class AnalysisConfig(WorldSettings, Config):
    """Analysis"""

    study: Literal["analysis"] = "analysis"
    boards: int = setting(
        BOARDS,
        "Boards",
        "Each damaged agent plays the same fresh episodes.",
        "ours",
        ge=FEWEST_BOARDS,
        le=100_000,
    )
    plays_in: dict[str, JsonValue] | None = None  # The `name` and settings of a world other than Tartarus.
    is_score_only: bool = False
    subjects: tuple[Subject, ...] = Field(min_length=1, max_length=MOST_AGENTS)

    @field_validator("subjects", mode="wrap")
    @classmethod
    def _are_agents(cls, given: Any, read: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        """One that is a Subject already has been checked."""
        subjects = read(given)
        if len({subject.name for subject in subjects}) < len(subjects):
            raise ValueError("two agents have the same name")
        if len(subjects) > 1 and any(subject.is_recorded for subject in subjects):
            raise ValueError("a recorded agent has an analysis to itself")
        for subject, raw in zip(subjects, given, strict=True):
            if not isinstance(raw, Subject):
                if subject.is_recorded:
                    check_recording(read_recording(subject.text), _world_in(info.data, cls.stand_ins))
                _build_of(subject, _world_in(info.data, cls.stand_ins))
        return subjects

    @model_validator(mode="after")
    def _fits_its_world(self) -> Self:
        if self.plays_in and Tartarus.of(self) != Tartarus():
            raise ValueError(f"the settings of Tartarus do not apply to {self.plays_in.get('name')}")
        if self.step_count < 2 and not self.is_score_only:
            raise ValueError("an analysis needs games of at least 2 steps")
        return self

    @model_serializer(mode="wrap")
    def _without_unused(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unused = {*WorldSettings.model_fields} if self.plays_in else {"plays_in"}
        if not self.is_score_only:
            unused.add("is_score_only")
        return {name: value for name, value in write(self).items() if name not in unused}

    @cached_property
    def world(self) -> World:
        return _world_in(vars(self), self.stand_ins)

    def chosen(self) -> dict[str, Any]:
        return {self.world.name: self.world}

    @property
    def facts(self) -> Sequence[str]:
        return [] if self.is_score_only else list(self.world.fact_labels)

    def subject(self, name: str) -> Subject:
        return next(subject for subject in self.subjects if subject.name == name)

    def anatomy(self, name: str) -> Anatomy:
        return anatomy_of(self.subject(name), self.world)

    def check_limits(self) -> None:
        for each in self.subjects:
            if each.is_recorded:
                raise InputError("this agent was recorded elsewhere, and its code is not here to run again")
            if self.cost(each) > MOST_SECONDS:
                raise InputError(
                    f"{each.name} would take over the limit of {MOST_SECONDS} s; use fewer boards or steps"
                )

    def stored_bytes(self) -> float:
        return sum(
            2 * RUN_BYTES + len(each.text) + ROW_BYTES * self.record_count(each) for each in self.subjects
        )

    def record_count(self, subject: Subject) -> int:
        build = _build_of(subject, self.world)
        return 1 + build.kinds_of_damage + len(self.facts) * build.holders

    def whole_games(self, subject: Subject) -> int:
        """For trades of memory as a whole, on which verdicts rest. They need more games than damage does."""
        if not _build_of(subject, self.world).is_slow:
            return self.boards
        return max(self.boards, min(WHOLE_FACTOR * self.boards, BOARDS))

    def step_seconds(self, subject: Subject) -> list[float]:
        """For the scores, each kind of damage and the mental models, as fitted to real analyses."""
        world, build = self.world, _build_of(subject, self.world)
        moves, lanes = self.boards * world.step_count, 2e-12 * (world.step_work + 2 * build.nodes)
        stepped = 1e-4 * world.step_count + moves * (5e-9 + 2e-11 * world.step_work + lanes)
        damaged = 2e-4 + 5e-8 * build.nodes + build.harmful_share * stepped
        games = min(self.boards, MOST_GAMES)
        trades = build.uses_memory * (1 + (build.holders - 1) * build.harmful_share)
        probing = build.uses_memory * (0.1 + games * (1e-5 + 1e-6 * build.holders))
        models = 0.01 + (3 + 1.3 * trades) * stepped * games / self.boards + probing
        if (whole := self.whole_games(subject)) > self.boards:
            models += 4.3 * stepped * whole / self.boards
        tested = world.test_size * (4 if build.draws else 1) * world.step_count
        scores = 0.01 + (moves + 4 * tested) * lanes + 5e-9 * self.boards * world.step_work
        if self.is_score_only:
            return [scores]
        return [scores, *[damaged] * build.kinds_of_damage, *[models] * bool(self.facts)]

    def cost(self, subject: Subject) -> float:
        return sum(self.step_seconds(subject))
