"""The matrix as templates/arena/matrix.html draws it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from engine.studies.arena.matrix import Standing, TaskRow, ceiling_of, share_of
from engine.studies.study import RunSpec
from engine.words import figure
from labsite.arena.figures import series_of, yardsticks
from labsite.experiments.charts import Series
from labsite.experiments.models import Status

MOST_TICKS = 20  # Runs marked on one bar.
UNFINISHED = (
    Status.RUNNING,
    Status.QUEUED,
    Status.FAILED,
    Status.CANCELLED,
)  # The first that applies is shown.


class DrawnCell(NamedTuple):
    """Shares run from 0, at the best baseline, to 1, at the ceiling."""

    key: str
    series: Series
    is_baseline: bool
    note: str  # On runs that have no result, or else on runs that disagree.
    score: str = ""
    share: float = 0
    ticks: Sequence[float] = ()
    is_mastered: bool = False


class DrawnRow(NamedTuple):
    row: TaskRow
    cells: Sequence[DrawnCell]
    levels: Sequence[tuple[str, str]]  # The ends of its bars, and a yardstick: each a name and a score.
    yardstick: float | None  # Its share, if it lies on the bars.


def drawn(matrix: Sequence[TaskRow], statuses: Iterable[tuple[RunSpec, str]] = ()) -> list[DrawnRow]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for run, status in statuses:
        counts[run.treatment][status] += 1
    return [_row(row, counts) for row in matrix]


def _row(row: TaskRow, counts: Mapping[str, Counter[str]]) -> DrawnRow:
    (floor, top), others, ceiling = row.ends, yardsticks(row)[:1], ceiling_of(row.task.world)
    levels = [("Best baseline", floor)] * bool(row.baseline) + ([(ceiling.label, top)] if ceiling else [])
    return DrawnRow(
        row,
        [_cell(row, each, counts[each.group.key]) for each in row.standings],
        [(name, figure(score, top)) for name, score in [*levels, *others]],
        next((share_of(score, floor, top) for _, score in others if floor < score <= top), None),
    )


def _cell(row: TaskRow, standing: Standing, statuses: Counter[str]) -> DrawnCell:
    state, done = next((each for each in UNFINISHED if statuses[each]), ""), len(standing.results)
    cell = DrawnCell(standing.group.key, series_of(standing), standing.is_baseline, str(state))
    if not done:
        return cell
    (floor, top), mastering = row.ends, row.mastering_runs(standing)
    note = f"{mastering:,} of {done:,} ✓" * (0 < mastering < done)
    if state:
        note = (
            f"{statuses[state]:,} failed"
            if state == Status.FAILED
            else f"{done:,} of {statuses.total():,} runs"
        )
    return cell._replace(
        note=note,
        score=figure(standing.mean, top),
        share=share_of(standing.mean, floor, top),
        ticks=sorted({share_of(each.score, floor, top) for each in standing.results[:MOST_TICKS]}),
        is_mastered=row.is_mastered_by(standing),
    )
