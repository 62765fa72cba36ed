"""What an agent offers. Its memory is explicit, so that it can be logged, damaged and traded."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.gp.language import Program
from engine.playing.draws import Draws
from engine.playing.world import Bytes, World

if TYPE_CHECKING:
    from engine.playing.lineup import Lineup
    from engine.playing.rollout import Trace

Memory = NDArray[Any]  # (episodes, cells)


class Cell(NamedTuple):
    """A column of memory, and the values that noise in it takes: from `least` to `most`."""

    name: str
    least: float
    most: float
    is_whole: bool = True


HARMS = {"noise": "reads as noise", "zero": "is stuck at zero"}


class Damage(NamedTuple):
    """A cell or sensor that reads as zero, or as new noise at each step."""

    part: Literal["cell", "sensor"]
    number: int
    harm: Literal["noise", "zero"] = "noise"


class Actor(Protocol):
    def begin(self, count: int) -> Memory:
        """Memory at the start of this many episodes."""

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        """From (episodes, senses): an action for each episode, and the memory that follows."""


class Agent(ABC):
    """An actor in its world, with what scores, analyses and pages ask of it. Most of that has a default."""

    world: World
    noun: ClassVar[str] = "agent"
    size_unit: ClassVar[str] = "memory cell"
    suffix: ClassVar[str] = "txt"  # Of its file.
    has_states: ClassVar[bool] = False  # Whether its memory is one cell, whose values are unordered labels.
    is_slow: ClassVar[bool] = False  # Whether an analysis should spare it episodes, unless told how many.

    @abstractmethod
    def begin(self, count: int) -> Memory: ...

    @abstractmethod
    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]: ...

    @property
    @abstractmethod
    def cells(self) -> Sequence[Cell]: ...

    @property
    @abstractmethod
    def kind(self) -> str:
        """Its `agent` in tables, such as "reactive" or "controller"."""

    @property
    def size(self) -> int:
        return len(self.cells)

    @property
    def step_work(self) -> int:
        """As `World.step_work`."""
        return 20_000

    @property
    def stepped_work(self) -> int:
        """Of one step in Python, in which its whole memory is passed in and out."""
        return self.step_work * (4 + len(self.cells))

    @property
    def is_deterministic(self) -> bool:
        """Whether it is known to be."""
        return False

    @property
    def uses_memory(self) -> bool:
        """Whether an action can depend on an earlier step."""
        return bool(self.cells)

    @property
    def lineup(self) -> Lineup | None:
        """The agent as the lane kernel takes it, if it can play there."""
        return None

    def actor(self, damage: Damage | None, is_logged: bool) -> Actor:
        """What plays under this damage. Unless it is logged, it need keep only the memory that matters."""
        return self

    def ignores(self, damage: Damage) -> bool:
        """Whether it is known, without playing, that this changes no action."""
        return False

    def notes(self, trace: Trace, damage: Damage | None) -> Mapping[str, list[Any]]:
        """For a replay: JSON for each step of the trace's first episode."""
        return {}

    @property
    def tree(self) -> Mapping[str, list[Any]] | None:
        """For a replay: the labels and arities of its nodes in prefix order, if it has any."""
        return None

    def simplified(self) -> Agent | None:
        """A smaller one that always takes the same actions, if there is a way to find one."""
        return None

    def as_founder(self) -> Program:
        raise InputError("Only a program can found an evolution.")

    @property
    def text(self) -> str:
        """Its file."""
        raise InputError("Only programs, controllers and networks have files.")

    @property
    def stored(self) -> str:
        """One short line for records, which `load_agent` reads."""
        return self.text

    def stored_as_written(self, text: str) -> str:
        """As `stored`, but keeping any comments and layout of the text that it was read from."""
        return self.stored

    def checked(self, seen: Any, memory: Any) -> tuple[Bytes, Bytes]:
        """A caller's arrays as bytes that a kernel can trust."""
        seen = self.checked_array("seen", seen, [sense.limit for sense in self.world.senses])
        return seen, self.checked_array("memory", memory, [int(c.most) + 1 for c in self.cells], len(seen))

    @staticmethod
    def checked_array(name: str, given: Any, limits: Sequence[int], count: int = 0) -> Bytes:
        values = np.asarray(given)
        if values.ndim != 2 or values.shape != (count or len(values), len(limits)) or not len(values):
            raise InputError(f"{name} must have the shape (episodes, {len(limits)}), not {values.shape}.")
        if values.dtype.kind not in "biu" or ((values < 0) | (values >= limits)).any():
            raise InputError(f"{name} must hold whole numbers from 0 to below {list(limits)}.")
        return values.astype(np.uint8)

    @property
    def anatomy(self) -> Anatomy:
        cells, senses = (tuple(part.name for part in own) for own in (self.cells, self.world.senses))
        return Anatomy(cells, senses, self.has_states)


class Anatomy(NamedTuple):
    """The names of an agent's parts, which is all that the words and figures of an analysis need of it."""

    cells: tuple[str, ...]
    sensors: tuple[str, ...]
    has_states: bool

    def name_of(self, part: str, number: int) -> str:
        return (self.cells if part == "cell" else self.sensors)[number]
