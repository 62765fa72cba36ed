"""The settings of a Tartarus experiment, and what they cost."""

from math import ceil
from typing import Literal, Self, get_args

from pydantic import field_validator, model_validator

from engine.gp.language import Program
from engine.gp.settings import EvolutionSettings
from engine.settings import Settings, setting
from engine.studies.storage import ROW_BYTES, RUN_BYTES
from engine.studies.study import Config
from engine.tartarus.agents import read_program, write_program
from engine.tartarus.search.evolution import fit_founder
from engine.tartarus.settings import AgentType, AnnealingSettings, ControllerSettings, WorldSettings

SECONDS_PER_LANE_STEP, SECONDS_PER_EDIT_STEP, SECONDS_PER_GAME = 2.5e-7, 8e-7, 1.25e-7
MOST_GENERATION_WORK = 5 * 10**10
MOST_CONTROLLER_REPORTS = 500  # Each stores a whole controller.


class _LocalSearches(Settings):
    annealing: AnnealingSettings = AnnealingSettings()
    controller: ControllerSettings = ControllerSettings()


class TartarusConfig(WorldSettings, EvolutionSettings, _LocalSearches, Config):
    """Experiment"""

    study: Literal["tartarus"] = "tartarus"
    agents: tuple[AgentType, ...] = setting(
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
    def _in_usual_order(cls, agents: tuple[AgentType, ...]) -> tuple[AgentType, ...]:
        return tuple(agent for agent in get_args(AgentType) if agent in agents)

    @field_validator("founder")
    @classmethod
    def _on_one_line(cls, founder: str) -> str:
        return " ".join(write_program(read_program(founder)).split()) if founder.strip() else ""

    @model_validator(mode="after")
    def _searches_suit_agents(self) -> Self:
        if self.search == "annealing" and "memory-adf" in self.agents:
            raise ValueError("annealing does not evolve an ADF; leave out the agent memory-adf")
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
    def _a_step_is_short(self) -> Self:
        """A worker cannot stop in the middle of a generation."""
        nodes = max(self.max_nodes, read_program(self.founder).expanded_size if self.founder else 0)
        work = self.population * ceil(self.boards / 64) * self.step_count * nodes
        if work > MOST_GENERATION_WORK and any(map(self.is_bred, self.agents)):
            raise ValueError(
                f"population × boards/64 × steps × max_nodes must not exceed {MOST_GENERATION_WORK:,}"
            )
        return self

    def founder_of(self, agent: AgentType) -> Program | None:
        if not self.founder or agent == "controller":
            return None
        return fit_founder(read_program(self.founder), self, agent, bred=self.is_bred(agent))

    def is_bred(self, agent: AgentType) -> bool:
        """Otherwise a "generation" is only a point at which the search reports."""
        return agent != "controller" and self.search == "generational"

    def has_standard_world(self) -> bool:
        stated = ("board_size", "box_count", "step_count", "allow_blocks", "rim_starts")
        return all(getattr(self, name) == getattr(WorldSettings(), name) for name in stated)

    def is_like_tellers(self) -> bool:
        """Whether everything that the paper states about a run is as it was there."""
        paper = TartarusConfig()
        stated = ("board_size", "box_count", "step_count", "memory_size", "generations", "search", "founder")
        return any(map(self.is_bred, self.agents)) and all(
            getattr(self, name) == getattr(paper, name) for name in stated
        )

    def effort(self, agent: AgentType) -> str:
        """A run's effort, in words."""
        if agent == "controller":
            return f"{self.controller.evaluations:,} games"
        if self.is_bred(agent):
            return f"{self.population * (self.generations + 1):,} programs"
        return f"{self.annealing.evaluations:,} edits"

    def cost(self, agent: AgentType) -> float:
        if agent == "controller":
            return SECONDS_PER_GAME * self.controller.evaluations
        if self.is_bred(agent):
            programs = self.population * (self.generations + 1)
            return SECONDS_PER_LANE_STEP * programs * ceil(self.boards / 64) * self.step_count
        return SECONDS_PER_EDIT_STEP * self.annealing.evaluations * self.step_count

    def stored_bytes(self) -> float:
        reports, total = self.generations + 1, 0.0
        for agent in self.agents:
            agents = (
                min(reports, 40) * 1100 * self.controller.states if agent == "controller" else reports * 1500
            )
            total += (
                RUN_BYTES + 2 * ROW_BYTES * reports + agents + self.is_bred(agent) * 200 * self.population
            )
        return self.replicates * total

    def check_limits(self) -> None:
        """It has none but those of every experiment."""
