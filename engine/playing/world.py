"""What a world offers. Only `senses`, `actions`, `step_count` and `begin` have no default."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.gp.language import Integers, Interface
from engine.playing.checking import checked_facts, fault_in, is_whole
from engine.seeds import derive_seed
from engine.settings import Settings

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Rewards = NDArray[Any]
TEST_SEED = derive_seed(0, "true score")
MOST_VIEWS = 4096  # That a table may have a column for.


class Sense(NamedTuple):
    """It reads from 0 to `limit` - 1, and `limit` is at most 256."""

    name: str
    limit: int


class Tile(IntEnum):
    BLANK, FLOOR, THING, AGENT = range(4)


class Episodes(ABC):
    """A batch of episodes under way, all at the same step. Every array has a row for each."""

    @abstractmethod
    def seen(self) -> Bytes:
        """(count, senses). An episode that has ended may show anything within the limits."""

    @abstractmethod
    def step(self, actions: Bytes) -> tuple[Rewards, Flags]:
        """The rewards, which add up to the score, and which episodes have ended. Those are ignored after."""

    def facts(self) -> Mapping[str, NDArray[Any]]:
        """What the agent cannot see but might keep track of, as small whole numbers."""
        return {}

    def scene(self) -> Mapping[str, NDArray[Any]]:
        """For drawing."""
        return {}


class Renewable(Episodes):
    """Episodes that can make way for fresh ones singly, which speeds up a vector of environments."""

    @abstractmethod
    def renew(self, places: Integers, chance: np.random.Generator) -> None:
        """Begin again in these places. The others go on, so the batch is no longer at one step."""


class Starts(ABC):
    """The beginnings of some episodes, which any number of agents can play alike."""

    world: World
    count: int
    keys: Bytes  # (4, count). An episode's random draws depend on its key and the step alone.

    @abstractmethod
    def begin(self) -> Episodes: ...

    def split(self, pieces: int) -> Sequence[Starts]:
        """The same starts in about this many pieces, if they can be parted."""
        return [self]

    def name_of(self, index: int) -> str | None:
        """What `World.named_start` finds one of them by, if it can be played alone."""
        return None


class TestSet(NamedTuple):
    """The starts of a true score. Each stands for `weight` starts; if `is_exact`, they are all there are."""

    starts: Starts
    weight: int = 1
    is_exact: bool = False


class World(Settings, ABC):
    """A task with its settings. Raise `version` with any change to what a seed gives."""

    name: ClassVar[str]
    version: ClassVar[int] = 1
    fact_labels: ClassVar[Mapping[str, str]] = {}  # For each of `Episodes.facts`.
    test_size: ClassVar[int] = 2048  # Episodes in a true score, unless it can play every start.
    is_default: ClassVar[bool] = False  # Whether agent files leave its name out.
    is_shuffled: ClassVar[bool] = False  # Whether its views are dealt at random, whatever has gone before.
    knob: ClassVar[str | None] = None  # The setting that says how long, or how much, must be remembered.

    @classmethod
    def title(cls) -> str:
        """The first line of its docstring, if that is short enough for a heading."""
        line = (cls.__doc__ or "").strip().partition("\n")[0].rstrip(".")
        return line if 0 < len(line) <= 40 else cls.name

    @property
    @abstractmethod
    def senses(self) -> Sequence[Sense]: ...

    @property
    @abstractmethod
    def actions(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def step_count(self) -> int:
        """Of the longest episode. One that has not ended by then is cut off."""

    @abstractmethod
    def begin(self, count: int, seed: int) -> Episodes:
        """Fresh episodes. All their chance must come from `seed`."""

    @property
    def score_range(self) -> tuple[float, float]:
        """Of one episode. If both are ints, so is every score, and a true score has a histogram."""
        return -math.inf, math.inf

    @property
    def best_score(self) -> float | None:
        """The mean score of a perfect agent, if it is known."""
        return None

    @property
    def yardsticks(self) -> Mapping[str, float]:
        """The true scores of well-known strategies, by name. The most notable comes first."""
        return {}

    def easier(self) -> Sequence[World]:
        """The rungs of a ladder to it, easiest first. Each has its senses, actions and a `best_score`."""
        return ()

    @property
    def step_work(self) -> int:
        """The rough cost of a step, in nodes of a program. It sizes the pieces that work is done in."""
        return 20_000

    @property
    def backdrop(self) -> Mapping[str, Any]:
        """JSON for a drawing of its own in the replay: which `drawing`, and what it needs besides scenes."""
        return {}

    def sample(self, count: int, seed: int, draw_seed: int = 0) -> Starts:
        """`draw_seed` is for the agents' own random draws, and for the noise of damage."""
        return SeededStarts(self, count, seed, draw_seed)

    def samples(self, counts: Sequence[int], seed: int, draw_seed: int = 0) -> Sequence[Starts]:
        return [self.sample(count, derive_seed(seed, place), draw_seed) for place, count in enumerate(counts)]

    def test_set(self, is_deterministic: bool) -> TestSet:
        """A deterministic agent may be spared the starts that symmetry makes alike."""
        return TestSet(self.sample(self.test_size, TEST_SEED))

    def start_name(self, seed: int) -> str:
        """Of one start drawn by this seed, for an address."""
        return str(seed)

    def named_start(self, name: str) -> Starts:
        if not (name.isascii() and name.isdecimal() and len(name) < 19):
            raise InputError("An episode is named by its seed, a whole number.")
        return self.sample(1, int(name))

    def views(self) -> Bytes | None:
        """(views, senses): all that the senses can show together, unless that is over MOST_VIEWS."""
        limits = [sense.limit for sense in self.senses]
        if math.prod(limits) > MOST_VIEWS:
            return None
        return np.array(list(itertools.product(*map(range, limits))), np.uint8)

    def meanings(self, memory_size: int) -> Integers:
        """The action for each output of a program. They rise from 0 by ones, and may then begin again."""
        return np.arange(memory_size) % len(self.actions)

    def as_text(self, scene: Mapping[str, NDArray[Any]]) -> str:
        """One episode's scene, for a terminal."""
        return "\n".join(f"{name}: {values}" for name, values in scene.items())

    def as_tiles(self, scene: Mapping[str, NDArray[Any]]) -> Integers | None:
        """One episode's scene, as a grid of Tile. Without one, a picture shows the senses."""
        return None

    @property
    def interface(self) -> Interface:
        names, limits = zip(*self.senses, strict=True)
        return Interface(names, limits, self.name)


