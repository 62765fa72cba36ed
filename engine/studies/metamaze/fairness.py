"""Findings of the tests that the paper did not make: unseen instances, and long corridors."""

import math
from collections.abc import Iterator, Mapping
from itertools import takewhile

from engine.learners.walkers import BASELINES
from engine.metamaze.regimes import Regime
from engine.studies.comparing import Contrast, Sample, compare
from engine.studies.findings import finding, relation
from engine.studies.metamaze.config import Size
from engine.studies.metamaze.results import MASTERY, Results
from engine.studies.study import Group, Scale
from engine.words import listing, percent

SCALE = Scale(100, "maze", is_paired=True)


def _unseen_samples(results: Results, regime: Regime) -> Mapping[str, Sample]:
    """By walker. Its group's label is the walker's."""
    return {
        walker.key: Sample(
            Group(walker.key, walker.label, 0),
            SCALE,
            [100 * reached / walks for reached, walks in walker.scores.values()],
            list(map(str, walker.scores)),
        )
        for walker in results.walkers(regime)
    }


def unseen_findings(results: Results, regime: Regime) -> list[str]:
    """The best learner against the next and against the random walker; then each against that walker.

    They are judged together, and the best is picked from every pair.
    """
    samples = _unseen_samples(results, regime)
    names = [name for name in results.config.learners if name in samples]
    if not (learners := sorted((samples[name] for name in names), key=lambda each: -each.estimate.mean)):
        return []
    best, chance = learners[0], samples["baseline-random"]
    pairs = [(each, chance) for each in learners] + [(each, best) for each in learners[1:2]]
    gaps = compare([Contrast.of(*pair) for pair in pairs], math.comb(len(learners) + 1, 2))
    means = [each.estimate.mean for each in (chance, *learners)]

    def shown(sample: Sample) -> str:
        return f"{percent(sample.estimate.mean, *means)}%"

    opening = (
        f"a random walker solves {shown(chance)} of the unseen instances; "
        f"{'the best learner, ' * (len(learners) > 1)}{best.group.label}{',' * (len(learners) > 1)} "
        f"solves {shown(best)}, {relation(gaps[0])}."
    )
    if learners[1:]:
        second = learners[1]
        opening += f" The next learner is {second.group.label} at {shown(second)}, {relation(gaps[-1])}."
    against = f"a {BASELINES['random'].label.lower()}"
    return [
        opening,
        *(finding(each.group.label, against, gap) for each, gap in zip(learners, gaps, strict=False)),
    ]


def longest_mastered(results: Results, learner: str, regime: Regime, doors: int) -> int:
    """The rooms of the longest corridor up to which it masters every one tried, or 0."""
    sizes = [size for size in results.sizes_of(learner, regime) if size.doors == doors]
    mastered = takewhile(lambda size: results.success(learner, regime, size).success >= MASTERY, sizes)
    return max((size.rooms for size in mastered), default=0)


def delay_finding(results: Results, regime: Regime, doors: int) -> str:
    """How far each learner gets. It describes the figure, and compares nobody."""
    reach: dict[int, list[str]] = {}
    for name in results.tested(regime):
        reach.setdefault(longest_mastered(results, name, regime, doors), []).append(
            results.config.label(name)
        )
    longest = max(size.rooms for size in results.config.sizes)
    parts = [
        f"up to {rooms} rooms{', the longest tried,' * (rooms == longest)} by {listing(reach[rooms])}"
        for rooms in sorted(filter(None, reach), reverse=True)
    ]
    passed = f"at least {MASTERY}% of the trials"
    if not parts:
        return f"no learner passes {passed} even in the shortest corridor."
    short = f" Not even the shortest is passed so often by {listing(reach[0], 'or')}." if 0 in reach else ""
    return f"{passed} are passed {'; '.join(parts)}.{short}"


def against_guessing(results: Results, regime: Regime, size: Size) -> Iterator[str]:
    """Each learner in one length of corridor, against one that crosses it and guesses at the exit."""
    contrasts = {
        results.config.label(name): Contrast.with_figure(
            [100 * each.correct / each.total for each in records], 100 / size.doors, SCALE
        )
        for name in results.tested(regime)
        if (records := results.records(name, regime, size))
    }
    for label, gap in zip(contrasts, compare(list(contrasts.values())), strict=True):
        yield finding(label, "a guess at the exit", gap)
