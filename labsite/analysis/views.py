"""Analysing again, and the analyses of one run over its generations."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from engine.errors import InputError
from engine.inside.mental_models import WHOLE, FactRecord
from engine.studies.analysis.history import HISTORY_COLUMNS, Stage, history_finding, history_lines, spread
from engine.studies.analysis.modelling import modelled
from engine.studies.analysis.summary import ScoreRecord
from engine.studies.output import csv_pieces
from labsite.analysis import figures, requests
from labsite.experiments.charts import POINT
from labsite.experiments.models import Run, Status
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope, owner_action, readable
from labsite.spreadsheets import download
from labsite.tartarus.models import Individual


@owner_action
def analyse_again(request: HttpRequest, scope: Scope) -> HttpResponse:
    if scope.experiment.study_name != "analysis" or scope.is_sweep:
        raise Http404
    requests.ask_for(scope, list(requests.withdrawn(scope).values()))
    return redirect(f"{scope.own_url('analysed-agent')}#analysis" if scope.run else scope.url("experiment"))


def _spread_agents(scope: Scope) -> dict[int, requests.Subjects]:
    """By generation. Each needs an analysis to itself, since all are named after their run."""
    if not (scope.run and scope.study.has_agents and scope.study.agents_of(scope.run.spec).world.fact_labels):
        raise Http404
    best = Individual.objects.filter(run=scope.run).order_by("generation")
    chosen = best.filter(generation__in=spread(last.generation) if (last := best.last()) else [])
    texts = chosen.values_list("generation", "program__text")
    return {generation: [requests.as_subject(scope, text)] for generation, text in texts}


@owner_action
def analyse_history(request: HttpRequest, scope: Scope) -> HttpResponse:
    assert scope.run
    if not (agents := _spread_agents(scope)) or scope.run.is_active:
        raise InputError("this needs a run that has stopped, and has scored a generation")
    for subjects in agents.values():
        requests.ask_for(scope, subjects)
    return redirect(scope.own_url("history"))


@readable(agents=True)
def history_page(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    assert scope.run
    agents, world = _spread_agents(scope), scope.study.agents_of(scope.run.spec).world
    runs = {generation: run for generation, each in agents.items() for run in requests.stored(scope, each)}
    current = requests.current(list(runs.values()))
    stages = [_stage(at, run) for at, run in runs.items() if run in current and not run.is_active]
    if part := request.GET.get("part"):
        if part != "history":
            raise Http404
        pieces = csv_pieces(HISTORY_COLUMNS, history_lines(stages))
        return download(f"{scope.run.spec.name}-history.csv", pieces, "text/csv")
    context = {
        "scope": scope,
        "count": len(agents),
        "lacking": len(agents) - len(current),
        "is_active": any(run.is_active for run in current),
        "failures": {at: run.error for at, run in runs.items() if run.status == Status.FAILED},
        "finding": stages and history_finding(stages, world),
        "chart": figures.history(stages, world, f"{scope.own_url('individual', POINT)}#models"),
        "lines": [
            (each, [world.fact_labels.get(it.fact) for it in modelled(each.records)]) for each in stages
        ],
    }
    return render(request, "analysis/history.html", context)


def _stage(generation: int, run: Run) -> Stage:
    rows = StoredRows(Run.objects.filter(pk=run.pk))
    ((_, score),) = rows.of(ScoreRecord)
    return Stage(generation, score, [record for _, record in rows.of(FactRecord, holder=WHOLE)])
