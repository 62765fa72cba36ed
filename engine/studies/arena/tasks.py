"""Tasks: a world with one value for each of its settings. Lists in a world's group give several."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from engine.errors import ConfigError
from engine.playing.world import World
from engine.settings import as_typed
from engine.validation import validated
from engine.words import listing

MOST_TASKS = 50  # Of one world.
Lists = Mapping[str, Sequence[Any]]  # By the name of a setting within its world's group.


class Task(NamedTuple):
    world: World
    listed: tuple[str, ...] = ()  # The settings that tell it from its world's other tasks.

    def typed(self, setting: str) -> str:
        return as_typed(getattr(self.world, setting))

    @property
    def key(self) -> str:
        """For addresses and file names: "nback-31-2"."""
        return "-".join(
            [self.world.name, *(re.sub("[^A-Za-z0-9]", "_", self.typed(each)) for each in self.listed)]
        )

    @property
    def detail(self) -> str:
        """Its knob and its listed settings: "back 31, decks 2"."""
        return self.describe(self._with_knob(self.listed))

    @property
    def label(self) -> str:
        return self.world.title() + (self.detail and f" ({self.detail})")

    @property
    def settings(self) -> str:
        """Its knob and all that is not the default, whatever the other tasks are: "back=31 decks=2"."""
        changed = self._with_knob(list(self.world.model_dump(exclude_defaults=True)))
        return " ".join(f"{name}={self.typed(name)}" for name in changed)

    def describe(self, settings: Sequence[str]) -> str:
        return ", ".join(f"{name.replace('_', ' ')} {self.typed(name)}" for name in settings)

    def _with_knob(self, settings: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.world.knob, *settings))))


def tasks_of(first: World, lists: Lists, is_paired: bool) -> list[Task]:
    """Every combination of the lists' values, or the first of each, then the second. Values may be text."""
    if not lists:
        return [Task(first)]
    given = first.model_dump()
    worlds = list(
        dict.fromkeys(
            _checked(first, given | dict(zip(lists, values, strict=True)))
            for values in _combinations(first.name, lists, is_paired)
        )
    )
    listed = tuple(name for name in lists if len({getattr(world, name) for world in worlds}) > 1)
    return [Task(world, listed) for world in worlds]


def lists_of(tasks: Sequence[Task], is_paired: bool) -> dict[str, tuple[Any, ...]]:
    """The shortest from which `tasks_of` gives them again."""
    values = {name: [getattr(task.world, name) for task in tasks] for name in tasks[0].listed}
    return {name: tuple(own if is_paired else dict.fromkeys(own)) for name, own in values.items()}


def _combinations(world: str, lists: Lists, is_paired: bool) -> list[tuple[Any, ...]]:
    lengths = {f"{world}.{name}": len(values) for name, values in lists.items()}
    longest = max(lengths, key=lengths.__getitem__)
    if is_paired and len({*lengths.values()} - {1}) > 1:
        have = listing([f"{name} has {count}" for name, count in lengths.items() if count > 1])
        raise ConfigError({longest: f"paired lists must have equally many values, but {have}"})
    if (count := lengths[longest] if is_paired else math.prod(lengths.values())) > MOST_TASKS:
        raise ConfigError({longest: f"the lists make {count:,} tasks of {world}; the limit is {MOST_TASKS}"})
    if is_paired:
        return [tuple(values[place % len(values)] for values in lists.values()) for place in range(count)]
    return list(product(*lists.values()))


def _checked(first: World, settings: Mapping[str, Any]) -> World:
    try:
        return validated(type(first), settings)
    except ConfigError as error:
        causes = error.problems.items()
        raise ConfigError({f"{first.name}.{name}".rstrip("."): cause for name, cause in causes}) from None
