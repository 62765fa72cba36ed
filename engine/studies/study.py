"""What every study provides: config -> runs -> work -> records -> tables."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from engine.settings import Settings, setting
from engine.state import State

# A record is a NamedTuple of int, float, bool, str, bytes and None. The site stores each kind in a model
# with the same field names.
Record = tuple[Any, ...]
RecordT = TypeVar("RecordT", bound=Record)
Cell = str | int | float | None


class Config(Settings):
    """Experiment"""

    study: str
    seed: int = setting(
        1, "Seed", "The same settings and seed always give the same results.", ge=0, le=2**32 - 1
    )


ConfigT = TypeVar("ConfigT", bound=Config)


class RunSpec(NamedTuple):
    """One unit of an experiment. Its position in `Study.runs` orders both the queue and the tables."""

    key: str  # Unique in the experiment, and safe in a URL or file name: "memory-3".
    title: str
    labels: Mapping[str, str | int]  # What tells it from the other runs: {"agent": "memory", "replicate": 3}.
    seed: int
    cost: float  # Rough CPU seconds, for estimates and progress only.
    needs: str | None = None  # The key of an earlier run whose records this one starts from.


class Work(Protocol):
    """A run in progress. Saving and resuming between any two steps changes no record."""

    @property
    def progress(self) -> float:
        """From 0 to 1; exactly 1 when nothing is left to do."""

    def advance(self) -> Sequence[Record]:
        """Do one step: tens of milliseconds as a rule, and a few seconds at the largest settings."""

    def save(self) -> State: ...


class Rows(Protocol):
    """The records of some runs, wherever they are kept."""

    def of(self, kind: type[RecordT]) -> Iterator[tuple[RunSpec, RecordT]]:
        """Every record of a kind with its run, in run order and then in the order they were made."""


class Table(NamedTuple):
    """One CSV file."""

    about: str
    columns: Sequence[str]
    rows: Callable[[Rows], Iterable[Sequence[Cell]]]


class Summary(NamedTuple):
    """The finding in a sentence, remarks on how it compares with the paper, and a small table."""

    finding: str
    remarks: Sequence[str]
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Study(ABC, Generic[ConfigT]):
    """A kind of experiment, bound to one config."""

    config_type: ClassVar[type[Config]]
    title: ClassVar[str]
    config: ConfigT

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
