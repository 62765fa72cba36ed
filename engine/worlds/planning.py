"""The most that any agent can earn where all the chance is in a hidden start, by dynamic programming."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import NamedTuple


class Outcome[State: Hashable](NamedTuple):
    points: int
    seen: Hashable
    state: State


def best_total[State: Hashable](
    starts: Sequence[State], action_count: int, steps: int, outcome: Callable[[State, int], Outcome[State]]
) -> int:
    """Over all the starts, which look alike. A belief is the states that are still possible, one a start."""
    outcome = cache(outcome)
    choices: dict[tuple[State, ...], list[tuple[int, list[tuple[State, ...]]]]] = {}
    unexplored = {tuple(starts)}
    while unexplored:
        belief = unexplored.pop()
        choices[belief] = [
            _split([outcome(each, action) for each in belief]) for action in range(action_count)
        ]
        unexplored |= {each for _, beliefs in choices[belief] for each in beliefs if each not in choices}
    worth = dict.fromkeys(choices, 0)
    for _ in range(steps):
        worth = {
            belief: max(points + sum(worth[each] for each in beliefs) for points, beliefs in own)
            for belief, own in choices.items()
        }
    return worth[tuple(starts)]


def _split[State: Hashable](outcomes: Sequence[Outcome[State]]) -> tuple[int, list[tuple[State, ...]]]:
    """Their points, and a belief for each thing that may be seen."""
    by_sight = defaultdict(list)
    for each in outcomes:
        by_sight[each.seen].append(each.state)
    return sum(each.points for each in outcomes), [tuple(states) for states in by_sight.values()]
