"""The permutation test of a difference of means, and the interval that comes from it.

If one group is the other plus a shift, then with that shift taken off, it is chance which result fell in
which group. The p value is the share of all regroupings that look as lopsided as the real one, and the
interval is every shift that the test does not reject. Ties need no special care, and no shape is assumed.
"""

import math
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

ENUMERATED_PAIRS = 14
REGROUPINGS = 2**ENUMERATED_PAIRS  # Up to this many, all are tried. Beyond it, a seeded sample is.
LARGE = 100  # With more untied values a group than this, the test has reached its limit, Student's t.
TIE = 1e-9  # Closer than this, two numbers differ only by rounding.


class Regroupings(NamedTuple):
    """Those besides the real one. Each passes it at one shift: the mean gap of the results that it moves."""

    crossings: Floats  # Sorted.
    unmoved: int

    @classmethod
    def of(cls, gaps: Floats, moved: Floats) -> Regroupings:
        return cls(np.sort(gaps[moved > 0] / moved[moved > 0]), int((moved == 0).sum()))

    def tail(self, shift: float) -> tuple[int, int]:
        """How many are at least as lopsided as the real one, and of how many; it counts among both."""
        below, not_above = self.crossings.searchsorted([shift - TIE, shift + TIE])
        either_way, crossing = 1 + self.unmoved, len(self.crossings)
        return either_way + int(min(not_above, crossing - below)), either_way + crossing


class ShiftTest(NamedTuple):
    """`error` and `degrees` are Student's, in Welch's form for two groups. p values are two-sided."""

    difference: float
    error: float
    degrees: float
    least_p: float = 0.0  # What groups of these sizes would give if they did not overlap at all.
    regroupings: Regroupings | None = None
    # Regrouping takes a smaller group's wider spread for a shift, so then Student's t must reject as well.
    has_unequal_sizes: bool = False

    def p(self, shift: float = 0.0) -> float:
        """That the true difference is `shift`."""
        return max(self.permutation_p(shift), self.student_p(shift) if self.has_unequal_sizes else 0.0)

    def permutation_p(self, shift: float = 0.0) -> float:
        in_tail, tried = self.regroupings.tail(shift) if self.regroupings else (1, 1)
        counted = min(1.0, 2 * in_tail / tried)
        # If none is in the tail but the real one, p may be smaller than a sample of regroupings can show.
        return max(counted if in_tail > 1 else min(counted, self.student_p(shift)), self.least_p)

    def student_p(self, shift: float = 0.0) -> float:
        gap = abs(self.difference - shift)
        return float(2 * special.stdtr(self.degrees, -gap / self.error) if self.error else gap < TIE)

    def interval(self, level: float) -> tuple[float, float]:
        """The shifts whose p is at least `level`. So it holds 0 exactly when the test does not reject 0."""
        return self._edge(level, -1), self._edge(level, 1)

    def _edge(self, level: float, direction: int) -> float:
        kept, step = self.difference, direction * (self.error or 1.0)
        if direction * kept < 0 and self.p() < level:
            rejected = 0.0
        else:
            kept = 0.0 if direction * kept < 0 else kept
            while self.p(rejected := kept + step) >= level:
                if abs(step := 4 * step) > 1e6:
                    return direction * math.inf
        while abs(rejected - kept) > 10 * TIE * max(1, abs(kept) / 1000):  # Large floats are coarser.
            middle = (kept + rejected) / 2
            kept, rejected = (kept, middle) if self.p(middle) < level else (middle, rejected)
        return round(kept, 7) or (kept if self.p() < level else 0.0)


def least_p(*sizes: int) -> float:
    """For this many pairs, or two groups of these sizes. One result shows no spread, so tells nothing."""
    if min(sizes) < 2:
        return 1.0
    return 2 / (2 ** sizes[0] if len(sizes) == 1 else math.comb(sum(sizes), sizes[0]))


