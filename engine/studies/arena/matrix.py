"""The matrix of tasks by learners: where each stands between the baselines and the best possible score."""

import math
from collections.abc import Sequence
from statistics import median, median_low
from typing import Any, NamedTuple

from engine.playing.world import World
from engine.searches.ladder import mastery_mark
from engine.searches.methods import Blind, Dice, Reactive
from engine.searches.search import SearchMethod
from engine.studies.arena.published import POPGYM, Published
from engine.studies.arena.tasks import Task
from engine.studies.comparing import Sample
from engine.studies.study import Group, RunSpec, Scale
from engine.studies.tartarus.study import STANDARD_BOUND
from engine.tartarus.world import Tartarus

BASELINES = (Reactive.name, Dice.name, Blind.name)


class Result(NamedTuple):
    """Of a finished run."""

    run: RunSpec
    score: float
    steps: int
    size: int
    used_ladder: bool


class Standing(NamedTuple):
    """One learner's results on one task. It has no figures until it has a result."""

    learner: SearchMethod[Any]
    group: Group
    scale: Scale
    results: Sequence[Result]

    @property
    def is_baseline(self) -> bool:
        return self.learner.name in BASELINES

    @property
    def sample(self) -> Sample:
        scores, seeds = [each.score for each in self.results], [str(each.run.seed) for each in self.results]
        return Sample(self.group, self.scale, scores, seeds)

    @property
    def mean(self) -> float:
        return self.sample.estimate.mean

    @property
    def middle(self) -> float:
        """The median, or the lower of two. So it reaches a mark exactly when more than half the runs do."""
        return median_low(each.score for each in self.results)

    @property
    def steps(self) -> float:
        return median(each.steps for each in self.results)

    @property
    def best(self) -> Result:
        """Of equals, the one that took the fewest steps."""
        return min(self.results, key=lambda each: (-each.score, each.steps))


class Ceiling(NamedTuple):
    score: float
    is_reachable: bool  # Else it is only a bound.

    @property
    def label(self) -> str:
        return "Best possible" if self.is_reachable else "Upper bound"


def ceiling_of(world: World) -> Ceiling | None:
    if (best := world.best_score) is not None:
        return Ceiling(best, True)
    is_standard = isinstance(world, Tartarus) and world.has_standard_world()
    bound = STANDARD_BOUND if is_standard else world.score_range[1]
    return Ceiling(bound, False) if math.isfinite(bound) else None


class TaskRow(NamedTuple):
    task: Task
    standings: Sequence[Standing]  # One for each learner, in the order of the columns.

    @property
    def ranked(self) -> list[Standing]:
        """Those with results, from the highest mean down."""
        return sorted((each for each in self.standings if each.results), key=lambda each: -each.mean)

    @property
    def baseline(self) -> Standing | None:
        """The best of them."""
        return next((each for each in self.ranked if each.is_baseline), None)

    @property
    def used_ladder(self) -> bool:
        return any(result.used_ladder for each in self.standings for result in each.results)

    @property
    def label(self) -> str:
        return self.task.label + ", with a ladder" * self.used_ladder

    @property
    def published(self) -> Published | None:
        return POPGYM.get(self.task.world)

    @property
    def mastery_mark(self) -> float | None:
        """None if the world's scores have no limits."""
        mark = mastery_mark(self.task.world)
        return mark if math.isfinite(mark) else None

    def mastering_runs(self, standing: Standing) -> int:
        mark = self.mastery_mark
        return sum(mark is not None and each.score >= mark for each in standing.results)

    def is_mastered_by(self, standing: Standing) -> bool:
        return 2 * self.mastering_runs(standing) > len(standing.results)

    @property
    def masters(self) -> list[Standing]:
        return list(filter(self.is_mastered_by, self.standings))

    @property
    def ends(self) -> tuple[float, float]:
        """The best baseline's mean and the ceiling; or the least score, and those seen, for want of them."""
        seen = [result.score for each in self.standings for result in each.results] or [0.0]
        least, ceiling = self.task.world.score_range[0], ceiling_of(self.task.world)
        floor = baseline.mean if (baseline := self.baseline) else least if math.isfinite(least) else min(seen)
        return floor, ceiling.score if ceiling else max(seen)


def share_of(score: float, floor: float, top: float) -> float:
    """How much of the way from `floor` to `top` it is, from 0 to 1."""
    return 1.0 if score >= top else 0.0 if score <= floor else (score - floor) / (top - floor)
