"""The list of experiments, and the results of all that it shows."""

import re
from collections.abc import Iterator, Sequence

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from engine.studies.presets import PRESETS
from engine.studies.registry import STUDIES
from engine.studies.study import Cell
from labsite.experiments.forms import FilterForm
from labsite.experiments.models import Experiment, Status
from labsite.experiments.rows import StoredRows
from labsite.spreadsheets import as_text, spreadsheet

EXPERIMENTS_A_PAGE = 50
_FILTERS = {"status": "status", "study": "study_name", "member": "owner__username"}


def experiment_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(_filtered(request), EXPERIMENTS_A_PAGE).get_page(request.GET.get("page"))
    names = User.objects.order_by("username").values_list("username", flat=True)
    context = {
        "page": page,
        "live": any(experiment.is_active for experiment in page),
        "filtered": any(request.GET.get(name) for name in FilterForm.base_fields),
        "statuses": Status.choices,
        "studies": {
            name: STUDIES[name].title for name in (each.config["study"] for each in PRESETS.values())
        },
        "members": names if request.user.is_superuser and len(names) > 1 else [],
    }
    return render(request, "experiments/list.html", context)


def all_results(request: HttpRequest) -> StreamingHttpResponse:
    """The results.csv of every listed experiment in one table. One with no result has one line."""
    numbers = list(_filtered(request).order_by("owner__username", "pk").values_list("pk", flat=True))

    def experiments() -> Iterator[Experiment]:  # One at a time: a config may hold many mazes.
        for number in numbers:
            yield from Experiment.objects.filter(pk=number).select_related("owner")

    columns = list(
        dict.fromkeys(name for each in experiments() for name in each.study.tables()["results"].columns)
    )

    def lines() -> Iterator[Sequence[Cell]]:
        for each in experiments():
            words = map(as_text, (each.owner.username, each.name, each.notes))
            about: tuple[Cell, ...]
            about = each.pk, *words, each.study_name, each.status, f"{each.created:%Y-%m-%d %H:%M:%S}"
            table, cells = each.study.tables()["results"], {}
            for line in table.rows(StoredRows(each.runs.all())):
                cells = dict(zip(table.columns, line, strict=True))
                yield *about, *map(cells.get, columns)
            if not cells:
                yield *about, *[None] * len(columns)

    about = ("experiment", "member", "name", "notes", "study", "status", "created_utc")
    return spreadsheet("all-results.csv", (*about, *columns), lines())


def _filtered(request: HttpRequest) -> QuerySet[Experiment]:
    experiments = Experiment.objects.visible_to(request.user).listed()
    form = FilterForm(request.GET)
    if not form.is_valid():
        return experiments.none()
    for word in form.cleaned_data["search"].split():
        # SQLite folds the case of ASCII alone in LIKE; its regular expressions are Python's.
        experiments = experiments.filter(Q(name__iregex=re.escape(word)) | Q(notes__iregex=re.escape(word)))
    return experiments.filter(
        **{field: form.cleaned_data[name] for name, field in _FILTERS.items() if form.cleaned_data[name]}
    )
