"""A ladder: any search begins on an easier setting of its world, and climbs whenever it has mastered one."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.agents.files import load_agent
from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.playing.scoring import mean_score
from engine.playing.world import World
from engine.searches.search import GenerationReport, Search
from engine.seeds import derive_seed
from engine.state import State

Start = Callable[[World, int, State | None], Search]
MASTERY = 0.95  # Of the way from the least score to the best.
EPISODES = 64  # In a test of mastery.
CLIMBING_SHARE = 0.8  # Of the budget. The rest is spent on the task itself, however far it has climbed.


class Ladder:
    """The search moves up by way of its saved state. Fitness is reported on the rung, agents for the task."""

    def __init__(self, start: Start, rungs: Sequence[World], seed: int, state: State | None) -> None:
        """The last rung is the task."""
        self._start, self._rungs, self._seed = start, rungs, seed
        self._height, self._other_steps = map(int, state["ladder"] if state else (0, 0))
        self._search = start(self.rung, seed, state)

    @property
    def rung(self) -> World:
        return self._rungs[self._height]

    @property
    def progress(self) -> float:
        return self._search.progress

    @property
    def steps(self) -> int:
        return self._search.steps + self._other_steps

    def advance(self, parts: Parts) -> list[GenerationReport]:
        reports, top = self._search.advance(parts), len(self._rungs) - 1
        if not reports or self._height == top:
            return reports
        last, height = reports[-1], top if self.progress >= CLIMBING_SHARE else self._height
        text, is_hopeful = last.best.stored, last.best_fitness >= mastery_mark(self.rung)
        while is_hopeful and height < top and self._masters(load_agent(text, self._rungs[height]), last):
            height += 1
        if height != self._height:
            steps, self._height = self.steps, height
            self._search = self._start(self.rung, self._seed, self._search.save())
            self._other_steps = steps - self._search.steps  # A search may reckon all its steps by its rung.
        best = load_agent(text, self._rungs[top])
        return [report._replace(best=best) for report in reports]

    def save(self) -> State:
        return self._search.save() | {"ladder": np.array([self._height, self._other_steps])}

    def _masters(self, agent: Agent, report: GenerationReport) -> bool:
        starts = agent.world.sample(EPISODES, derive_seed(self._seed, "mastery", report.generation))
        self._other_steps += EPISODES * agent.world.step_count
        return mean_score(agent, starts) >= mastery_mark(agent.world)


def mastery_mark(world: World) -> float:
    least, most = world.score_range
    least = max([least, *world.yardsticks.values()])  # What a known simple strategy earns is no achievement.
    return least + MASTERY * ((most if world.best_score is None else world.best_score) - least)