def paired(gaps: Floats) -> ShiftTest:
    """A regrouping swaps the two results of some pairs."""
    count, mean = len(gaps), float(gaps.mean())
    error = math.sqrt(gaps.var(ddof=1) / count) if count > 1 else 0.0
    test = ShiftTest(mean, error, count - 1, least_p(count))
    if (untied := int((abs(gaps) > TIE).sum())) > LARGE:
        return test
    # Untied pairs come first, so that few of them among many ties are still enumerated.
    sign, columns = -1 if mean < 0 else 1, min(count, max(untied, ENUMERATED_PAIRS))
    ordered = sign * gaps[np.lexsort((sign * gaps, abs(gaps) <= TIE))][:columns]
    sums, swapped = _sums(_swaps(columns), [ordered, np.ones(columns)])
    swapped += np.random.default_rng(1).binomial(count - columns, 0.5, len(swapped))
    return test._replace(regroupings=Regroupings.of(sign * sums, swapped))


def independent(ours: Floats, theirs: Floats) -> ShiftTest:
    """A regrouping deals the results out afresh. Their order, and that of the groups, makes no difference."""
    sizes = len(ours), len(theirs)
    test = ShiftTest(
        float(ours.mean() - theirs.mean()), 0.0, 1.0, least_p(*sizes), None, sizes[0] != sizes[1]
    )
    if min(sizes) < 2:
        return test
    shares = np.array([ours.var(ddof=1), theirs.var(ddof=1)]) / sizes
    if variance := float(shares.sum()):
        degrees = variance**2 / (shares**2 / np.subtract(sizes, 1)).sum()
        test = test._replace(error=math.sqrt(variance), degrees=float(degrees))
    sign, first, second = (1, ours, theirs) if test.difference >= 0 else (-1, theirs, ours)
    size, values = len(first), np.concatenate([np.sort(first), np.sort(second)])
    distinct, counts = np.unique(values, return_counts=True)
    values, in_first = values - distinct[counts.argmax()], np.arange(len(values)) < size
    # The commonest value is now 0 and adds nothing to a sum, so we need only count how often it is dealt.
    listed = (values != 0) | (math.comb(len(values), size) <= REGROUPINGS)
    if (untied := int(listed.sum())) > 2 * LARGE and min(sizes) > LARGE / 2:
        return test
    terms = [values[listed], in_first[listed].astype(np.float64), np.ones(untied)]
    sums, stayed, dealt = _sums(_deals(len(values), size, untied), terms)
    unlisted = int((in_first & ~listed).sum()), int((~in_first & ~listed).sum())
    stayed += np.random.default_rng(1).hypergeometric(*unlisted, size - dealt.astype(int))
    return test._replace(regroupings=Regroupings.of(sign * (values[:size].sum() - sums), size - stayed))


def _sums(chosen: Flags, terms: list[Floats]) -> Floats:
    """For each term, its sum over what each regrouping chose. In blocks, to bound memory."""
    blocks = np.array_split(chosen, 1 + chosen.size // 200_000, axis=1)
    return np.hstack([np.array(terms) @ block.astype(np.float64) for block in blocks])


@lru_cache(maxsize=8)
def _swaps(pairs: int) -> Flags:
    """(pairs, regroupings). The first pairs go through every pattern, and the rest toss coins."""
    counted = min(pairs, ENUMERATED_PAIRS)
    patterns = np.arange(1, 2**counted) >> np.arange(counted)[:, None] & 1
    tosses = np.random.default_rng(0).integers(2, size=(pairs - counted, 2**counted - 1), dtype=bool)
    return np.vstack([patterns.astype(bool), tosses])


@lru_cache(maxsize=8)
def _deals(total: int, size: int, listed: int) -> Flags:
    """(listed, regroupings): which of the first results of `total` go to the group of this size."""
    if (ways := math.comb(total, size)) <= REGROUPINGS:
        chosen = np.zeros((total, ways), bool)
        chosen[np.array(list(combinations(range(total), size))).T, np.arange(ways)] = True
        return chosen[:, 1:]
    random, chosen = np.random.default_rng(0), np.zeros((listed, REGROUPINGS - 1), bool)
    wanted = np.full(REGROUPINGS - 1, size)
    for place in range(listed):
        chosen[place] = random.random(len(wanted)) * (total - place) < wanted
        wanted -= chosen[place]
    return chosen
