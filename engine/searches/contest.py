"""A search in stages. How far local search gets depends on its first discoveries, so several begin, and the
worse half stop at each stage.
"""

from abc import ABC, abstractmethod
from math import ceil
from typing import NamedTuple, cast

import numpy as np

from engine.agents.files import load_agent
from engine.pausing import Parts, Paused
from engine.playing.agent import Agent
from engine.playing.scoring import score_starts, total
from engine.playing.world import Starts
from engine.searches.search import GenerationReport
from engine.seeds import derive_seed
from engine.state import State

GROWTH = 1.3  # Each stage has this many times the budget of the one before.
FEWEST_TURNS = 20  # For each contender in each stage, so that cooling is gradual.
JUDGED_ON = 8192  # Starts.


class Turn(NamedTuple):
    """One contender's next piece of work."""

    stage: int
    within: float  # How far through its stage, from 0 to 1.
    evaluations: int
    seed: int


class Stages(NamedTuple):
    """For each stage: its contenders, its evaluations, and the turns that they are shared among."""

    fields: list[int]
    budgets: list[int]
    turns: list[int]

    @classmethod
    def of(cls, budget: int, contenders: int, stages: int, largest_turn: int) -> Stages:
        fields = [min(contenders, 2 ** (stages - 1 - stage)) for stage in range(stages)]
        weights = [GROWTH**stage for stage in range(stages)]
        budgets = [int(budget * weight / sum(weights)) for weight in weights]
        turns = [
            field * max(FEWEST_TURNS, ceil(share / field / largest_turn))
            for field, share in zip(fields, budgets, strict=True)
        ]
        return cls(fields, budgets, turns)


class Contest[AgentT: Agent](ABC):
    """Reports `generations` + 1 times at even intervals, which has no effect on the search."""

    largest_turn: int  # In evaluations.

    def __init__(
        self,
        budget: int,
        contenders: int,
        stages: int,
        generations: int,
        judge: Starts,
        seed: int,
        state: State | None,
    ) -> None:
        self._generations, self._judge, self._seed = generations, judge, seed
        self._fields, self._budgets, self._turns = Stages.of(budget, contenders, stages, self.largest_turn)
        place: list[int] = [0, 0, 0] if state is None else state["place"].tolist()
        self._stage, self._turn, self.generation = place
        self.steps = int((state or {}).get("steps", 0))  # Counted inside a part, so once despite pauses.
        self._agents: list[AgentT]
        if state is None:
            self._agents = [self.begin(derive_seed(seed, "begin", each)) for each in range(self._fields[0])]
        else:
            self._agents = [
                cast(AgentT, load_agent(line, judge.world))
                for line in state["agents"].tobytes().decode().split("\n")
            ]

    @abstractmethod
    def begin(self, seed: int) -> AgentT: ...

    @abstractmethod
    def improve(self, agent: AgentT, turn: Turn, parts: Parts) -> AgentT: ...

    @property
    def progress(self) -> float:
        if self._stage == len(self._turns):
            return 1.0
        in_stage = self._budgets[self._stage] * self._turn / self._turns[self._stage]
        return (sum(self._budgets[: self._stage]) + in_stage) / sum(self._budgets)

    def advance(self, parts: Parts) -> list[GenerationReport]:
        before = self._stage, self._turn, self.generation, list(self._agents)
        try:
            return self._take_turn(parts)
        except Paused:
            self._stage, self._turn, self.generation, self._agents = before
            raise

    def _take_turn(self, parts: Parts) -> list[GenerationReport]:
        stage, turns, place = self._stage, self._turns[self._stage], self._turn % len(self._agents)
        seed = derive_seed(self._seed, stage, self._turn)
        turn = Turn(stage, (self._turn - place) / turns, self._budgets[stage] // turns, seed)
        self._agents[place] = self.improve(self._agents[place], turn, parts)
        self._turn += 1
        if self._turn == turns:
            self._stage, self._turn = stage + 1, 0
            ranked = [agent for _, agent in self._ranked(parts)]
            self._agents = ranked[: self._fields[min(stage + 1, len(self._fields) - 1)]]
        # The last report waits for the end, even when it is the only one.
        reached = int(self.progress * self._generations) if self._generations or self.progress == 1 else -1
        due = range(self.generation, reached + 1)
        if not due:
            return []
        self.generation, report = due.stop, self._report(parts)
        return [report._replace(generation=generation) for generation in due]

    def _ranked(self, parts: Parts) -> list[tuple[float, AgentT]]:
        points = [(total(score_starts(agent, self._judge, parts=parts)), agent) for agent in self._agents]
        return sorted(points, key=lambda pair: -pair[0])

    def _report(self, parts: Parts) -> GenerationReport:
        ranked, count = self._ranked(parts), len(self._agents)
        most, best = ranked[0]
        return GenerationReport(
            generation=0,
            best_fitness=most / self._judge.count,
            mean_fitness=sum(points for points, _ in ranked) / (count * self._judge.count),
            best_size=best.size,
            mean_size=sum(agent.size for agent in self._agents) / count,
            memory_share=sum(agent.uses_memory for agent in self._agents) / count,
            best=best,
        )

    def save(self) -> State:
        agents = "\n".join(agent.stored for agent in self._agents).encode()
        return {
            "place": np.array([self._stage, self._turn, self.generation]),
            "steps": np.array(self.steps),
            "agents": np.frombuffer(agents, np.uint8),
        }
