"""The settings of a metamaze experiment, and the limits on their product."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from engine.errors import InputError
from engine.learners.learner import Learner
from engine.learners.registry import LEARNERS
from engine.learners.tuning import TuningSettings, candidate_settings, with_settings
from engine.metamaze import world
from engine.metamaze.discovery import LAYOUTS, Discovery, DiscoverySettings, TypicalMaze
from engine.metamaze.maze import MAX_DOORS, MAX_ROOMS, MIN_DOORS, MIN_ROOMS, Maze
from engine.metamaze.padding import PaddingSettings, padded
from engine.metamaze.regimes import REGIMES, Regime, Task, Workload, make_task
from engine.metamaze.unseen import UnseenMaze, has_chances
from engine.seeds import derive_seed
from engine.settings import setting
from engine.studies.metamaze.imported import ImportedMazes, MazeJson
from engine.studies.storage import ROW_BYTES, RUN_BYTES, in_bytes
from engine.studies.study import Config

MAX_SIZES = 60
MAX_TRAININGS = 100_000
MAX_IMPORTED_BYTES = 20 * 10**6  # Every page and slice reads them.
MAX_TRAINING_SECONDS = 60  # One training cannot be interrupted and resumed.
MAX_FOUND_SECONDS = 300  # Once launched, for a maze that proves harder than the typical one.


class Size(NamedTuple):
    doors: int
    rooms: int

    def __str__(self) -> str:
        return f"{self.doors} door{'s' * (self.doors > 1)}, {self.rooms} rooms"


class MetamazeConfig(Config):
    """Experiment"""

    registries = {"learners": LEARNERS}
    study: Literal["metamaze"] = "metamaze"
    learners: tuple[str, ...] = setting(
        tuple(name for name, learner in LEARNERS.built_in.items() if learner.by_default),
        "Learners",
        "Each is trained afresh on every maze.",
        min_length=1,
    )
    regimes: tuple[Regime, ...] = setting(
        tuple(REGIMES),
        "Regimes",
        "Plain: find the goal. Context: also remember the first door. Modular: the two are taught apart.",
        "paper",
        min_length=1,
    )
    rooms: tuple[Annotated[int, Field(ge=MIN_ROOMS, le=MAX_ROOMS)], ...] = setting(
        (5, 10, 15),
        "Rooms",
        f"Maze sizes, from {MIN_ROOMS} to {MAX_ROOMS}. Imported mazes bring their own.",
        "paper",
        min_length=1,
    )
    doors: tuple[Annotated[int, Field(ge=MIN_DOORS, le=MAX_DOORS)], ...] = setting(
        (3, 5),
        "Doors",
        f"Doors in each room, up to {MAX_DOORS}. Each goes with every room count.",
        "paper",
        min_length=1,
    )
    entry_room: Literal["original", "always", "never"] = setting(
        "original",
        "Entry room in door trials",
        "Whether modular door trials pass through the entry. Originally only Mona's did.",
        "study",
    )
    unseen: int = setting(
        0,
        "Unseen instances",
        "A second test: each learner walks alone through this many that no taught path solves.",
        ge=0,
        le=500,
    )
    padding: PaddingSettings = PaddingSettings()
    tuning: TuningSettings = TuningSettings()
    discovery: DiscoverySettings = DiscoverySettings()
    maze_files: ImportedMazes = Field(default_factory=ImportedMazes)  # If any, they replace discovery.

    @field_validator("regimes", "rooms", "doors")
    @classmethod
    def _in_usual_order(cls, chosen: tuple[Any, ...], field: ValidationInfo) -> tuple[Any, ...]:
        return tuple(sorted(set(chosen), key=list(REGIMES).index if field.field_name == "regimes" else int))

    @property
    def imported(self) -> dict[Size, list[MazeJson]]:
        return {Size(*size): mazes for size, mazes in self.maze_files.by_size.items()}

    def maze_numbers(self, size: Size) -> Sequence[int]:
        if self.maze_files:
            return [maze["number"] for maze in self.maze_files.by_size[size]]
        return range(self.discovery.mazes)

    @property
    def sizes(self) -> dict[Size, int]:
        """The number of mazes wanted at each size."""
        if self.maze_files:
            return {size: len(mazes) for size, mazes in self.imported.items()}
        return {Size(doors, rooms): self.discovery.mazes for doors in self.doors for rooms in self.rooms}

    def learner(self, name: str) -> Learner[Any]:
        learner: Learner[Any] = self.entry("learners", name)(getattr(self, name))
        return learner

    def variant(self, name: str) -> str:
        learner = self.learner(name)
        is_tuned = self.tuning.candidates and learner.tunable
        return ", ".join(filter(None, (learner.variant, "tuned" if is_tuned else "")))

    def label(self, name: str) -> str:
        label, variant = self.learner(name).label, self.variant(name)
        return f"{label} ({variant})" if variant else label

    def candidates(self, learner: Learner[Any]) -> list[Learner[Any]]:
        """Each form of it that may be trained: itself alone, unless it is tuned."""
        numbers = range(self.tuning.candidates if learner.tunable else 0)
        return [with_settings(learner, candidate_settings(learner, each)) for each in numbers] or [learner]

    def learners_in(self, regime: Regime) -> Sequence[str]:
        return [name for name in self.learners if regime in self.learner(name).regimes]

    def shows_entry(self, learner: str) -> bool:
        """Whether this learner's modular door trials include the entry room."""
        if self.entry_room == "original":
            return self.learner(learner).entry_in_door_trials
        return self.entry_room == "always"

    def task(self, maze: Maze, regime: Regime, learner: str) -> Task:
        """Every learner gets the same filler rooms."""
        task = make_task(maze, regime, self.shows_entry(learner))
        return padded(task, maze, self.padding, self._seed_of("padding", maze))

    def unseen_instances(self, maze: Maze, regime: Regime) -> world.Instances | None:
        """The same for every learner and regime, if the maze has any."""
        if not (self.unseen and has_chances(maze)):
            return None
        instances = UnseenMaze.of(maze, regime).sample(self.unseen, self._seed_of("unseen", maze))
        return instances if instances.count else None

    def _seed_of(self, use: str, maze: Maze) -> int:
        return derive_seed(self.seed, use, maze.doors, maze.rooms, maze.seed)

    @property
    def has_corridors(self) -> bool:
        return self.discovery.layout == "corridor" and not self.maze_files

    def discovery_of(self, size: Size) -> Discovery:
        return self._discovery(self.discovery, size, "mazes")

    def tuning_discovery(self, size: Size) -> Discovery:
        """It has a seed of its own, and keeps the same share of its candidates, so its mazes are as hard."""
        given, mazes = self.discovery, self.tuning.mazes
        counts = {"mazes": mazes, "candidates": math.ceil(given.candidates * mazes / given.mazes)}
        return self._discovery(given.model_copy(update=counts), size, "tuning mazes")

    def _discovery(self, settings: DiscoverySettings, size: Size, use: str) -> Discovery:
        return LAYOUTS[settings.layout](settings, size.rooms, size.doors, derive_seed(self.seed, use, *size))

    def expected_mazes(self, size: Size) -> float:
        return (
            len(self.maze_files.by_size[size]) if self.maze_files else self.discovery_of(size).expected_mazes
        )

    def typical_maze(self, size: Size) -> TypicalMaze:
        return self.maze_files.typical[size] if self.maze_files else self.discovery_of(size).typical_maze

    def typical_workload(self, size: Size, regime: Regime) -> Workload:
        """Of discovered mazes it is a guess, made before any is found."""
        _, paths, moves = self.typical_maze(size)
        trials, steps = {
            "plain": (paths, paths * moves),
            "context": (paths * size.doors, paths * size.doors * (moves + 2)),
            "modular": (paths + size.doors, paths * moves + 2 * size.doors),
        }[regime]
        bare = Workload(size.rooms, size.doors, round(trials), round(steps))
        return self.padding.workload(bare) if regime == "modular" else bare

    @property
    def taught(self) -> list[tuple[Regime, Learner[Any]]]:
        return [(regime, self.learner(name)) for regime in self.regimes for name in self.learners_in(regime)]

    @property
    def tuned(self) -> list[tuple[Regime, Learner[Any]]]:
        return [each for each in self.taught if each[1].tunable] if self.tuning.candidates else []

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if not self.taught:
            raise ValueError("none of these learners takes part in these regimes")
        sizes = self.sizes
        if len(sizes) > MAX_SIZES:
            raise ValueError(f"{len(sizes)} sizes of maze are too many; the limit is {MAX_SIZES}")
        if self.unseen and (rooms := max(size.rooms for size in sizes)) > world.MAX_ROOMS:
            raise ValueError(
                f"unseen instances are walked in mazes of up to {world.MAX_ROOMS} rooms, not {rooms}"
            )
        tunings = len(sizes) * len(self.tuned) * self.tuning.candidates * self.tuning.mazes
        if (trainings := sum(sizes.values()) * len(self.taught) + tunings) > MAX_TRAININGS:
            raise ValueError(f"{trainings:,} trainings are too many; the limit is {MAX_TRAININGS:,}")
        for regime, learner in self.taught:  # A learner refuses a size that it cannot take.
            learner.cost(self.typical_workload(max(sizes, key=lambda size: size.rooms), regime))
        return self

    def check_limits(self) -> None:
        if (given := self.maze_files.json_bytes) > MAX_IMPORTED_BYTES:
            sizes = f"about {in_bytes(given)}, and the limit is {in_bytes(MAX_IMPORTED_BYTES)}"
            raise InputError(f"the imported mazes take {sizes}; use fewer of them")
        trained = [(regime, each) for regime, learner in self.taught for each in self.candidates(learner)]
        for size in self.sizes:
            workloads = {regime: self.typical_workload(size, regime) for regime in self.regimes}
            for regime, learner in trained:
                if refusal := too_slow(learner, workloads[regime], MAX_TRAINING_SECONDS):
                    raise InputError(refusal)

    def stored_bytes(self) -> float:
        total, taught = self.maze_files.json_bytes, self.taught
        for size in self.sizes:
            maze = self.typical_maze(size)
            each = ROW_BYTES + maze.json_bytes
            for regime, learner in taught:
                tests = maze.paths * (1 if regime == "plain" else size.doors)
                each += 3 * ROW_BYTES + 9 * tests + learner.stored_bytes(self.typical_workload(size, regime))
                each += self.unseen and ROW_BYTES + 50 + self.unseen
            total += len(self.tuned) * self.tuning.candidates * (ROW_BYTES + 60)
            total += self.expected_mazes(size) * each + (1 + len(taught)) * 2 * RUN_BYTES
        return total


def too_slow(learner: Learner[Any], workload: Workload, limit: int = MAX_FOUND_SECONDS) -> str | None:
    if (seconds := learner.cost(workload)) <= limit:
        return None
    return (
        f"training {learner.label} on one maze of {Size(workload.doors, workload.rooms)} would take about "
        f"{seconds:,.0f} s, and the limit is {limit} s; "
        f"use fewer {learner.unit} or a smaller learner"
    )
