"""Comparing groups: within one experiment, which a share link allows too, or across one's experiments."""

import math
from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from engine.errors import InputError
from engine.studies.comparing import Difference
from engine.studies.statistics import Curve, Estimate
from labsite.comparison.comparison import Comparison
from labsite.comparison.groups import Entry, entries
from labsite.experiments.scope import Scope, find_scope, readable
from labsite.experiments.study_pages import pages_for
from labsite.spreadsheets import as_text, spreadsheet

MOST_EXPERIMENTS = 40
MOST_GROUPS = 40
SHOWN_AT_FIRST = 8


@readable()
def within_experiment(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    if scope.run:
        raise Http404
    return _respond(request, [scope], {"scope": scope})


@require_safe
def across_experiments(request: HttpRequest) -> HttpResponseBase:
    numbers = list(dict.fromkeys(request.GET.getlist("experiment")))
    if not 0 < len(numbers) <= MOST_EXPERIMENTS:
        raise InputError(f"tick from 1 to {MOST_EXPERIMENTS} experiments in the list to compare them")
    scopes = sorted((find_scope(request, f"experiments/{n}") for n in numbers), key=lambda s: s.experiment.pk)
    if len({scope.experiment.study_name for scope in scopes}) > 1:
        raise InputError("these experiments belong to different studies, whose scores cannot be compared")
    return _respond(request, scopes, {"numbers": numbers})


def _respond(request: HttpRequest, scopes: Sequence[Scope], context: dict[str, Any]) -> HttpResponseBase:
    offered = [entry for scope in scopes for entry in entries(scope)]
    if not offered:
        raise InputError("this experiment has no groups to compare")
    reference, keys = request.GET.get("reference"), set(request.GET.getlist("group"))
    chosen = [entry for entry in offered if entry.key in keys] or _usual_choice(offered)
    chosen = [entry for entry in offered if entry.key == reference] + [
        e for e in chosen if e.key != reference
    ]
    if len(chosen) > MOST_GROUPS:
        raise InputError(f"{len(chosen)} groups are too many for one comparison; the limit is {MOST_GROUPS}")
    comparison = Comparison(offered, chosen)
    if table := _TABLES.get(request.GET.get("table", "")):
        return table(comparison)
    context |= {
        "comparison": comparison,
        "measure": chosen[0].scope.study.measure,
        "choices": [
            (key, name, any(entry.key == key for entry in chosen)) for key, name in comparison.names.items()
        ],
    }
    return render(request, "experiments/compare.html", context)


def _usual_choice(offered: list[Entry]) -> list[Entry]:
    """All, if they are few. Else like with like: one group in every condition and experiment."""
    if len(offered) <= SHOWN_AT_FIRST or len({entry.scope.path for entry in offered}) == 1:
        return offered[:MOST_GROUPS]
    return [entry for entry in offered if entry.sample.group == offered[0].sample.group][:MOST_GROUPS]


def _tests(comparison: Comparison) -> HttpResponseBase:
    columns = ("group", "results", "failed_runs", "unfinished_runs", "mean", "margin", *Difference._fields)
    lines: list[Any] = [
        (
            *(as_text(name), len(entry.sample.values), entry.failed, entry.unfinished),
            *(mean or [None] * len(Estimate._fields)),
            *(difference or [None] * len(Difference._fields)),
        )
        for name, entry, mean, difference in comparison.lines
    ]
    return spreadsheet("comparison.csv", columns, lines)


def _values(comparison: Comparison) -> HttpResponseBase:
    lines = [(as_text(line.name), value) for line in comparison.lines for value in line.entry.sample.values]
    return spreadsheet("distributions.csv", ("group", "value"), lines)


def _curves(comparison: Comparison) -> HttpResponseBase:
    lines = []
    for name, entry, *_ in comparison.lines:
        if (
            each := pages_for(entry.scope.experiment.study_name)
            .curves(entry.scope)
            .get(entry.sample.group.key)
        ):
            points = zip(*(column.tolist() for column in each), strict=True)
            lines += [
                (as_text(name), *(None if math.isnan(cell) else cell for cell in point)) for point in points
            ]
    return spreadsheet("curves.csv", ("group", *Curve._fields), lines)


_TABLES = {"tests": _tests, "distributions": _values, "curves": _curves}
