"""Means over runs, with their intervals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special


class Estimate(NamedTuple):
    """A mean and the half-width of its 95% interval, which one run alone does not have."""

    mean: float
    margin: float | None

    def __str__(self) -> str:
        return f"{self.mean:.2f}" if self.margin is None else f"{self.mean:.2f} ± {self.margin:.2f}"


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


def estimate(values: Sequence[float]) -> Estimate:
    array = np.array(values, np.float64)
    return Estimate(
        float(array.mean()), float(margin_of(array.var(ddof=1), len(array))) if len(array) > 1 else None
    )


def curve_from_sums(
    x: NDArray[Any], count: NDArray[Any], total: NDArray[Any], squares: NDArray[Any]
) -> Curve:
    mean = total / count
    variance = np.maximum(squares - total * mean, 0) / np.maximum(count - 1, 1)
    # Two values give an interval so wide that it would flatten the curves.
    margin = np.where(count >= 3, margin_of(variance, np.maximum(count, 2)), np.nan)
    return Curve(x, mean, mean - margin, mean + margin, count.astype(int))
