"""Groups of results, and the statistics that compare two of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.studies.study import Group, Rows, Study

RESAMPLES = 2000
FEWEST = 2  # Values in each group, below which nothing is tested.


class Sample(NamedTuple):
    """A group's outcomes. `problems` names what each was measured on, where others may share it."""

    group: Group
    values: list[float]
    problems: list[str | None]


class Difference(NamedTuple):
    """A sample minus the reference. `effect` is the rank-biserial correlation, from -1 to 1."""

    pairs: int  # 0 when the samples are treated as independent.
    difference: float
    low: float
    high: float
    effect: float
    p: float
    holm_p: float


def samples(study: Study[Any], rows: Rows) -> list[Sample]:
    found: dict[Group, Sample] = {}
    for group, problem, value in study.outcomes(rows):
        if group not in found:
            found[group] = Sample(group, [], [])
        found[group].values.append(value)
        found[group].problems.append(problem)
    return sorted(found.values(), key=lambda sample: sample.group.number)


def compare(reference: Sample, others: Sequence[Sample]) -> list[Difference | None]:
    """Each sample against the reference, as one family of tests. None where there are too few values."""
    tested = {
        place: _difference(reference, other)
        for place, other in enumerate(others)
        if min(len(reference.values), len(other.values)) >= FEWEST
    }
    adjusted = dict(zip(tested, holm([each.p for each in tested.values()]), strict=True))
    return [
        tested[place]._replace(holm_p=adjusted[place]) if place in tested else None
        for place in range(len(others))
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, which SciPy lacks."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(stepped, 1)[np.argsort(order)]]


def _difference(reference: Sample, other: Sample) -> Difference:
    from scipy import stats  # Half a second to import, and workers never need it.

    known = dict(zip(reference.problems, reference.values, strict=True))
    gaps = np.array(
        [v - known[on] for on, v in zip(other.problems, other.values, strict=True) if on and on in known]
    )
    if len(gaps) >= FEWEST:
        moved = gaps[gaps != 0].round(9)  # Rounded, so that equal gaps tie.
        ranks = stats.rankdata(abs(moved))
        effect = (ranks * np.sign(moved)).sum() / ranks.sum() if len(moved) else 0
        # With ties and few pairs, SciPy's default tries every pattern of signs, which takes seconds.
        method: Any = "asymptotic" if len(set(abs(moved))) < len(moved) else "auto"
        p = stats.wilcoxon(moved, method=method).pvalue if len(moved) else 1
        pairs, difference, resampled = len(gaps), gaps.mean(), _resampled_means(gaps, 0)
    else:
        ours, theirs = np.array(other.values), np.array(reference.values)
        test = stats.mannwhitneyu(ours, theirs)
        effect, p = 2 * test.statistic / (len(ours) * len(theirs)) - 1, np.nan_to_num(test.pvalue, nan=1)
        pairs, difference = 0, ours.mean() - theirs.mean()
        resampled = _resampled_means(ours, 0) - _resampled_means(theirs, 1)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Difference(pairs, *map(float, (difference, low, high, effect, p, p)))


def _resampled_means(values: NDArray[np.float64], stream: int) -> NDArray[np.float64]:
    """Seeded, so that the same results always show the same interval. In batches, to bound memory."""
    chance, batch = np.random.default_rng(stream), 100
    draws = (chance.integers(len(values), size=(batch, len(values))) for _ in range(RESAMPLES // batch))
    return np.concatenate([values.take(draw).mean(axis=1) for draw in draws])
