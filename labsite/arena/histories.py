"""Reading how runs learned, against world steps and against CPU time. The amount read has a limit."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Max

from engine.studies.arena.curves import History
from engine.studies.arena.matrix import Standing
from engine.studies.arena.runs import TimeRecord
from engine.studies.searching.work import GenerationRecord
from labsite.experiments.models import Status
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope
from labsite.tartarus.models import Generation

MOST_RUNS = 20  # Of one learner on one task.
MOST_REPORTS = 100  # Of one run, roughly.
LEAST_SECONDS = 1e-4  # A log axis has no 0.


class Learning(NamedTuple):
    """Of one run."""

    replicate: int
    steps: History
    seconds: History


def learning_of(scope: Scope, standing: Standing) -> list[Learning]:
    """Of its first runs, where they have reported."""
    runs = scope.runs.filter(key__in=[f"{standing.group.key}-{1 + each}" for each in range(MOST_RUNS)])
    ends = Generation.objects.filter(run__in=runs).values_list("run").annotate(Max("generation"))
    rows, read = (
        StoredRows(runs),
        {"generation__in": [*_spread(standing.learner.report_count), *dict(ends).values()]},
    )
    seconds = {(run.key, each.generation): each.cpu_seconds for run, each in rows.of(TimeRecord, **read)}
    points = defaultdict(list)
    for run, each in rows.of(GenerationRecord, held_out_score__isnull=False, **read):
        spent = max(seconds.get((run.key, each.generation), 0), LEAST_SECONDS)
        points[run.key].append((max(each.steps or 0, 1), spent, each.held_out_score))
    found = []
    for run, status in rows.statuses():
        if run.key in points:
            *efforts, scores = zip(*points[run.key], strict=True)
            histories = (History(each, scores, status == Status.DONE) for each in efforts)
            found.append(Learning(int(run.labels["replicate"]), *histories))
    return found


def _spread(count: int) -> Sequence[int]:
    """Generations: close together at first, for a log axis, and evenly after, so that a live curve grows."""
    if count <= MOST_REPORTS:
        return range(count)
    places = np.r_[np.geomspace(1, count, MOST_REPORTS // 2), np.linspace(1, count, MOST_REPORTS // 2)]
    return sorted({round(place) - 1 for place in places.tolist()})
