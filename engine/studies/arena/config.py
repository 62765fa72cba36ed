"""The settings of an experiment in the arena, and what they cost."""

from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from engine.errors import InputError
from engine.gp.settings import MAX_GENERATIONS
from engine.playing.world import World
from engine.searches.checking import CheckedSearch
from engine.searches.ladder import Ladder
from engine.searches.perfection import UntilPerfect
from engine.searches.registry import SEARCHES
from engine.searches.search import Search, SearchMethod
from engine.settings import group_of, setting
from engine.state import State
from engine.studies.arena.tasks import Lists, Task, lists_of, tasks_of
from engine.studies.searching.costs import (
    AGENT_BYTES,
    CURVE_BYTES,
    NODE_BYTES,
    REPORT_BYTES,
    Costs,
    in_stretches,
)
from engine.studies.storage import ROW_BYTES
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
        search = CheckedSearch(self.learner.start(rung, seed, state), self.learner.label)
        return (
            UntilPerfect(search, rung, seed, state)
            if self.stops_when_perfect and rung is self.world
            else search
        )

    @property
    def costs(self) -> Costs:
        """In one stretch, in which the best agent changes at most reports."""
        learner = self.learner
        agent = AGENT_BYTES + NODE_BYTES * learner.agent_size
        stored = learner.report_count * (REPORT_BYTES + ROW_BYTES + 0.7 * agent)  # The row has its time.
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
        ("tartarus",),
        "Worlds",
        "A ticked world has its settings below. A list there, such as 3, 31, gives several tasks of it.",
        min_length=1,
    )
    learners: tuple[str, ...] = setting(
        ("gp", "reactive", "dice"),
        "Learners",
        "Each learns from rewards alone. Three are baselines: Reactive has no memory, "
        "Dice has random numbers in its place, and Blind has no senses.",
        min_length=1,
    )
    replicates: int = setting(
        10, "Replicates", "Independent runs of each learner on each task.", ge=1, le=2500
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
    lists: Literal["crossed", "paired"] = setting(
        "crossed",
        "Lists in one world",
        "Crossed lists give a task for every combination. Paired ones go together, first with first.",
    )
    # The world, the setting and its values. A world's group holds its first task; a dump has the lists there.
    task_lists: tuple[tuple[str, str, tuple[Any, ...]], ...] = Field((), exclude=True)

    @classmethod
    def makes_tasks(cls, setting: str) -> bool:
        """Whether a list in this setting, by its dotted name, gives tasks rather than a sweep."""
        return issubclass(group_of(cls.model_fields[setting.partition(".")[0]]) or object, World)

    def with_tasks(self, lists: Lists) -> Self:
        """From lists as typed, by dotted name. It must have been made with the first value of each."""
        by_world: dict[str, dict[str, Any]] = {}
        for name, values in lists.items():
            world, _, inner = name.partition(".")
            by_world.setdefault(world, {})[inner] = values
        is_paired, kept = self.lists == "paired", []
        for world, own in by_world.items():
            tasks = tasks_of(self.value_of(world), own, is_paired)
            kept += [(world, *each) for each in lists_of(tasks, is_paired).items()]
        return self.model_copy(update={"task_lists": tuple(kept)})

    @model_serializer(mode="wrap")
    def _with_lists(self, dump: SerializerFunctionWrapHandler) -> Any:
        settings = dump(self)
        for world, name, values in self.task_lists:
            settings[world][name] = ["auto" if value is None else value for value in values]
        return settings

    @property
    def tasks(self) -> list[Task]:
        return [task for world in self.worlds for task in self._tasks_of(world)]

    def _tasks_of(self, world: str) -> list[Task]:
        lists = {name: values for each, name, values in self.task_lists if each == world}
        return tasks_of(self.value_of(world), lists, self.lists == "paired")

    def cells(self) -> list[tuple[str, Task, Pair]]:
        """Each learner on each task, with the key that its runs share."""
        learners = [self.entry("learners", name)(self.value_of(name)) for name in self.learners]
        return [
            (f"{task.key}-{learner.name}", task, Pair(task.world, learner, rungs, self.stop_when_perfect))
            for task in self.tasks
            for rungs in [tuple(task.world.easier()) if self.ladder else ()]
            for learner in learners
        ]

    def stored_bytes(self) -> float:
        return sum(
            CURVE_BYTES * pair.learner.report_count + self.replicates * pair.costs.all_bytes
            for _, _, pair in self.cells()
        )

    def check_limits(self) -> None:
        keys = set()
        for key, _, pair in self.cells():
            pair.check()
            if key in keys:
                raise InputError(f"two pairs of a task and a learner would both be named {key}")
            keys.add(key)
