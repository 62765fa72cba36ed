"""Finding interesting metamazes: generate many, and keep those with the most and longest paths."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from engine.metamaze.generator import corridor, generate, link_attempts
from engine.metamaze.maze import MAX_PATHS
from engine.metamaze.teacher import Lesson, teach
from engine.seeds import derive_seed
from engine.settings import Settings, setting


class DiscoverySettings(Settings):
    """Maze discovery"""

    layout: Literal["random", "corridor"] = setting(
        "random",
        "Layout",
        "A corridor has one open door a room, so it is pure delay. Of the rest, it uses only Mazes.",
        "paper",
    )
    mazes: int = setting(
        50, "Mazes", "How many of the best candidates each size keeps.", "paper", ge=1, le=500
    )
    candidates: int = setting(
        1000, "Candidates", "Random metamazes to score for each size.", "paper", ge=1, le=100_000
    )
    instances: int = setting(
        10, "Instances", "Draws of open and shut doors for each candidate.", "paper", ge=1, le=MAX_PATHS
    )
    links: int | None = setting(
        None,
        "Link attempts",
        "Tries at joining two rooms. Blank is rooms squared over 5.",
        "study",
        ge=1,
        le=5000,
    )
    teacher: Literal["greedy", "thorough"] = setting(
        "greedy",
        "Teacher",
        "Greedy gives mazes about as hard as the study's; thorough finds more paths.",
        "ours",
    )

    @model_validator(mode="after")
    def _enough_candidates(self) -> Self:
        if self.layout == "random" and self.mazes > self.candidates:
            raise ValueError(f"{self.mazes} mazes cannot be kept from {self.candidates} candidates")
        return self


class TypicalMaze(NamedTuple):
    """The means of some mazes of one size."""

    links: float
    paths: float
    moves: float  # In a path.

    @property
    def json_bytes(self) -> float:
        return 90 + 61 * self.links + self.paths * (30 + 5.6 * self.links + 6 * self.moves)


class Discovery:
    """The search for one size. Candidate n depends on the seed and n alone."""

    def __init__(self, settings: DiscoverySettings, rooms: int, doors: int, seed: int) -> None:
        self.settings, self.rooms, self.doors, self.seed = settings, rooms, doors, seed

    @property
    def candidates(self) -> int:
        return self.settings.candidates

    # The formulas below were fitted to real searches. They serve estimates, and the size of a step.

    @property
    def links(self) -> int:
        return min(2 * (self.settings.links or link_attempts(self.rooms)), self.rooms * self.doors)

    @property
    def seconds_per_candidate(self) -> float:
        connected = min(self.links / self.rooms / 4, 1) ** 2
        per_link = 2.7e-6 + self.settings.instances * (1.5e-7 + 1e-7 * connected)
        return 2e-5 + 2.7e-6 * self.rooms + per_link * self.links

    @property
    def expected_mazes(self) -> float:
        """Fewer than wanted, if few candidates can be solved."""
        degree = self.links / self.rooms
        solvable = degree * self.settings.instances**0.23 / self.rooms + max(0, 1 - (2 / degree) ** 2)
        share = (1 - 1 / self.rooms) * min(solvable, 1)
        return float(min(self.settings.mazes, share * self.settings.candidates))

    @property
    def typical_maze(self) -> TypicalMaze:
        degree, choice = self.links / self.rooms, math.log(4 * self.settings.candidates / self.expected_mazes)
        sparse, dense = min(degree / 3, 1), max(degree / 3, 1)
        taught = 3 * dense**0.33 if self.settings.teacher == "thorough" else dense**-0.54
        forks, others = (
            0.17 * sparse**8 * self.rooms**0.18 * choice**1.6 * taught,
            self.settings.instances - 1,
        )
        moves = 1 + sparse**3.1 * self.rooms**0.42 * choice**0.55 / dense
        return TypicalMaze(self.links, 1 + forks * others / (forks + others), moves)

    def candidate(self, number: int) -> Lesson:
        seed = derive_seed(self.seed, number)
        metamaze = generate(self.rooms, self.doors, self.settings.links or link_attempts(self.rooms), seed)
        instances = [metamaze.instance(seed + 1 + each) for each in range(self.settings.instances)]
        return teach(metamaze, instances, self.settings.teacher == "thorough")

    def best(self, scores: Mapping[int, float]) -> dict[int, float]:
        """The candidates to keep with their scores, best first: fewer than asked for if few can be solved."""
        solvable = sorted((-score, number) for number, score in scores.items() if score)
        return {number: scores[number] for _, number in solvable[: self.settings.mazes]}


class Corridors(Discovery):
    """Every candidate can be solved, and is as good as any other."""

    @property
    def candidates(self) -> int:
        return self.settings.mazes

    @property
    def seconds_per_candidate(self) -> float:
        return 2e-5 + 1e-5 * self.rooms

    @property
    def expected_mazes(self) -> float:
        return self.settings.mazes

    @property
    def typical_maze(self) -> TypicalMaze:
        return TypicalMaze(self.rooms - 1, 1, self.rooms - 1)

    def candidate(self, number: int) -> Lesson:
        metamaze = corridor(self.rooms, self.doors, derive_seed(self.seed, number))
        return teach(metamaze, [metamaze.instance(0)])


LAYOUTS = {"random": Discovery, "corridor": Corridors}
