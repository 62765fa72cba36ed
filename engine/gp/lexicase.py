"""Lexicase selection. Programs that score alike in every episode go through it as one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiling import bare_helper, bare_kernel
from engine.kernels.random import Stream, below, make_stream

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
ROUNDING = 1e-9


def lexicase(
    scores: NDArray[Any], epsilon: float | None, count: int, random: np.random.Generator
) -> Integers:
    """Each episode in turn keeps those within epsilon of the best that are left; lots settle what remains.

    Without an epsilon, each episode has its own: the median absolute deviation of the population's scores.
    """
    by_episode = np.ascontiguousarray(scores.T, np.float64)
    if epsilon is None:
        epsilons = np.median(np.abs(by_episode - np.median(by_episode, axis=1, keepdims=True)), axis=1)
    else:
        epsilons = np.full(len(by_episode), epsilon)
    numbers: dict[bytes, int] = {}
    behaviours = np.array([numbers.setdefault(each, len(numbers)) for each in behaviours_of(scores)])
    members, sizes = behaviours.argsort(kind="stable"), np.bincount(behaviours)
    firsts = sizes.cumsum() - sizes
    table, slack = by_episode.take(members[firsts], axis=1), epsilons + ROUNDING
    episodes, leaders = np.nonzero(table >= (table.max(axis=1) - slack)[:, None])
    bounds = episodes.searchsorted(np.arange(len(table) + 1))
    stream, chosen = make_stream(int(random.integers(2**48))), np.empty(count, np.int64)
    space = np.arange(len(table)), np.empty(len(sizes), np.int64)
    _filter(stream, table, slack, leaders.copy(), bounds, sizes, firsts, *space, chosen)
    return members[chosen]


def behaviours_of(scores: NDArray[Any]) -> list[bytes]:
    """Equal for the programs that have the same score in every episode."""
    rows = np.ascontiguousarray(scores + 0 if scores.dtype.kind == "f" else scores)  # -0.0 + 0 is 0.0.
    return list(rows.view(f"V{rows[0].nbytes}").ravel().tolist())


@bare_kernel
def _filter(
    stream: Stream,
    table: Floats,
    slack: Floats,
    leaders: Integers,
    bounds: Integers,
    sizes: Integers,
    firsts: Integers,
    order: Integers,
    pool: Integers,
    chosen: Integers,
) -> None:
    """`table` is (episodes, behaviours). Those that pass episode e when it comes first are known beforehand,
    as leaders[bounds[e]:bounds[e + 1]].
    """
    for pick in range(len(chosen)):
        left = 0
        for turn in range(len(order)):
            other = turn + below(stream, len(order) - turn)
            episode = order[other]
            order[other], order[turn] = order[turn], episode
            if turn:
                left = _keep_best(table[episode], slack[episode], pool, left)
            else:
                left = bounds[episode + 1] - bounds[episode]
                for place in range(left):
                    pool[place] = leaders[bounds[episode] + place]
            if left == 1:
                break
        programs = 0
        for place in range(left):
            programs += sizes[pool[place]]
        lot, place = below(stream, programs), 0
        while lot >= sizes[pool[place]]:
            lot -= sizes[pool[place]]
            place += 1
        chosen[pick] = firsts[pool[place]] + lot


@bare_helper
def _keep_best(scores: Floats, slack: float, pool: Integers, left: int) -> int:
    best, kept = scores[pool[0]], 0
    for place in range(1, left):
        best = max(best, scores[pool[place]])
    for place in range(left):
        pool[kept] = pool[place]
        kept += scores[pool[place]] >= best - slack
    return kept
