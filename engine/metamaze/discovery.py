"""Finding interesting metamazes: generate many, and keep those with the most and longest paths."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import model_validator

from engine.metamaze.generator import generate, link_attempts
from engine.metamaze.maze import MAX_PATHS
from engine.metamaze.teacher import Lesson, teach
from engine.seeds import derive_seed
from engine.settings import Settings, setting


class DiscoverySettings(Settings):
    """Maze discovery"""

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
        if self.mazes > self.candidates:
            raise ValueError(f"{self.mazes} mazes cannot be kept from {self.candidates} candidates")
        return self


class Discovery:
    """The search for one size. Candidate n depends on the seed and n alone."""

    def __init__(self, settings: DiscoverySettings, rooms: int, doors: int, seed: int) -> None:
        self.settings, self.rooms, self.doors, self.seed = settings, rooms, doors, seed

    @property
    def seconds_per_candidate(self) -> float:
        """A rough figure, for estimates and for the size of a step."""
        return 1e-6 * self.settings.instances * (40 + 0.7 * self.rooms * self.doors)

    def candidate(self, number: int) -> Lesson:
        seed = derive_seed(self.seed, number)
        metamaze = generate(self.rooms, self.doors, self.settings.links or link_attempts(self.rooms), seed)
        instances = [metamaze.instance(seed + 1 + each) for each in range(self.settings.instances)]
        return teach(metamaze, instances, self.settings.teacher == "thorough")

    def best(self, scores: Mapping[int, float]) -> dict[int, float]:
        """The candidates to keep with their scores, best first: fewer than asked for if few can be solved."""
        solvable = sorted((-score, number) for number, score in scores.items() if score)
        return {number: scores[number] for _, number in solvable[: self.settings.mazes]}
