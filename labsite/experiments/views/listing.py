"""The list of experiments, and the results of all that it shows."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from engine.settings import as_typed
from engine.studies.registry import STUDIES
from engine.studies.study import Cell, Study
from labsite.experiments.form_layout import Input, sections
from labsite.experiments.forms import FilterForm
from labsite.experiments.models import ACTIVE, Experiment, Status
from labsite.experiments.rows import StoredRows
from labsite.spreadsheets import as_text, spreadsheet

EXPERIMENTS_A_PAGE = 50
_FILTERS = {"study": "study_name", "member": "owner__username"}


def experiment_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(_filtered(request), EXPERIMENTS_A_PAGE).get_page(request.GET.get("page"))
    names = User.objects.order_by("username").values_list("username", flat=True)
    at_work = Experiment.objects.known_to(request.user).filter(status__in=ACTIVE)
    may_enter = bool(request.GET.get("status")) and at_work.exists()
    context = {
        "page": page,
        "live": any(experiment.work.is_active for experiment in page) or may_enter,
        "filtered": any(request.GET.get(name) for name in FilterForm.base_fields),
        "statuses": Status.choices,
        "studies": {name: study.title for name, study in STUDIES.items()} | {"analysis": "Kept agents"},
        "members": names if request.user.is_superuser and len(names) > 1 else [],
    }
    return render(request, "experiments/list.html", context)


def all_results(request: HttpRequest) -> StreamingHttpResponse:
    """The results.csv of every listed experiment in one table. One with no result has one line.

    Each setting that any of them changed has a column.
    """
    numbers = list(_filtered(request).order_by("owner__username", "pk").values_list("pk", flat=True))

    def experiments() -> Iterator[Experiment]:  # One at a time: a config may hold many mazes.
        for number in numbers:
            yield from Experiment.objects.filter(pk=number).select_related("owner")

    columns: dict[str, None] = {}
    changed: dict[str, None] = {}
    for each in experiments():
        columns |= dict.fromkeys(each.study.tables()["results"].columns)
        inputs = (field for section in sections(each.study, {}) for field in section.inputs)
        changed |= {field.name: None for field in inputs if not field.is_default}

    def lines() -> Iterator[Sequence[Cell]]:
        for each in experiments():
            words = map(as_text, (each.owner.username, each.name, each.notes))
            about: tuple[Cell, ...]
            about = each.pk, *words, each.study_name, each.status, f"{each.created:%Y-%m-%d %H:%M:%S}"
            about += (as_typed(each.imported),)
            table, cells = each.study.tables()["results"], {}
            conditions = each.study.conditions().items()
            settings = {number: list(map(_settings(study).get, changed)) for number, study in conditions}
            for line in table.rows(StoredRows(each.runs.all())):
                cells = dict(zip(table.columns, line, strict=True))
                condition = int(cells["condition"] or 0) if len(settings) > 1 else 0
                yield *about, *map(cells.get, columns), *settings[condition]
            if not cells:
                yield *about, *[None] * len(columns), *map(_settings(each.study).get, changed)

    about = ("experiment", "member", "name", "notes", "study", "status", "created_utc", "imported")
    return spreadsheet(
        "all-results.csv", (*about, *columns, *(f"setting_{name}" for name in changed)), lines()
    )


def _settings(study: Study[Any]) -> dict[str, str]:
    """Those that it uses, as they would be typed."""
    return {field.name: _as_cell(field) for section in sections(study, {}) for field in section.inputs}


def _as_cell(field: Input) -> str:
    text = ", ".join(field.value) if field.kind == "several" else field.value
    return text or ("auto" if field.optional else "")


def _filtered(request: HttpRequest) -> QuerySet[Experiment]:
    experiments = Experiment.objects.visible_to(request.user).listed()
    form = FilterForm(request.GET)
    if not form.is_valid():
        return experiments.none()
    for word in form.cleaned_data["search"].split():
        # SQLite folds the case of ASCII alone in LIKE; its regular expressions are Python's.
        experiments = experiments.filter(Q(name__iregex=re.escape(word)) | Q(notes__iregex=re.escape(word)))
    if status := form.cleaned_data["status"]:
        experiments = experiments.with_status(status)
    return experiments.filter(
        **{field: form.cleaned_data[name] for name, field in _FILTERS.items() if form.cleaned_data[name]}
    )
