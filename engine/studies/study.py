"""What every study provides: config -> runs -> work -> records -> tables."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby
from typing import Any, ClassVar, NamedTuple, Protocol

from engine.errors import InputError
from engine.playing.world import World
from engine.plugins import Registry
from engine.settings import Settings, setting
from engine.state import State
from engine.studies.looks import learner_number
from engine.studies.statistics import Sums, added_up, sums_of

# A record is a NamedTuple of int, float, bool, str, bytes and None. The site stores each kind in a model
# with the same field names.
Record = tuple[Any, ...]
Cell = str | int | float | None
Line = Mapping[str, Cell]  # Of a table, by column. One that was read from a file has its numbers as text.


class Config(Settings):
    """Experiment"""

    # Settings that choose several names from a registry. `choosing.complete` adds a group for each name.
    registries: ClassVar[Mapping[str, Registry[Any]]] = {}
    stand_ins: ClassVar[Mapping[str, Any]] = {}  # By name, for a stored experiment's missing plug-ins.
    study: str
    seed: int = setting(
        1, "Seed", "The same settings and seed always give the same results.", ge=0, le=2**32 - 1
    )

    def value_of(self, name: str) -> Any:
        """A setting by its dotted name."""
        return reduce(getattr, name.split("."), self)

    def entry(self, setting: str, name: str) -> Any:
        """The class of a world, search or learner."""
        return self.stand_ins.get(name) or self.registries[setting][name]

    def chosen(self) -> dict[str, Any]:
        """Each world, search and learner that it uses, with its settings."""
        kinds = {name: self.entry(each, name) for each in self.registries for name in getattr(self, each)}
        groups = {name: getattr(self, name) for name in kinds}
        return {
            name: group if isinstance(group, kinds[name]) else kinds[name](group)
            for name, group in groups.items()
        }

    def place(self, setting: str, name: str) -> int:
        """A learner's number, which fixes its colour and marker."""
        registry = self.registries[setting]
        return learner_number(name, registry.in_order([*registry, *self.stand_ins]))

    @abstractmethod
    def stored_bytes(self) -> float:
        """Roughly what the finished experiment takes in the database."""

    def check_limits(self) -> None:
        """Raise InputError if it is too large to launch. Stored experiments are never asked."""


class RunSpec(NamedTuple):
    """One unit of an experiment. Its position in `Study.runs` orders both the queue and the tables."""

    key: str  # Unique in its condition, and safe in a URL or file name: "memory-3".
    title: str
    labels: Mapping[str, str | int]  # What tells it from the other runs: {"agent": "memory", "replicate": 3}.
    seed: int
    cost: float  # Rough CPU seconds, for estimates and progress only.
    needs: str | None = None  # The key of an earlier run whose records this one starts from.
    condition: int = 0  # Set by a sweep, which counts from 1.

    @property
    def name(self) -> str:
        """Unique in the experiment, even in a sweep."""
        return file_prefix(self.condition) + self.key

    @property
    def treatment(self) -> str:
        """What it shares with its replicates: "memory"."""
        return self.key.removesuffix(f"-{self.labels['replicate']}")

    @property
    def needed_name(self) -> str | None:
        return self.needs and file_prefix(self.condition) + self.needs


def file_prefix(condition: int) -> str:
    return f"c{condition}-" if condition else ""


class Group(NamedTuple):
    """Runs that are compared as one, such as an agent type's. `number` fixes its colour."""

    key: str
    label: str
    number: int
    parts: tuple[tuple[str, str], ...] = ()  # What it can be chosen by: (("Agent", "Memory"),).

    @property
    def context(self) -> tuple[str, ...]:
        """What sets it apart from other groups of its agent or learner: a world, or a regime."""
        return tuple(value for part, value in self.parts if part not in ("Agent", "Learner"))


class Scale(NamedTuple):
    """What a study's results are measured on. They run from `least` to `most`."""

    most: float = math.inf
    unit: str = "run"  # What gives one result.
    is_paired: bool = False  # Whether results from the same unit belong together.
    task: str = ""  # In words, to tell apart results that were not earned on the same task.
    bound: float | None = None  # A proven limit below `most`.
    least: float = 0
    world: str = ""
    quantity: str = ""  # What they are, such as "size", unless they are scores, of which more is better.

    @property
    def basis(self) -> tuple[str, float, float]:
        """Results are tested against each other only where this is the same."""
        return self.world, self.least, self.most

    @property
    def top(self) -> float:
        return self.most if self.bound is None else self.bound


class Agents(NamedTuple):
    """What a run searches for. It leaves the best of each generation, and its champion."""

    kind: str  # Their `agent` in an analysis: "memory", or the learner that found them.
    world: World
    effort: str  # In words.
    has_founder: bool = False


