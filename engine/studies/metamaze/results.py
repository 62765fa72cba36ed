"""From a metamaze experiment's records to the rows that pages and CSV files share. Success is in percent."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import special

from engine.learners.walkers import BASELINES
from engine.metamaze.regimes import Regime
from engine.studies.metamaze import published
from engine.studies.metamaze.config import MetamazeConfig, Size
from engine.studies.metamaze.mazes import MazeRecord
from engine.studies.metamaze.runs import TrainingRecord, Treatment, size_of, treatment_of
from engine.studies.metamaze.tuning import TuningRecord
from engine.studies.metamaze.walks import UnseenRecord
from engine.studies.study import Rows

Averaging = Literal["pooled", "per-maze"]
MASTERY = 90  # Percent of test trials.


class Success(NamedTuple):
    """With its 95% interval, which one maze alone does not have."""

    success: float
    low: float | None
    high: float | None
    mazes: int


def success(scores: Sequence[Sequence[float]], averaging: Averaging = "pooled") -> Success:
    """From each maze's (correct, total). Pooled is all correct over all tried, as the author counted.

    Trials of one maze succeed or fail together, so the interval treats mazes as the sample: Student's t
    on the ratio's standard error, cut off at 0 and 100.
    """
    correct, total = np.array(scores, np.float64).T
    if averaging == "per-maze":
        correct, total = correct / total, np.ones_like(total)
    share, mazes = float(correct.sum() / total.sum()), len(total)
    if mazes == 1:
        return Success(round(100 * share, 3), None, None, 1)
    error = np.sqrt(((correct - share * total) ** 2).sum() / (mazes * (mazes - 1))) / total.mean()
    margin = float(special.stdtrit(mazes - 1, 0.975) * error)
    low, high = max(0.0, share - margin), min(1.0, share + margin)
    return Success(round(100 * share, 3), round(100 * low, 3), round(100 * high, 3), mazes)


class Point(NamedTuple):
    """Success at one value of rooms, path length or amount of training."""

    at: int
    value: Success


class SizeRow(NamedTuple):
    """A line of the paper's Tables 1 and 2."""

    doors: int
    rooms: int
    mazes: int
    paths: float
    length: float
    archive_paths: float | None
    archive_length: float | None
    paper_paths: float | None
    paper_length: float | None

    @property
    def size(self) -> Size:
        return Size(self.doors, self.rooms)


class Walker(NamedTuple):
    """A learner or a baseline in unseen instances. `scores` has (reached, walks) by size and maze."""

    key: str
    label: str
    scores: dict[tuple[Size, int], tuple[int, int]]

    @property
    def success(self) -> Success:
        return success(list(self.scores.values()), "per-maze")


