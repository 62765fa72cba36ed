"""The one place that decides whether results differ. findings.py puts its verdicts into words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from engine.studies import permutation
from engine.studies.permutation import TIE, Floats, ShiftTest
from engine.studies.statistics import Estimate, estimate
from engine.studies.study import Group, Rows, Scale, Study

LEVEL = 0.05  # The chance of any false "higher" or "lower" among the tests that are judged together.


class Verdict(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"
    SAME = "the same"
    UNCLEAR = "not clear"
    TOO_FEW = "too few"


class Sample(NamedTuple):
    """A group's results. `units` names what each came from: a maze, or a run's seed."""

    group: Group
    scale: Scale
    values: list[float]
    units: list[str]

    @property
    def estimate(self) -> Estimate:
        return estimate(self.values, self.scale.least, self.scale.top)

    @property
    def content(self) -> tuple[Any, ...]:
        """Equal for samples whose values are identical."""
        if len(set(self.values)) == 1:
            return (self.values[0],)
        return tuple(
            sorted(zip(self.values, self.units, strict=True) if self.scale.is_paired else self.values)
        )


def samples(study: Study[Any], rows: Rows) -> list[Sample]:
    return gathered(study, study.outcomes(rows))


def gathered(study: Study[Any], outcomes: Iterable[tuple[Group, str, float]]) -> list[Sample]:
    found: dict[Group, dict[str, float]] = defaultdict(dict)
    for group, unit, value in outcomes:
        own, name, repeats = found[group], unit, 0
        while name in own:  # The same maze can be in an experiment twice.
            repeats += 1
            name = f"{repeats} {unit}"
        own[name] = value
    return [
        Sample(group, study.scale_of(group), list(found[group].values()), list(found[group]))
        for group in sorted(found, key=lambda group: group.number)
    ]


@dataclass(frozen=True)
class Contrast:
    """Two sets of results to tell apart. If `is_paired`, they are in step."""

    ours: Floats
    theirs: Floats
    scale: Scale
    is_paired: bool
    is_partial: bool = False  # Results that the two do not share are left out.

    @classmethod
    def of(cls, ours: Sample, theirs: Sample) -> Contrast:
        """Samples that share most of their mazes are paired on those. So are runs that are mere repeats."""
        known = dict(zip(theirs.units, theirs.values, strict=True))
        shared = np.array(
            [(v, known[on]) for on, v in zip(ours.units, ours.values, strict=True) if on in known]
        )
        sizes = len(ours.values), len(theirs.values)
        if 2 * len(shared) > min(sizes) and (ours.scale.is_paired or (shared[:, 0] == shared[:, 1]).all()):
            return cls(shared[:, 0], shared[:, 1], ours.scale, True, len(shared) < max(sizes))
        return cls.apart(ours.values, theirs.values, ours.scale)

    @classmethod
    def apart(cls, ours: Sequence[float], theirs: Sequence[float], scale: Scale) -> Contrast:
        return cls(np.array(ours, np.float64), np.array(theirs, np.float64), scale, False)

    @classmethod
    def with_figure(cls, ours: Sequence[float], figure: float, scale: Scale) -> Contrast:
        """Against a fixed figure, such as a published one."""
        return cls(np.array(ours), np.full(len(ours), figure), scale, True)

    @property
    def sizes(self) -> tuple[int, ...]:
        return (len(self.ours),) if self.is_paired else (len(self.ours), len(self.theirs))

    @cached_property
    def is_identical(self) -> bool:
        if self.is_paired:
            return bool((self.ours == self.theirs).all())
        values = {*self.ours.tolist(), *self.theirs.tolist()}
        return len(values) == 1 or sorted(self.ours.tolist()) == sorted(self.theirs.tolist())

    @cached_property
    def test(self) -> ShiftTest:
        if self.is_identical:
            return ShiftTest(0.0, 0.0, 1.0)
        if self.is_paired:
            return permutation.paired(self.ours - self.theirs)
        return permutation.independent(self.ours, self.theirs)

    @property
    def tally(self) -> tuple[int, int, int]:
        """Wins, ties and losses: of the pairs, or else of each result against each of theirs."""
        if self.is_paired:
            gaps, meetings = self.ours - self.theirs, len(self.ours)
            wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
        else:
            theirs, meetings = np.sort(self.theirs), len(self.ours) * len(self.theirs)
            wins = int(theirs.searchsorted(self.ours, "left").sum())
            losses = meetings - int(theirs.searchsorted(self.ours, "right").sum())
        return wins, meetings - wins - losses, losses

    @property
    def effect(self) -> float:
        """The rank-biserial correlation, from -1 to 1. For pairs it leaves the tied ones out."""
        if not self.is_paired:
            wins, ties, losses = self.tally
            return (wins - losses) / (wins + ties + losses)
        gaps = (self.ours - self.theirs).round(9)  # Rounded, so that equal gaps tie.
        gaps = gaps[gaps != 0]
        sizes = np.sort(abs(gaps))
        ranks = sizes.searchsorted(abs(gaps), "left") + sizes.searchsorted(abs(gaps), "right") + 1
        return float((ranks * np.sign(gaps)).sum() / ranks.sum()) if len(gaps) else 0.0


class Judgement(NamedTuple):
    """The verdict of a test at `level`, which is stricter than LEVEL where several are judged together."""

    verdict: Verdict
    test: ShiftTest
    level: float
    p: float
    holm_p: float

    @property
    def is_clear(self) -> bool:
        return self.verdict in (Verdict.HIGHER, Verdict.LOWER)

    @property
    def interval(self) -> tuple[float, float] | None:
        """From the verdict's own test and level, so it leaves 0 out exactly when that is clear."""
        return None if self.verdict in (Verdict.SAME, Verdict.TOO_FEW) else self.test.interval(self.level)