@dataclass
class SeededStarts(Starts):
    world: World
    count: int
    seed: int
    draw_seed: int

    @cached_property
    def keys(self) -> Bytes:  # type: ignore[override]
        return make_keys(self.count, self.seed, self.draw_seed)

    def begin(self) -> Episodes:
        return CheckedEpisodes(self.world, self.count, self.seed)


class CheckedEpisodes(Episodes):
    """Those of a world that steps in Python. Its actions are wide, so that `2 * actions - 1` cannot wrap."""

    def __init__(self, world: World, count: int, seed: int) -> None:
        self._world, self._count, self._step, self._own = world, count, 0, world.begin(count, seed)
        if not all(callable(getattr(self._own, name, None)) for name in ("seen", "step", "facts", "scene")):
            raise fault_in(world, 0, f"begin must return Episodes, not {self._own!r:.60}")

    def seen(self) -> Bytes:
        if not is_whole(seen := np.asarray(self._own.seen())):
            raise fault_in(self._world, self._step, "what it shows is not whole numbers")
        return seen

    def step(self, actions: Bytes) -> tuple[Rewards, Flags]:
        returned = self._own.step(actions.astype(np.int64))
        is_pair = isinstance(returned, tuple | list) and len(returned) == 2
        if not (is_pair and np.shape(returned[1]) in ((), (self._count,))):
            due = f"the pair (rewards, has_ended), each of shape ({self._count},)"
            raise fault_in(self._world, self._step, f"step must return {due}")
        self._step += 1
        return np.asarray(returned[0]), np.asarray(returned[1])

    def facts(self) -> Mapping[str, NDArray[Any]]:
        return checked_facts(self._world, self._own.facts(), (self._count,))

    def scene(self) -> Mapping[str, NDArray[Any]]:
        return self._own.scene()


def make_keys(count: int, *seeds: int) -> Bytes:
    return np.random.default_rng(seeds).integers(256, size=(4, count), dtype=np.uint8)
