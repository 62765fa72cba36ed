"""The settings of generational genetic programming."""

from math import ceil
from typing import NewType, Self

from pydantic import field_serializer, field_validator, model_validator

from engine.errors import InputError
from engine.names import ALL, Names, NameSet
from engine.settings import Settings, setting

MIN_MEMORY = 3
MAX_MEMORY = 64  # A set of values, or of cells, fits one machine word.
DEFAULT_MEMORY = 20
MAX_NODES = 5_000  # In one tree.
MAX_DEPTH = 200
MAX_GENERATIONS = 10_000
MAX_POPULATION_NODES = 20_000_000
MOST_GENERATION_WORK = 5 * 10**10
FUNCTIONS = "OR", "NOT", "LESS", "ADD", "IF-T-E", "SUB", "EQ", "Read", "Write"
SchemeName = NewType("SchemeName", str)  # Unlike free text, it can be swept.


class SymbolSettings(Settings):
    """Functions and senses"""

    functions: NameSet = setting(
        ALL,
        "Functions",
        f"Some of {', '.join(FUNCTIONS)}; or all, or all but some. To sweep, put ; between sets.",
        "paper",
        max_length=40,
    )
    senses: NameSet = setting(
        ALL, "Senses", "Those that programs may read, given as the functions are.", "paper", max_length=100
    )
    constants: int = setting(
        1,
        "Weight of constants",
        "A new leaf is this many times as likely to be a constant as to be one given sense.",
        "ours",
        ge=0,
        le=MAX_MEMORY,
    )

    @field_validator("functions")
    @classmethod
    def _are_known(cls, typed: Names) -> Names:
        functions = Names.of(["if-t-e" if each == "if" else each for each in typed])
        functions.among(FUNCTIONS, "function")
        return functions


class TreeSettings(SymbolSettings):
    """Program size"""

    min_initial_depth: int = setting(
        2, "Least initial depth", "First trees are ramped half-and-half from this depth.", "ours", ge=0, le=10
    )
    max_initial_depth: int = setting(
        6, "Greatest initial depth", "First trees are ramped up to this depth.", "ours", ge=0, le=10
    )
    mutation_depth: int = setting(
        4, "Mutation depth", "A mutation grows a new subtree of at most this depth.", "ours", ge=0, le=10
    )
    max_depth: int = setting(
        17, "Depth limit", "A child with a deeper tree is replaced by its parent.", "ours", ge=1, le=MAX_DEPTH
    )
    max_nodes: int = setting(
        1000,
        "Node limit",
        "A child with a larger tree is replaced by its parent.",
        "ours",
        ge=4,
        le=MAX_NODES,
    )

    @model_validator(mode="after")
    def _depths_are_in_order(self) -> Self:
        if self.min_initial_depth > self.max_initial_depth:
            raise ValueError("min_initial_depth must not exceed max_initial_depth")
        if self.max_initial_depth > self.max_depth:
            raise ValueError("max_initial_depth must not exceed max_depth")
        return self


class SelectionSettings(TreeSettings):
    """Selection"""

    selection: SchemeName = setting(
        "tournament",
        "Selection",
        "Tournaments and roulette go by a program's mean score. Lexicase favours the best on single boards.",
        "ours",
        max_length=40,
    )
    tournament: int = setting(
        7, "Tournament size", "A parent is the fittest of this many random programs.", "ours", ge=1, le=100
    )
    epsilon: float | None = setting(
        0.0,
        "Epsilon",
        "In lexicase, a score this near the best is as good. Blank takes each board's median deviation.",
        ge=0,
        le=1_000_000,
    )
    down_sampling: float = setting(
        1.0, "Down-sampling", "The share of the boards that a generation plays, drawn anew.", ge=0.001, le=1
    )
    parsimony: float = setting(
        0.0, "Parsimony", "The chance that a parent is the smaller of two that were selected.", ge=0, le=1
    )
    validation: int = setting(
        0,
        "Validation boards",
        "Extra boards that pick the run's champion among each generation's best. With 0, the last is taken.",
        ge=0,
        le=20_000,
    )

    @field_serializer("epsilon", when_used="json")
    def _spelled_out(self, epsilon: float | None) -> float | str:
        """TOML has no null, and to leave it out would mean 0."""
        return "auto" if epsilon is None else epsilon


class BreedingSettings(SelectionSettings):
    """Breeding"""

    crossover: float = setting(
        0.8, "Crossover", "The share of children made by swapping in a subtree.", "ours", ge=0, le=1
    )
    mutation: float = setting(
        0.1, "Mutation", "The share given a new random subtree. The rest are copies.", "ours", ge=0, le=1
    )
    function_bias: float = setting(
        0.9, "Cuts at functions", "How often a tree is cut at a function, not at a leaf.", "ours", ge=0, le=1
    )
    elites: int = setting(
        1, "Elites", "This many of the fittest programs survive unchanged.", "ours", ge=0, le=1000
    )

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.crossover + self.mutation > 1 + 1e-9:
            raise ValueError("crossover and mutation must not add up to more than 1")
        return self


class EvolutionSettings(BreedingSettings):
    """Evolution"""

    generations: int = setting(
        80,
        "Generations",
        "Rounds of breeding after the random generation 0.",
        "paper",
        ge=0,
        le=MAX_GENERATIONS,
    )
    population: int = setting(800, "Population", "Programs in each generation.", "ours", ge=2, le=20_000)
    boards: int = setting(
        40,
        "Boards",
        "Episodes that judge a generation: fresh each time, and the same for every program.",
        "ours",
        ge=1,
        le=4096,
    )
    memory_size: int = setting(
        DEFAULT_MEMORY,
        "Memory size M",
        "The number of memory cells. Every value is from 0 to M - 1.",
        "paper",
        ge=MIN_MEMORY,
        le=MAX_MEMORY,
    )

    @model_validator(mode="after")
    def _population_fits(self) -> Self:
        if self.elites >= self.population:
            raise ValueError("elites must be fewer than population")
        if self.population * self.max_nodes > MAX_POPULATION_NODES:
            raise ValueError(f"population times max_nodes must not exceed {MAX_POPULATION_NODES:,}")
        if self.population * self.boards > 4_000_000:
            raise ValueError("population times boards must not exceed 4,000,000")
        return self

    @property
    def boards_played(self) -> int:
        return self.down_sampled(self.boards)

    def down_sampled(self, boards: int) -> int:
        return max(1, round(boards * self.down_sampling))

    def check_generation(self, steps: int, nodes: int) -> None:
        if self.population * ceil(self.boards_played / 64) * steps * nodes > MOST_GENERATION_WORK:
            raise InputError(
                f"population × boards/64 × steps × max_nodes must not exceed {MOST_GENERATION_WORK:,}"
            )
