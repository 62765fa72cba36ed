"""The settings of a Tartarus experiment, and what they cost."""

from functools import lru_cache
from typing import Literal, Self, get_args

from pydantic import ValidationError, ValidationInfo, field_validator, model_validator

from engine.agents.kinds import VOCABULARIES, AgentKind
from engine.agents.programs import ProgramAgent
from engine.gp.language import Program
from engine.gp.settings import EvolutionSettings
from engine.searches.founders import FOUNDER, breedable, fit_founder, read_founders
from engine.searches.settings import AnnealingSettings, ControllerSettings
from engine.settings import Settings, setting
from engine.studies.searching.costs import CURVE_BYTES
from engine.studies.study import Config
from engine.studies.tartarus.costs import run_costs
from engine.tartarus.agents import INTERFACE
from engine.tartarus.placed import read_boards
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import name_of
from engine.tartarus.world import Boards, Tartarus

MOST_CONTROLLER_REPORTS = 500  # Each may store a whole controller.


@lru_cache(maxsize=8)  # Every condition of a sweep is checked in every slice.
def _one_line(founders: str) -> str:
    return " ".join(ProgramAgent(each, Tartarus()).stored for each in read_founders(founders, INTERFACE))


class _PlacedSettings(Settings):
    """Boards placed by hand"""

    training_boards: str = setting(
        "",
        "Training boards",
        "Train on these alone. Each is as in a replay's address: 14-0-7-9-15-20-22-27, or drawn row by row.",
    )
    test_boards: str = setting(
        "", "Test boards", "The held-out score is over these. Blank draws some at random for each run."
    )


class _LocalSearches(Settings):
    annealing: AnnealingSettings = AnnealingSettings()
    controller: ControllerSettings = ControllerSettings()


class TartarusConfig(_PlacedSettings, WorldSettings, EvolutionSettings, _LocalSearches, Config):
    """Experiment"""

    study: Literal["tartarus"] = "tartarus"
    agents: tuple[AgentKind, ...] = setting(
        ("reactive", "random", "memory", "memory-adf"),
        "Agents",
        "The kinds to evolve and compare. Reactive has no memory, Random can draw random numbers, "
        "ADF adds a subroutine, and Blind has no senses. A controller is a finite-state machine.",
        "paper",
        min_length=1,
    )
    replicates: int = setting(
        10, "Replicates", "Independent runs for each kind of agent.", "paper", ge=1, le=2500
    )
    search: Literal["generational", "annealing"] = setting(
        "generational",
        "Search for programs",
        "Teller's genetic programming, or annealing: a far stronger search that edits one program.",
        "paper",
    )
    founder: str = setting("", *FOUNDER)

    @field_validator("agents")
    @classmethod
    def _in_usual_order(cls, agents: tuple[AgentKind, ...]) -> tuple[AgentKind, ...]:
        return tuple(agent for agent in get_args(AgentKind) if agent in agents)

    @field_validator("founder")
    @classmethod
    def _on_one_line(cls, founder: str) -> str:
        return _one_line(founder)

    @field_validator("training_boards", "test_boards")
    @classmethod
    def _as_names(cls, boards: str, known: ValidationInfo) -> str:
        """Left as they are if the world's own settings are wrong."""
        try:
            world = Tartarus(**{name: known.data[name] for name in WorldSettings.model_fields})
        except KeyError, ValidationError:
            return boards
        return " ".join(map(name_of, read_boards(boards, world))) if boards else ""

    @model_validator(mode="after")
    def _searches_suit_agents(self) -> Self:
        for agent, vocabulary in VOCABULARIES.items():
            if self.search == "annealing" and vocabulary.adf and agent in self.agents:
                raise ValueError(f"annealing does not evolve an ADF; leave out the agent {agent}")
        if "controller" in self.agents:
            if not self.has_standard_world():
                raise ValueError(
                    "controllers are searched for in the standard world only; reset the world's settings"
                )
            if self.training_boards or self.test_boards:
                raise ValueError(
                    "controllers train on the standard starts; clear training_boards and test_boards"
                )
            if self.generations > MOST_CONTROLLER_REPORTS:
                raise ValueError(f"generations must be at most {MOST_CONTROLLER_REPORTS} with controllers")
        for agent in self.agents:
            self.founders_of(agent)
        return self

    @model_validator(mode="after")
    def _test_is_held_out(self) -> Self:
        if both := {*self.training_boards.split()} & {*self.test_boards.split()}:
            raise ValueError(f"{min(both)} is in both training_boards and test_boards")
        return self

    @model_validator(mode="after")
    def _a_generation_is_bounded(self) -> Self:
        nodes = max(
            [self.max_nodes, *(each.expanded_size for each in read_founders(self.founder, INTERFACE))]
        )
        if self.breeds:
            self.check_generation(self.step_count, nodes)
        return self

    @property
    def world(self) -> Tartarus:
        return Tartarus.of(self)

    def placed(self, boards: str) -> Boards | None:
        return Boards(self.world, read_boards(boards, self.world)) if boards else None

    @property
    def boards_played(self) -> int:
        """No board that was placed by hand is played twice in a generation."""
        most = self.training_boards.count(" ") + 1 if self.training_boards else self.boards
        return self.down_sampled(min(self.boards, most))

    def founders_of(self, agent: AgentKind) -> list[Program]:
        if agent == "controller":
            return []
        founders, vocabulary = read_founders(self.founder, INTERFACE), VOCABULARIES[agent]
        if self.is_bred(agent):
            return breedable(founders, INTERFACE, self, vocabulary)
        if len(founders) > 1:
            raise ValueError(f"annealing improves one program, but founder has {len(founders)}")
        return [fit_founder(each, self.memory_size, vocabulary) for each in founders]

    def is_bred(self, agent: AgentKind) -> bool:
        """Otherwise a "generation" is only a point at which the search reports."""
        return agent != "controller" and self.search == "generational"

    @property
    def breeds(self) -> bool:
        return any(map(self.is_bred, self.agents))

    def is_like_tellers(self) -> bool:
        """Whether everything that the paper states about a run is as it was there."""
        paper = TartarusConfig()
        stated = ("board_size", "box_count", "step_count", "memory_size", "generations", "search", "founder")
        more = ("functions", "senses", "validation", "training_boards")
        return self.breeds and all(getattr(self, name) == getattr(paper, name) for name in stated + more)

    def effort(self, agent: AgentKind) -> str:
        """A run's effort, in words."""
        if agent == "controller":
            return f"{self.controller.evaluations:,} games"
        if self.is_bred(agent):
            return f"{self.population * (self.generations + 1):,} programs"
        return f"{self.annealing.evaluations:,} edits"

    def cost(self, agent: AgentKind) -> float:
        return run_costs(self, agent).all_seconds

    def stored_bytes(self) -> float:
        curves = CURVE_BYTES * (self.generations + 1)
        return sum(curves + self.replicates * run_costs(self, agent).all_bytes for agent in self.agents)

    def check_limits(self) -> None:
        """It has none but those of every experiment."""
