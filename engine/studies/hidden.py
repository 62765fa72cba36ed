"""Scoring agents on hidden episodes, for a course's assignments.

It is in no registry of studies: its config holds a secret, so no form, file or archive may make or show one.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import JsonValue

from engine.agents.files import load_agent
from engine.errors import InputError
from engine.examples import BASELINES, example_agent
from engine.pausing import Parts
from engine.playing.agent import Agent, Cell, Memory
from engine.playing.draws import Draws
from engine.playing.scoring import score_starts, summed_up
from engine.playing.world import Bytes, Starts, TestSet, World
from engine.searches.methods import Blind, Dice, Reactive
from engine.searches.search import Search, SearchMethod
from engine.seeds import derive_seed
from engine.settings import Settings
from engine.state import State
from engine.studies.storage import RUN_BYTES
from engine.studies.study import Config, Record, Rows, RunSpec, Study, Summary, Table
from engine.tartarus.world import Tartarus
from engine.worlds.registry import make_world

HIDDEN = "hidden"
RANDOM = "random-moves"
MOST_EPISODES = 2048  # Few enough that a whole class can hand in large networks at once.
SEARCH_EDITS = 20_000
MOST_SEARCH_SECONDS = 30  # A world in which a baseline would take longer to find does without it.
_SEARCHES: Mapping[str, type[SearchMethod[Any]]] = {each.name: each for each in (Reactive, Dice, Blind)}
_LACKS = {"reactive": "No memory", "dice": "Random numbers, but no memory", "blind": "Memory, but no senses"}


class HiddenScoreRecord(NamedTuple):
    score: float
    margin: float  # Half the width of its 95% interval.
    episodes: int
    found: str  # The agent, as `Agent.stored` has it, if the run had to search for it.


class Entrant(Settings):
    """An agent as `Agent.stored` has it. Without a `text`, it is the baseline that `key` names."""

    key: str
    text: str = ""

    @property
    def title(self) -> str:
        return self.key.capitalize().replace("-", " ")


class RandomAgent(Agent):
    """Every action is equally likely, at every step."""

    def __init__(self, world: World) -> None:
        self.world = world

    def begin(self, count: int) -> Memory:
        return np.zeros((count, 0), np.uint8)

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        chance = (draws or Draws.fresh(len(seen))).uniform()
        return (chance * len(self.world.actions)).astype(np.uint8), memory

    @property
    def cells(self) -> Sequence[Cell]:
        return ()

    @property
    def kind(self) -> str:
        return RANDOM


def baselines(world: World) -> list[Entrant]:
    """The standard game of Tartarus has the lab's own. For any other world they are searched for."""
    if isinstance(world, Tartarus) and world.has_standard_world():
        own = [
            Entrant(key=name.removeprefix("baseline-"), text=example_agent(name).stored) for name in BASELINES
        ]
    else:
        own = [Entrant(key=key) for key in _SEARCHES if _can_be_found(key, world)]
    return [Entrant(key=RANDOM), *own]


def about_baseline(entrant: Entrant) -> str:
    if entrant.key == RANDOM:
        return "Every action is equally likely"
    origin = "the lab's example" if entrant.text else f"the best found in {SEARCH_EDITS:,} edits"
    return f"{_LACKS[entrant.key]}: {origin}"


def _method(key: str) -> SearchMethod[Any]:
    kind = _SEARCHES[key]
    return kind(kind.settings_type.model_validate({"evaluations": SEARCH_EDITS, "contenders": 1}))


def _can_be_found(key: str, world: World) -> bool:
    try:
        _method(key).check(world)
    except InputError:
        return False
    return _method(key).cost(world) <= MOST_SEARCH_SECONDS


def episode_count(world: World) -> int:
    return min(world.test_size, MOST_EPISODES)


def scoring_seconds(agent: Agent) -> float:
    """Roughly, at the rate that analyses are estimated by."""
    world = agent.world
    return 0.01 + episode_count(world) * world.step_count * 2e-12 * (world.step_work + 2 * agent.step_work)


