"""Means over runs, with their intervals."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.words import figure, from_to

Sums = NDArray[np.float64]  # [first field of the records, count / sum / sum of squares, field]


class Estimate(NamedTuple):
    """A mean and the half-width of its 95% interval, which one result alone does not have."""

    mean: float
    margin: float | None
    least: float = -math.inf  # No value can lie outside these two.
    most: float = math.inf

    @property
    def interval(self) -> tuple[float, float] | None:
        if self.margin is None:
            return None
        return max(self.mean - self.margin, self.least), min(self.mean + self.margin, self.most)

    @property
    def figure(self) -> str:
        return figure(self.mean, self.least, self.most)

    @property
    def span(self) -> str:
        """Equal values give an interval of no width, which would claim a certainty that they do not have."""
        if not (self.margin and (ends := self.interval)):
            return "–" if self.margin is None else "all equal"
        return from_to(*(figure(end, self.least, self.most, *ends) for end in ends))

    def __str__(self) -> str:
        return self.figure if self.margin is None else f"{self.figure} ({self.span})"


class Curve(NamedTuple):
    """Means along an axis. `low` and `high` bound the 95% interval, and are NaN where there is none."""

    x: NDArray[Any]
    mean: NDArray[Any]
    low: NDArray[Any]
    high: NDArray[Any]
    results: NDArray[Any]


def margin_of(variance: Any, count: Any) -> Any:
    """Student's 95% margin of a mean, from the sample variance."""
    return special.stdtrit(count - 1, 0.975) * np.sqrt(variance / count)


def estimate(values: Sequence[float], least: float = -math.inf, most: float = math.inf) -> Estimate:
    array = np.array(values, np.float64)
    if array.min() == array.max():
        return Estimate(float(array[0]), 0.0 if len(array) > 1 else None, least, most)
    return Estimate(float(array.mean()), float(margin_of(array.var(ddof=1), len(array))), least, most)


def sums_of(records: Sequence[Any]) -> Sums:
    """Of records that hold numbers, the first a whole one that places them on a curve. None is left out."""
    values = np.array(records, np.float64)
    is_known, values = ~np.isnan(values), np.nan_to_num(values)
    places = values[:, 0].astype(np.int64)
    sums = np.zeros((places.max() + 1, 3, values.shape[1]))
    np.add.at(sums, places, np.stack([is_known, values, values**2], axis=1))
    return sums


def added_up(*sums: Sums) -> Sums:
    total = np.zeros_like(max(sums, key=len))
    for each in sums:
        total[: len(each)] += each
    return total


def curve_from_sums(x: NDArray[Any], sums: NDArray[Any], least: float, most: float) -> Curve:
    """`sums` has a row for each x: the count, the sum and the sum of squares."""
    count, total, squares = sums.T
    mean = total / count
    variance = np.maximum(squares - total * mean, 0) / np.maximum(count - 1, 1)
    # Two values give an interval so wide that it would flatten the curves.
    margin = np.where(count >= 3, margin_of(variance, np.maximum(count, 2)), np.nan)
    return Curve(
        x, mean, np.maximum(mean - margin, least), np.minimum(mean + margin, most), count.astype(int)
    )
