"""One cell of the arena's matrix: a learner's runs on a task, and the champion of one of them."""

from dataclasses import replace
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from engine.studies.arena.matrix import Standing, TaskRow
from engine.studies.arena.runs import TimeRecord
from engine.studies.arena.summary import placing
from engine.words import figure, roughly
from labsite.agents.page import respond
from labsite.agents.views import shown_individual
from labsite.arena.figures import EFFORTS, runs_curves
from labsite.arena.histories import learning_of
from labsite.arena.pages import matrix_of
from labsite.experiments.models import ACTIVE
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope, readable
from labsite.tartarus.models import Champion, Individual

RUNS_A_PAGE = 20


@readable("arena")
def cell_page(request: HttpRequest, scope: Scope, cell: str, replicate: int = 0) -> HttpResponseBase:
    """The address names the champion, so that a better one does not take its place while someone watches."""
    found = ((row, each) for row in matrix_of(scope) for each in row.standings if each.group.key == cell)
    if scope.run or not (place := next(found, None)):
        raise Http404
    row, standing = place
    if not replicate and standing.results:
        best = scope.url("cell", cell, standing.best.run.labels["replicate"])
        return redirect(f"{best}?{request.GET.urlencode()}".rstrip("?"))
    context = {} if "part" in request.GET else _context(request, scope, row, standing)
    if not replicate:
        return render(request, "arena/cell_unfinished.html", context)
    champion = get_object_or_404(Champion, run__in=scope.runs.filter(key=f"{cell}-{replicate}"))
    individual = Individual.objects.get(run=champion.run, generation=champion.generation)
    own = replace(scope, run=champion.run)
    context |= {"scope": own, "individual": individual, "replicate": replicate}
    return respond(request, shown_individual(own, individual), "arena/cell.html", context)


def _context(request: HttpRequest, scope: Scope, row: TaskRow, standing: Standing) -> dict[str, Any]:
    key, learning = standing.group.key, learning_of(scope, standing)
    runs = scope.runs.filter(key__regex=f"^{key}-[0-9]+$")
    page = Paginator(runs, RUNS_A_PAGE).get_page(request.GET.get("page"))
    times = StoredRows(runs.filter(pk__in=[run.pk for run in page])).of(TimeRecord)
    seconds = {run.key: record.cpu_seconds for run, record in times}
    results = {
        each.run.key: (figure(each.score, *row.ends[1:]), roughly(each.steps), f"{each.size:,}")
        for each in standing.results
    }
    return {
        "whole": scope,
        "row": row,
        "standing": standing,
        "placing": placing(row, standing),
        "learning": [runs_curves(row, standing, learning, effort) for effort in EFFORTS],
        "page": page,
        "lines": [(run, results.get(run.key), seconds.get(run.key)) for run in page],
        "is_live": runs.filter(status__in=ACTIVE).exists(),
    }