def judge(tests: Sequence[ShiftTest], among: int = 0) -> list[Judgement]:
    """Judge tests together, by Holm's method.

    If they were picked by their results, such as the best against the worst, `among` is how many there were.
    """
    # An empty test is of identical values. It cannot err, so the others need not allow for it.
    judged = [Judgement(Verdict.SAME, test, LEVEL, 1.0, 1.0) for test in tests]
    is_open = [bool(test.difference or test.error or test.least_p) for test in tests]
    left = max(among, len(tests)) - is_open.count(False)
    adjusted, level = 0.0, LEVEL
    for p, place in sorted((test.p(), place) for place, test in enumerate(tests) if is_open[place]):
        test = tests[place]
        level = LEVEL / left if adjusted < LEVEL else level  # After the first that fails, none is let off.
        adjusted, left = max(adjusted, min(1.0, p * left)), left - 1
        if p < level and abs(test.difference) > TIE:
            verdict = Verdict.HIGHER if test.difference > 0 else Verdict.LOWER
        else:
            verdict = Verdict.UNCLEAR if test.least_p < level else Verdict.TOO_FEW
        judged[place] = Judgement(verdict, test, level, p, adjusted)
    return judged


@dataclass(frozen=True)
class Difference:
    """Ours minus theirs, and what may be said of it."""

    contrast: Contrast
    judgement: Judgement

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def size(self) -> float:
        return round(self.contrast.test.difference, 12) + 0

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        ends, width = self.judgement.interval, self.contrast.scale.most - self.contrast.scale.least
        return ends and (max(ends[0], -width), min(ends[1], width))

    @property
    def needed(self) -> int:
        """The fewest results a group with which this test could reject at all."""
        sizes, level = self.contrast.sizes, self.judgement.level
        return next(n for n in count(2) if permutation.least_p(*(max(n, size) for size in sizes)) < level)


def compare(contrasts: Sequence[Contrast], among: int = 0) -> list[Difference]:
    """All that one table or finding tests, in one call. `among` is as for `judge`."""
    return list(map(Difference, contrasts, judge([each.test for each in contrasts], among), strict=True))
