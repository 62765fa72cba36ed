"""The settings of a Tartarus experiment, and what they cost."""

from functools import lru_cache
from typing import Literal, Self, get_args

from pydantic import field_validator, model_validator

from engine.agents.kinds import VOCABULARIES, AgentKind
from engine.agents.programs import ProgramAgent
from engine.gp.language import Program
from engine.gp.settings import EvolutionSettings
from engine.searches.evolution import fit_founder
from engine.searches.settings import AnnealingSettings, ControllerSettings
from engine.settings import Settings, setting
from engine.studies.searching.costs import CURVE_BYTES
from engine.studies.study import Config
from engine.studies.tartarus.costs import run_costs
from engine.tartarus.agents import read_program
from engine.tartarus.settings import WorldSettings
from engine.tartarus.world import Tartarus

MOST_CONTROLLER_REPORTS = 500  # Each may store a whole controller.


@lru_cache(maxsize=8)
def _read_founder(text: str) -> tuple[Program, str]:
    """It, and its text on one line. Cached, because every condition of a sweep is checked in every slice."""
    founder = read_program(text)
    return founder, ProgramAgent(founder, Tartarus()).stored


class _LocalSearches(Settings):
    annealing: AnnealingSettings = AnnealingSettings()
    controller: ControllerSettings = ControllerSettings()


class TartarusConfig(WorldSettings, EvolutionSettings, _LocalSearches, Config):
    """Experiment"""

    study: Literal["tartarus"] = "tartarus"
    agents: tuple[AgentKind, ...] = setting(
        ("reactive", "random", "memory", "memory-adf"),
        "Agents",
        "The kinds of agent to evolve and compare. Controllers have a search of their own.",
        "paper",
        min_length=1,
    )
    replicates: int = setting(
        10, "Replicates", "Independent runs for each kind of agent.", "paper", ge=1, le=2500
    )
    search: Literal["generational", "annealing"] = setting(
        "generational",
        "Search for programs",
        "Teller's genetic programming, or a far stronger local search.",
        "paper",
    )
    founder: str = setting("", "Founder", "A program to start from. Blank starts from nothing.")

    @field_validator("agents")
    @classmethod
    def _in_usual_order(cls, agents: tuple[AgentKind, ...]) -> tuple[AgentKind, ...]:
        return tuple(agent for agent in get_args(AgentKind) if agent in agents)

    @field_validator("founder")
    @classmethod
    def _on_one_line(cls, founder: str) -> str:
        return _read_founder(founder)[1] if founder.strip() else ""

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
            if self.generations > MOST_CONTROLLER_REPORTS:
                raise ValueError(f"generations must be at most {MOST_CONTROLLER_REPORTS} with controllers")
        for agent in self.agents:
            self.founder_of(agent)
        return self

    @model_validator(mode="after")
    def _a_generation_is_bounded(self) -> Self:
        nodes = max(self.max_nodes, _read_founder(self.founder)[0].expanded_size if self.founder else 0)
        if self.breeds:
            self.check_generation(self.step_count, nodes)
        return self

    @property
    def world(self) -> Tartarus:
        return Tartarus.of(self)

    def founder_of(self, agent: AgentKind) -> Program | None:
        if not self.founder or agent == "controller":
            return None
        return fit_founder(
            _read_founder(self.founder)[0], self, VOCABULARIES[agent], bred=self.is_bred(agent)
        )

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
        return self.breeds and all(getattr(self, name) == getattr(paper, name) for name in stated)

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
