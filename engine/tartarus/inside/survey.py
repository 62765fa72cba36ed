"""An agent's scores within a fixed amount of work, so that a page can wait for them."""

from typing import NamedTuple

from engine.gp.language import RANDOM, Program
from engine.tartarus.files import Agent
from engine.tartarus.playing import Boards
from engine.tartarus.scoring import TrueScore, is_exact, score_boards, summed_up, true_boards
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import Starts, sample_starts

MOST_WORK = 3 * 10**10  # Nodes times steps times boards: some tenths of a second.


class Survey(NamedTuple):
    score: TrueScore
    best: Starts  # One start of each.
    worst: Starts


def survey(agent: Agent, world: WorldSettings) -> Survey:
    """The true score or, for a huge agent or world, the score on as large a sample as the work allows."""
    nodes = (agent.expanded_size if isinstance(agent, Program) else 100) + 20 * world.box_count
    affordable = MOST_WORK // (nodes * world.step_count)
    boards, weight = true_boards(world, isinstance(agent, Program) and agent.uses(RANDOM))
    exact = is_exact(world)
    if boards.count > affordable:
        boards, weight, exact = Boards(world, sample_starts(world, max(affordable, 48), 0)), 1, False
    points = score_boards(agent, boards)
    # Of equals, one from the middle of the list: the first has all its boxes in a heap.
    best, worst = ((points == each).nonzero()[0] for each in (points.max(), points.min()))
    return Survey(
        summed_up(points, world, weight, exact),
        *(boards.starts[[each[len(each) // 2]]] for each in (best, worst)),
    )
