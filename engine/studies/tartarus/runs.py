"""The search that a run of Teller's study makes."""

from typing import cast

import numpy as np

from engine.agents.kinds import VOCABULARIES, AgentKind
from engine.gp.language import Program
from engine.playing.agent import Agent
from engine.playing.scoring import mean_score
from engine.searches.controllers import ControllerSearch
from engine.searches.evolution import Evolution
from engine.searches.programs import ProgramSearch
from engine.searches.search import Search
from engine.seeds import derive_seed
from engine.state import State
from engine.studies.searching.judging import HELD_OUT, Judge
from engine.studies.searching.work import SearchWork
from engine.studies.study import RunSpec
from engine.studies.tartarus.config import TartarusConfig
from engine.studies.tartarus.costs import run_costs
from engine.tartarus.placed import PlacedTartarus
from engine.tartarus.world import Boards


class TartarusWork(SearchWork):
    def __init__(self, config: TartarusConfig, run: RunSpec, state: State | None) -> None:
        search = _search_for(config, agent := agent_of(run), run.seed, state)
        self._withheld = held_out = config.placed(config.test_boards)
        if isinstance(search, ControllerSearch) and len(search.held_out):
            self._withheld = Boards(config.world, search.held_out)
            random = np.random.default_rng(derive_seed(run.seed, "held out"))
            held_out = Boards(config.world, random.choice(search.held_out, HELD_OUT, replace=False))
        judge = Judge(config.world, run.seed, config.validation if config.is_bred(agent) else 0, held_out)
        super().__init__(search, judge, run_costs(config, agent), state)

    def _held_out_score(self, champion: Agent) -> float | None:
        return mean_score(champion, self._withheld, self.parts) if self._withheld else None


def _search_for(config: TartarusConfig, agent: AgentKind, seed: int, state: State | None) -> Search:
    if agent == "controller":
        return ControllerSearch(config.controller, config.generations, seed, state)
    world, vocabulary, founders = config.world, VOCABULARIES[agent], config.founders_of(agent)
    if config.training_boards:
        world = PlacedTartarus(**dict(world), placed=config.training_boards)
    if config.is_bred(agent):
        return Evolution(world, config, vocabulary, seed, state, founders)
    (founder,) = founders or [Program(bytes([0]), b"", config.memory_size)]
    return ProgramSearch(world, config.annealing, vocabulary, founder, config.generations, seed, state)


def agent_of(run: RunSpec) -> AgentKind:
    return cast(AgentKind, run.labels["agent"])
