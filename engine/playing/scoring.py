"""Scores: on given starts, and the true score. In lanes if world and agent allow, else step by step."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.gp.language import Integers
from engine.pausing import Parts
from engine.playing.agent import Agent, Damage
from engine.playing.lanes import BLOCK, LaneStarts
from engine.playing.lineup import Lineup
from engine.playing.rollout import damaged_scores, stepped_scores
from engine.playing.world import Rewards, Starts, TestSet

NORMAL_95 = 1.96
# The size of a part: some tenths of a second at worst. A paused run cannot go on if these change.
PART_WORK = 400_000_000  # Cells that instructions may visit, for a block of episodes.
STEPPED_WORK = 2000  # What a step in Python adds to that.
MOST_STEPPED = 32_768  # Episodes at a time, so that their memories stay in the processor's cache.


class TrueScore(NamedTuple):
    starts: int
    points: float  # Over all the starts. It is an int if the world's scores are.
    mean: float
    histogram: list[int]  # How many starts had each whole score, from the least. Empty for other scores.
    exact: bool  # Whether these are all the starts, and not a sample.
    margin: float  # Half the width of the mean's 95% interval.


def score_starts(
    agent: Agent, starts: Starts, damage: Damage | None = None, parts: Parts | None = None
) -> Rewards:
    """The score of each episode."""
    parts = parts or Parts()
    if agent.lineup and not damage:
        return np.ravel(score_lineup(agent.lineup, starts, parts))
    return np.hstack(
        [
            parts.once(damaged_scores, agent, piece, damage)
            for piece in stepped_pieces(agent, starts, PART_WORK)
        ]
    )


def mean_score(agent: Agent, starts: Starts, parts: Parts | None = None) -> float:
    return total(score_starts(agent, starts, parts=parts)) / starts.count


def stepped_pieces(agent: Agent, starts: Starts, work: int) -> Sequence[Starts]:
    """Each is about this much work, when played step by step."""
    step_work = STEPPED_WORK + starts.world.step_work + agent.stepped_work
    return starts.split(math.ceil(max(_moves(starts) * step_work / work, starts.count / MOST_STEPPED)))


def score_lineup(lineup: Lineup, starts: Starts, parts: Parts) -> Rewards:
    """(listings, episodes). Much work is split by listing, and a long program's by episode."""
    work = _moves(starts) * (lineup.work + starts.world.step_work)
    originals, played = lineup.listings["original"], lineup.originals
    if work[played].sum() <= PART_WORK:
        return parts.once(_scores, lineup, starts).take(originals, axis=0)
    scores = []
    for first, end in spans(work[played], PART_WORK):
        some, pieces = played[first:end], starts.split(math.ceil(work[played[first:end]].sum() / PART_WORK))
        scores.append(np.hstack([parts.once(_scores, lineup.only(some), piece) for piece in pieces]))
    return np.concatenate(scores)[played.searchsorted(originals)]


def _scores(lineup: Lineup, starts: Starts) -> Rewards:
    if isinstance(starts, LaneStarts):
        return starts.scores(lineup)
    scores = np.zeros((len(lineup.listings), starts.count))
    for place in lineup.originals:
        scores[place] = stepped_scores(lineup.only(np.array([place])), starts)
    return scores


def _moves(starts: Starts) -> int:
    return starts.world.step_count * -(-starts.count // BLOCK)


def spans(sizes: Integers, most: int) -> list[tuple[int, int]]:
    """Stretches whose sizes, without the first, add up to less than `most`."""
    firsts = np.flatnonzero(np.diff(sizes.cumsum() // most)) + 1
    return list(pairwise([0, *firsts.tolist(), len(sizes)]))


def true_score(agent: Agent, parts: Parts | None = None) -> TrueScore:
    """Over every start of the agent's world, or over a fixed sample where there are too many."""
    test = agent.world.test_set(agent.is_deterministic)
    return summed_up(score_starts(agent, test.starts, parts=parts), test)


def summed_up(scores: Rewards, test: TestSet) -> TrueScore:
    (least, most), starts = test.starts.world.score_range, test.weight * len(scores)
    histogram = []
    if isinstance(least, int) and isinstance(most, int):
        scores = scores.astype(np.int64)
        histogram = (test.weight * np.bincount(scores - least, minlength=most - least + 1)).tolist()
    points = test.weight * total(scores)
    margin = 0.0 if test.is_exact else NORMAL_95 * math.sqrt(spread(scores) / len(scores)) / math.sqrt(starts)
    return TrueScore(starts, points, points / starts, histogram, test.is_exact, margin)


def total(scores: Rewards) -> float:
    """Exact, so that every processor gives the same digits."""
    return math.fsum(scores.tolist()) if scores.dtype.kind == "f" else int(scores.sum(dtype=np.int64))


def spread(scores: Rewards) -> float:
    """The sample variance times the count, from exact sums."""
    wide = scores.astype(np.promote_types(scores.dtype, np.int64))
    return max(len(wide) * total(wide * wide) - total(wide) ** 2, 0) / max(len(wide) - 1, 1)
