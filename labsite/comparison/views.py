"""Comparing groups: within one experiment, which a share link allows too, or across one's experiments."""

import json
import math
from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from engine.errors import InputError
from engine.studies.comparing import Difference, Verdict
from engine.studies.statistics import Curve
from engine.studies.study import Cell
from labsite.comparison.choosing import choose, like_with_like
from labsite.comparison.comparison import Comparison
from labsite.comparison.groups import entries
from labsite.experiments.models import own_path
from labsite.experiments.scope import Scope, find_scope, readable
from labsite.spreadsheets import as_text, spreadsheet

MOST_EXPERIMENTS = 40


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
    scopes = sorted((find_scope(request, own_path(n)) for n in numbers), key=lambda s: s.experiment.pk)
    if len({scope.experiment.study_name for scope in scopes}) > 1:
        raise InputError("these experiments belong to different studies, whose scores cannot be compared")
    return _respond(request, scopes, {"numbers": numbers})


def _respond(request: HttpRequest, scopes: Sequence[Scope], context: dict[str, Any]) -> HttpResponseBase:
    if not (offered := entries(scopes)):
        raise InputError("this experiment has no groups to compare")
    choice = choose(offered, set(request.GET.getlist("group")), request.GET.get("reference", ""))
    comparison = Comparison(offered, choice)
    if table := _TABLES.get(request.GET.get("table", "")):
        return table(comparison)
    chosen, references = {entry.key for entry in choice.groups}, like_with_like(offered)
    context |= {
        "comparison": comparison,
        "measure": offered[0].scope.study.measure,
        "choices": [
            (entry.key, comparison.names[entry.key], json.dumps(entry.parts), entry.key in chosen)
            for entry in offered
        ],
        "like_with_like": references,
        "tested_against": references.get(choice.reference),
    }
    return render(request, "experiments/compare.html", context)


def _tests(comparison: Comparison) -> HttpResponseBase:
    columns = (
        *("group", "results", "failed_runs", "unfinished_runs", "mean", "margin"),
        *("pairs", "difference", "low", "high", "effect", "p", "holm_p"),
        *("welch_p", "confidence", "verdict", "results_needed", "reference"),
    )
    lines = []
    for line in comparison.lines:
        entry, mean = line.entry, line.mean
        cells: list[Cell] = [as_text(line.name), len(entry.sample.values), entry.failed, entry.unfinished]
        cells += [mean.mean, mean.margin] if mean else [None, None]
        if line.difference and line.reference:
            cells += [*_test_cells(line.difference), as_text(comparison.names[line.reference.key])]
        lines.append(cells + [None] * (len(columns) - len(cells)))
    return spreadsheet("comparison.csv", columns, lines)


def _test_cells(gap: Difference) -> list[Cell]:
    contrast, judgement = gap.contrast, gap.judgement
    return [
        *(len(contrast.ours) if contrast.is_paired else 0, gap.size, *(gap.interval or (None, None))),
        *(contrast.effect, contrast.test.permutation_p(), judgement.holm_p),
        contrast.test.student_p() if contrast.test.has_unequal_sizes else None,
        1 - judgement.level if gap.interval else None,
        str(gap.verdict),
        gap.needed if gap.verdict == Verdict.TOO_FEW else None,
    ]


def _values(comparison: Comparison) -> HttpResponseBase:
    lines = [(as_text(line.name), value) for line in comparison.lines for value in line.entry.sample.values]
    return spreadsheet("distributions.csv", ("group", "value"), lines)


def _curves(comparison: Comparison) -> HttpResponseBase:
    lines = (
        (as_text(line.name), *(None if math.isnan(cell) else cell for cell in point))
        for line, curve in comparison.curves()
        for point in zip(*(column.tolist() for column in curve), strict=True)
    )
    return spreadsheet("curves.csv", ("group", *Curve._fields), lines)


_TABLES = {"tests": _tests, "distributions": _values, "curves": _curves}
