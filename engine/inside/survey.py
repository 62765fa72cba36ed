"""An agent's scores within a fixed amount of work, so that a page can wait for them."""

from typing import NamedTuple

from engine.playing.agent import Agent
from engine.playing.scoring import TrueScore, score_starts, summed_up
from engine.playing.world import Rewards, TestSet

MOST_WORK = 3 * 10**10  # Nodes times steps times episodes: some tenths of a second.


class Survey(NamedTuple):
    score: TrueScore
    best: str | None  # The name of one start of each, if the world's starts have names.
    worst: str | None


def survey(agent: Agent) -> Survey:
    """The true score or, for a huge agent or world, the score on as large a sample as the work allows."""
    world = agent.world
    affordable = MOST_WORK // ((agent.step_work + world.step_work) * world.step_count)
    test = world.test_set(agent.is_deterministic)
    if test.starts.count > affordable:
        test = TestSet(world.sample(max(affordable, 48), 0))
    return survey_of(score_starts(agent, test.starts), test)


def survey_of(scores: Rewards, test: TestSet) -> Survey:
    # Of equals, one from the middle of the list: the first of all boards has its boxes in a heap.
    best, worst = ((scores == each).nonzero()[0] for each in (scores.max(), scores.min()))
    return Survey(
        summed_up(scores, test), *(test.starts.name_of(each[len(each) // 2]) for each in (best, worst))
    )