class HiddenConfig(Config):
    """Scoring on hidden episodes"""

    study: Literal["hidden"] = "hidden"
    world_name: str
    world_settings: dict[str, JsonValue]
    secret: str  # Far longer than a `seed`, which could be found by trying them all against known scores.
    entrants: tuple[Entrant, ...]

    @cached_property
    def world(self) -> World:
        return make_world(self.world_name, **self.world_settings)

    def chosen(self) -> dict[str, Any]:
        return {self.world_name: self.world}

    def entrant(self, key: str) -> Entrant:
        return next(each for each in self.entrants if each.key == key)

    def episodes(self) -> Starts:
        """They depend on the world and the secret alone, as do the draws of an agent that throws dice."""
        seeds = (derive_seed(0, self.secret, use) for use in ("episodes", "draws"))
        return self.world.sample(episode_count(self.world), *seeds)

    def stored_bytes(self) -> float:
        return sum(RUN_BYTES + len(each.text) for each in self.entrants)


class HiddenWork:
    """The search for a baseline, if it needs one, and then the score."""

    def __init__(self, config: HiddenConfig, run: RunSpec, state: State | None) -> None:
        self.config, self.entrant, self.parts = config, config.entrant(run.key), Parts(state)
        self.found = state["found"].tobytes().decode() if state and "found" in state else ""
        self.search: Search | None = None
        self.is_scored = False
        if not (self.entrant.text or self.found or run.key == RANDOM):
            self.search = _method(run.key).start(config.world, run.seed, state)

    @property
    def progress(self) -> float:
        if self.is_scored:
            return 1.0
        return 0.9 * (self.search.progress if self.search else bool(self.found))

    def advance(self) -> Sequence[Record]:
        with self.parts.step():
            if not self.search:
                return [self._score()]
            reports = self.search.advance(self.parts)
            if self.search.progress == 1:
                self.found, self.search = reports[-1].best.stored, None
        return []

    def _score(self) -> HiddenScoreRecord:
        text, world, starts = self.entrant.text or self.found, self.config.world, self.config.episodes()
        agent = load_agent(text, world) if text else RandomAgent(world)
        score = summed_up(score_starts(agent, starts, parts=self.parts), TestSet(starts))
        self.is_scored = True
        return HiddenScoreRecord(score.mean, score.margin, score.starts, self.found)

    def save(self) -> State:
        own = self.search.save() if self.search else {"found": np.frombuffer(self.found.encode(), np.uint8)}
        return own | self.parts.save()


class HiddenStudy(Study[HiddenConfig]):
    config_type = HiddenConfig
    title = "Scoring on hidden episodes"

    @classmethod
    def of(cls, world: World, secret: str, entrants: Sequence[Entrant]) -> HiddenStudy:
        settings = world.model_dump(mode="json")
        return cls(
            HiddenConfig(
                world_name=world.name, world_settings=settings, secret=secret, entrants=tuple(entrants)
            )
        )

    def runs(self) -> list[RunSpec]:
        """A run's seed is for its search alone, which must know nothing of the hidden episodes."""
        return [
            RunSpec(
                each.key,
                each.title,
                {},
                derive_seed(self.config.seed, each.key),
                self._cost(each),
            )
            for each in self.config.entrants
        ]

    def _cost(self, entrant: Entrant) -> float:
        world = self.config.world
        if entrant.text or entrant.key == RANDOM:
            return scoring_seconds(load_agent(entrant.text, world) if entrant.text else RandomAgent(world))
        return _method(entrant.key).cost(world)

    def start(self, run: RunSpec, needed: Rows, state: State | None) -> HiddenWork:
        return HiddenWork(self.config, run, state)

    def tables(self) -> Mapping[str, Table]:
        return {}

    def files(self, rows: Rows) -> Iterator[tuple[str, str]]:
        return iter(())

    def summary(self, rows: Rows) -> Summary:
        return Summary("", [], [], [])

    @classmethod
    def warm_up(cls) -> None:
        """Its kernels are those of the arena."""
