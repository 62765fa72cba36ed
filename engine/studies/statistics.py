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


def grouped_means(
    groups: NDArray[np.int64], values: NDArray[np.float64]
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """For groups 0, 1, 2..., none empty: the mean, Student's 95% margin (0 for one value) and the count."""
    counts = np.bincount(groups)
    means = np.bincount(groups, values) / counts
    freedom = np.maximum(counts - 1, 1)
    variances = np.bincount(groups, (values - means[groups]) ** 2) / freedom
    return means, special.stdtrit(freedom, 0.975) * np.sqrt(variances / counts), counts


def estimate(values: Sequence[float]) -> Estimate:
    means, margins, _ = grouped_means(np.zeros(len(values), np.int64), np.array(values, np.float64))
    return Estimate(float(means[0]), float(margins[0]) if len(values) > 1 else None)
