"""The settings of an experiment in the arena, and what they cost."""

from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.errors import InputError
from engine.gp.settings import MAX_GENERATIONS
from engine.playing.world import World
from engine.searches.ladder import Ladder
from engine.searches.perfection import UntilPerfect
from engine.searches.registry import SEARCHES
from engine.searches.search import Search, SearchMethod
from engine.settings import setting
from engine.state import State
from engine.studies.searching.costs import (
    AGENT_BYTES,
    CURVE_BYTES,
    NODE_BYTES,
    REPORT_BYTES,
    Costs,
    in_stretches,
)
from engine.studies.study import Config
from engine.worlds.registry import WORLDS

CHAMPION_SECONDS = 0.02


class Pair(NamedTuple):
    """A learner in a world."""

    world: World
    learner: SearchMethod[Any]
    rungs: tuple[World, ...] = ()  # Below the world, if it climbs a ladder.
    stops_when_perfect: bool = False

    @property
    def uses_ladder(self) -> bool:
        return bool(self.rungs)

    def start(self, seed: int, state: State | None) -> Ladder:
        return Ladder(self._search, [*self.rungs, self.world], seed, state)

    def _search(self, rung: World, seed: int, state: State | None) -> Search:
        search = self.learner.start(rung, seed, state)
        return (
            UntilPerfect(search, rung, seed, state)
            if self.stops_when_perfect and rung is self.world
            else search
        )

    @property
    def key(self) -> str:
        return f"{self.world.name}-{self.learner.name}"

    @property
    def costs(self) -> Costs:
        """In one stretch, in which the best agent changes at most reports."""
        learner = self.learner
        stored = learner.report_count * (REPORT_BYTES + 0.7 * (AGENT_BYTES + NODE_BYTES * learner.agent_size))
        ends, seconds, stored = np.array([[1], [learner.cost(self.world)], [stored]])
        return in_stretches(ends, seconds, stored, CHAMPION_SECONDS, learner.checkpoint_bytes)

    def check(self) -> None:
        try:
            self.learner.check(self.world)
            if self.learner.report_count > MAX_GENERATIONS + 1:
                raise InputError(f"A run has at most {MAX_GENERATIONS:,} generations.")
        except InputError as error:
            raise InputError(f"{self.learner.label} cannot learn {self.world.name}. {error}") from None


class ArenaConfig(Config):
    """Experiment"""

    registries = {"worlds": WORLDS, "learners": SEARCHES}
    study: Literal["arena"] = "arena"
    worlds: tuple[str, ...] = setting(
        ("tartarus",), "Worlds", "The tasks to learn. Each has its settings below.", min_length=1
    )
    learners: tuple[str, ...] = setting(
        ("gp", "reactive", "dice"),
        "Learners",
        "Each learns from rewards alone. The baselines lack memory (Reactive, Dice) or senses (Blind).",
        min_length=1,
    )
    replicates: int = setting(
        10, "Replicates", "Independent runs of each learner in each world.", ge=1, le=2500
    )
    ladder: bool = setting(
        False,
        "Ladder",
        "Every learner begins on easier settings of a world that has some, and climbs as it masters them.",
    )
    stop_when_perfect: bool = setting(
        True,
        "Stop when perfect",
        "A run ends once its best agent has the top score in a thousand fresh episodes.",
    )

    def pair(self, world: str, learner: str) -> Pair:
        task, method = self.value_of(world), self.entry("learners", learner)(self.value_of(learner))
        return Pair(task, method, tuple(task.easier()) if self.ladder else (), self.stop_when_perfect)

    @property
    def pairs(self) -> list[Pair]:
        return [self.pair(*names) for names in product(self.worlds, self.learners)]

    def stored_bytes(self) -> float:
        return sum(
            CURVE_BYTES * pair.learner.report_count + self.replicates * pair.costs.all_bytes
            for pair in self.pairs
        )

    def check_limits(self) -> None:
        keys = [pair.key for pair in self.pairs]
        for pair in self.pairs:
            pair.check()
            if keys.count(pair.key) > 1:
                raise InputError(f"two pairs of a world and a learner would both be named {pair.key}")
