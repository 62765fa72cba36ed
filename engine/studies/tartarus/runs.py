"""The search that a run of Teller's study makes."""

from typing import cast

from engine.agents.kinds import VOCABULARIES, AgentKind
from engine.gp.language import Program
from engine.playing.agent import Agent
from engine.searches.controllers import ControllerSearch
from engine.searches.evolution import Evolution
from engine.searches.programs import ProgramSearch
from engine.searches.search import Search
from engine.state import State
from engine.studies.searching.judging import Judge, mean_score
from engine.studies.searching.work import SearchWork
from engine.studies.study import RunSpec
from engine.studies.tartarus.config import TartarusConfig
from engine.studies.tartarus.costs import run_costs
from engine.tartarus.world import Boards, Tartarus


class TartarusWork(SearchWork):
    world: Tartarus

    def __init__(self, config: TartarusConfig, run: RunSpec, state: State | None) -> None:
        search = _search_for(config, agent := agent_of(run), run.seed, state)
        judge = Judge(config.world, run.seed, config.validation if config.is_bred(agent) else 0)
        super().__init__(search, judge, run_costs(config, agent), state)

    def _held_out_score(self, champion: Agent) -> float | None:
        if isinstance(self.search, ControllerSearch) and len(starts := self.search.held_out):
            return mean_score(champion, Boards(self.world, starts))
        return None


def _search_for(config: TartarusConfig, agent: AgentKind, seed: int, state: State | None) -> Search:
    if agent == "controller":
        return ControllerSearch(config.controller, config.generations, seed, state)
    world, vocabulary, founder = config.world, VOCABULARIES[agent], config.founder_of(agent)
    if config.is_bred(agent):
        return Evolution(world, config, vocabulary, seed, state, founder)
    founder = founder or Program(bytes([0]), b"", config.memory_size)
    return ProgramSearch(world, config.annealing, vocabulary, founder, config.generations, seed, state)


def agent_of(run: RunSpec) -> AgentKind:
    return cast(AgentKind, run.labels["agent"])
