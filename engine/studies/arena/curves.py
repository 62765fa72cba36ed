"""Mean curves against effort, of runs that report at different moments and may end early."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.studies.statistics import Curve, curve_from_sums

POINTS = 60


class History(NamedTuple):
    """A run's held-out scores, against an effort that is above 0 and never falls."""

    efforts: Sequence[float]
    scores: Sequence[float]
    has_ended: bool


def mean_curve(histories: Sequence[History], least: float, most: float) -> Curve:
    """Evenly spaced on a log scale, from where all have reported.

    A run counts with its latest score. One that has ended keeps its last, or the best would drop out first.
    """
    first, last = (max(each.efforts[end] for each in histories) for end in (0, -1))
    x = np.geomspace(first, last, POINTS if last > first else 1).clip(first, last)
    sums = np.zeros((len(x), 3))
    for efforts, scores, has_ended in histories:
        latest = np.array(scores)[np.searchsorted(efforts, x, "right") - 1]
        counts = has_ended | (x <= efforts[-1])
        sums += counts[:, None] * latest[:, None] ** np.arange(3)
    return curve_from_sums(x, sums, least, most)