class Work(Protocol):
    """A run in progress. Saving and resuming between any two steps changes no record."""

    @property
    def progress(self) -> float:
        """From 0 to 1; exactly 1 when nothing is left to do."""

    def advance(self) -> Sequence[Record]:
        """Do one step, of under a second as a rule. It may yield nothing, and leave `progress` as it was."""

    def save(self) -> State: ...


class Rows(ABC):
    """The records of some runs, wherever they are kept."""

    @abstractmethod
    def of[RecordT: Record](self, kind: type[RecordT]) -> Iterator[tuple[RunSpec, RecordT]]:
        """Every record of a kind with its run, in run order and then in the order they were made."""

    @abstractmethod
    def within(self, condition: int) -> Rows:
        """The records of one condition of a sweep."""

    def sums(self, kind: type[Record]) -> dict[str, Sums]:
        """What mean curves are made from: the sums over each treatment's runs."""
        found: dict[str, Sums] = {}
        for run, own in groupby(self.of(kind), lambda pair: pair[0]):
            sums = sums_of([record for _, record in own])
            found[run.treatment] = added_up(found.get(run.treatment, sums[:0]), sums)
        return found


class Table(NamedTuple):
    """One CSV file."""

    about: str
    columns: Sequence[str]
    rows: Callable[[Rows], Iterable[Sequence[Cell]]]


class Outputs(Protocol):
    """The tables and files of one condition."""

    def lines(self, table: str) -> list[Line]: ...

    def text(self, file: str) -> str: ...


class Summary(NamedTuple):
    """The finding in a sentence, remarks on how it compares with the paper, and a small table."""

    finding: str
    remarks: Sequence[str]
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Study[ConfigT: Config](ABC):
    """A kind of experiment, bound to one config."""

    config_type: ClassVar[type[Config]]
    title: ClassVar[str]
    # For sweeps and comparisons: what `outcomes` measures, and what to say when a setting is swept.
    measure: ClassVar[str] = ""
    score_column: ClassVar[str] = ""  # Where results.csv has it, if it does.
    sweep_caveats: ClassVar[Mapping[str, str]] = {}
    kernels_from: ClassVar[str] = ""  # The study whose kernels it uses, if it has none of its own.
    has_agents: ClassVar[bool] = False  # Whether `agents_of` has an answer.
    closing_records: ClassVar[Sequence[type[Record]]] = ()  # Made anew when a run goes on.
    config: ConfigT

    def as_dict(self) -> dict[str, Any]:
        """JSON from which `make_study` gives this study again."""
        return self.config.model_dump(mode="json")

    @property
    def missing(self) -> list[str]:
        """Why each plug-in that it was made with is not to be had."""
        return [each.absence for name, each in self.config.stand_ins.items() if name in self.config.chosen()]

    def check_installed(self) -> None:
        if self.missing:
            raise InputError("; ".join(self.missing))

    def conditions(self) -> Mapping[int, Study[Any]]:
        return {0: self}

    def extendable(self) -> Sequence[str]:
        """Settings that may be raised afterwards. They add runs, or let runs go on from their last state."""
        return ()

    def typed(self, condition: int) -> dict[str, str]:
        """The value of each swept setting."""
        return {}

    def describe(self, condition: int) -> str:
        """What sets a condition apart from the others."""
        return ""

    def group_of(self, run: RunSpec) -> Group | None:
        return None

    @cached_property
    def planned_groups(self) -> dict[str, Group]:
        """Of each run that has one, by its key."""
        return {run.key: group for run in self.runs() if (group := self.group_of(run))}

    def agents_of(self, run: RunSpec) -> Agents:
        raise InputError("The runs of this study leave no agents.")

    @property
    def scale(self) -> Scale:
        return Scale()

    def scale_of(self, group: Group) -> Scale:
        return self.scale

    def outcomes(self, rows: Rows) -> Iterator[tuple[Group, str, float]]:
        """Each result, with its group and a name for the unit that it came from."""
        return iter(())

    def placed(self, lines: Sequence[Line], outputs: Outputs) -> Iterator[tuple[Group, str, float]]:
        """As `outcomes`, but one for each of these lines of results.csv."""
        return iter(())

    @abstractmethod
    def runs(self) -> list[RunSpec]: ...

    @abstractmethod
    def start(self, run: RunSpec, needed: Rows, state: State | None) -> Work:
        """Begin a run, or resume it from `state`. `needed` holds the records of the run that it needs.

        This and `Work.advance` raise InputError when the settings cannot give a result.
        """

    @abstractmethod
    def tables(self) -> Mapping[str, Table]:
        """The CSV files by name, without the suffix. Every study has `results`."""

    @abstractmethod
    def files(self, rows: Rows) -> Iterator[tuple[str, str]]:
        """The names and texts of the outputs that are not tables."""

    @abstractmethod
    def summary(self, rows: Rows) -> Summary:
        """What the records so far say. It must cope with an unfinished experiment, and an empty one."""

    @classmethod
    @abstractmethod
    def warm_up(cls) -> None:
        """Call every kernel that runs use once, on tiny input, so that it is compiled and loaded."""
