"""Comparing groups: within one experiment, which a share link allows too, or across one's experiments."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from engine.errors import InputError
from engine.studies.comparison import tables
from engine.studies.comparison.choosing import choose, like_with_like
from engine.studies.comparison.comparison import MOST_EXPERIMENTS, compared
from engine.studies.statistics import Curve
from labsite.comparison.shown import Shown, source_of
from labsite.experiments.charts import name_key, plain
from labsite.experiments.models import own_path
from labsite.experiments.scope import Scope, find_scope, readable
from labsite.spreadsheets import as_text, download, spreadsheet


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
    return _respond(request, scopes, {})


def _respond(request: HttpRequest, scopes: Sequence[Scope], context: dict[str, Any]) -> HttpResponseBase:
    query = request.GET
    whole = compared(list(map(source_of, scopes)), query.get("measure", ""))
    choice = choose(whole.offered, set(query.getlist("group")), query.get("reference", ""))
    renamed = {name: query.get(name_key(plain(name)), "") for name in whole.names.values()}
    comparison = replace(whole, choice=choice, renamed=renamed)
    shown = Shown(comparison, {scope.experiment.pk: scope for scope in scopes}, query.get("curve", ""))
    if table := _TABLES.get(query.get("table", "")):
        return table(shown)
    chosen, form = {entry.key for entry in choice.groups}, {"measure", "curve", "group", "reference"}
    context |= {
        "comparison": comparison,
        "shown": shown,
        "choices": [
            (entry.key, comparison.names[entry.key], json.dumps(entry.parts), entry.key in chosen)
            for entry in whole.offered
        ],
        "like_with_like": like_with_like(whole.offered),
        "kept": [(name, value) for name, values in query.lists() if name not in form for value in values],
    }
    return render(request, "experiments/compare.html", context)


def _tests(shown: Shown) -> HttpResponseBase:
    return spreadsheet("comparison.csv", tables.COLUMNS, tables.csv_lines(shown.comparison, as_text))


def _latex(shown: Shown) -> HttpResponseBase:
    return download("comparison.tex", [tables.as_latex(shown.comparison)])


def _values(shown: Shown) -> HttpResponseBase:
    groups = shown.comparison.lines
    lines = [(as_text(line.name), value) for line in groups for value in line.entry.sample.values]
    return spreadsheet("distributions.csv", ("group", "value"), lines)


def _curves(shown: Shown) -> HttpResponseBase:
    lines = (
        (as_text(line.name), *(None if math.isnan(cell) else cell for cell in point))
        for line, curve in shown.learning[1]
        for point in zip(*(column.tolist() for column in curve), strict=True)
    )
    return spreadsheet("curves.csv", ("group", *Curve._fields), lines)


_TABLES = {"tests": _tests, "latex": _latex, "distributions": _values, "curves": _curves}