@dataclass
class Results:
    """Reads each kind of record once, when it is first needed."""

    config: MetamazeConfig
    rows: Rows

    @cached_property
    def trainings(self) -> dict[Treatment, list[TrainingRecord]]:
        """Ordered by learner, regime and size, and then by maze."""
        found = defaultdict(list)
        treatments: dict[str, Treatment] = {}
        for run, record in self.rows.of(TrainingRecord):
            if run.key not in treatments:
                treatments[run.key] = treatment_of(run)
            found[treatments[run.key]].append(record)
        learners, regimes = self.config.learners, self.config.regimes
        order = sorted(
            found, key=lambda key: (learners.index(key.learner), regimes.index(key.regime), key.size)
        )
        return {treatment: found[treatment] for treatment in order}

    @cached_property
    def mazes(self) -> dict[Size, list[MazeRecord]]:
        found = defaultdict(list)
        for run, record in self.rows.of(MazeRecord):
            found[size_of(run)].append(record)
        return dict(found)

    @cached_property
    def unseen(self) -> dict[Treatment, dict[int, UnseenRecord]]:
        """By maze. A maze with no unseen instance has no record."""
        found: dict[Treatment, dict[int, UnseenRecord]] = defaultdict(dict)
        for run, record in self.rows.of(UnseenRecord) if self.config.unseen else ():
            found[treatment_of(run)][record.maze] = record
        return dict(found)

    @cached_property
    def tunings(self) -> dict[Size, list[TuningRecord]]:
        found = defaultdict(list)
        for run, record in self.rows.of(TuningRecord) if self.config.tuning.candidates else ():
            if record.learner in self.config.learners:  # An archive may name any.
                found[size_of(run)].append(record)
        return dict(found)

    def walkers(self, regime: Regime) -> list[Walker]:
        """The learners that have walked unseen instances, and then the baselines on all of their mazes."""
        walkers, everywhere = [], dict[tuple[Size, int], UnseenRecord]()
        for name in self.config.learners:
            own = {
                (size, maze): record
                for size in self.config.sizes
                for maze, record in self.unseen.get(Treatment(name, regime, size), {}).items()
            }
            walkers.append(Walker(name, self.config.label(name), _tallies(own)))
            everywhere |= own
        for name, baseline in BASELINES.items():
            walkers.append(Walker(f"baseline-{name}", baseline.label, _tallies(everywhere, name)))
        return [walker for walker in walkers if walker.scores]

    def archived(self, learner: str, regime: Regime, sizes: list[Size] | None = None) -> float | None:
        """Portegys' figure for these sizes, or for all that have results. He had no corridors."""
        if self.config.has_corridors:
            return None
        return published.archived_success(learner, regime, sizes or self.sizes_of(learner, regime))

    def tested(self, regime: Regime) -> list[str]:
        return [learner for learner, each in self.taught if each == regime]

    @property
    def taught(self) -> list[tuple[str, Regime]]:
        """Each learner and regime that has a result."""
        return list(dict.fromkeys((learner, regime) for learner, regime, _ in self.trainings))

    def sizes_of(self, learner: str, regime: Regime) -> list[Size]:
        return [size for size in self.config.sizes if Treatment(learner, regime, size) in self.trainings]

    def records(self, learner: str, regime: Regime, size: Size | None = None) -> list[TrainingRecord]:
        """At one size, or at all."""
        sizes = [size] if size else self.config.sizes
        return [
            record for each in sizes for record in self.trainings.get(Treatment(learner, regime, each), ())
        ]

    def success(
        self, learner: str, regime: Regime, size: Size | None = None, averaging: Averaging = "pooled"
    ) -> Success:
        return success(
            [(each.correct, each.total) for each in self.records(learner, regime, size)], averaging
        )

    def length_tallies(self, learner: str, regime: Regime) -> dict[int, list[list[int]]]:
        """For each path length in rooms, the [correct, total] of each maze that has such paths."""
        scores: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
        for maze, trials in enumerate(_parsed([record.trials for record in self.records(learner, regime)])):
            for length, correct, total in trials:
                if total:
                    score = scores[length][maze]
                    score[0] += correct
                    score[1] += total
        return {length: list(scores[length].values()) for length in sorted(scores)}

    def by_length(self, learner: str, regime: Regime) -> list[Point]:
        return [
            Point(length, success(mazes)) for length, mazes in self.length_tallies(learner, regime).items()
        ]

    def curve(self, learner: str, regime: Regime) -> list[Point]:
        """Pooled success on the test after each amount of training."""
        records = self.records(learner, regime)
        shares = np.array(_parsed([record.curve for record in records])).T
        totals = np.array([record.total for record in records])
        checkpoints = self.config.learner(learner).checkpoints or range(1, len(shares) + 1)
        return [
            Point(at, success(np.column_stack([share * totals, totals]).tolist()))
            for at, share in zip(checkpoints, shares, strict=True)
        ]

    def measures(self, learner: str, regime: Regime) -> dict[str, float]:
        """The mean of each of the learner's own figures."""
        names = self.config.learner(learner).measures
        values = _parsed([record.measures for record in self.records(learner, regime)]) if names else []
        return {name: fmean(each[name] for each in values) for name in names}

    def size_rows(self) -> Iterator[SizeRow]:
        authors = (
            published.ARCHIVE_PATHS,
            published.ARCHIVE_LENGTHS,
            published.PAPER_PATHS,
            published.PAPER_LENGTHS,
        )
        for size, mazes in self.mazes.items():
            paths, length = fmean(maze.paths for maze in mazes), fmean(maze.length for maze in mazes)
            yield SizeRow(
                *size,
                len(mazes),
                round(paths, 3),
                round(length, 3),
                *(None if self.config.has_corridors else each.get(size) for each in authors),
            )


def _tallies(records: dict[Any, UnseenRecord], baseline: str = "") -> dict[Any, tuple[int, int]]:
    return {maze: (record.reached(baseline), len(record.walks)) for maze, record in records.items()}


def _parsed(texts: list[str]) -> list[Any]:
    return list(json.loads(f"[{','.join(texts)}]"))
