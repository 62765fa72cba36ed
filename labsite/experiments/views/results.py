"""The pages of an experiment, of a sweep's condition and of a run."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from engine.studies.latex import latex_table
from labsite import storage
from labsite.experiments import extensions, scheduler
from labsite.experiments.form_layout import sections
from labsite.experiments.models import Status
from labsite.experiments.scope import Scope, readable
from labsite.experiments.study_pages import Page, listed_runs, pages_for
from labsite.experiments.sweep_page import sweep_page
from labsite.experiments.timing import live_workers, seconds_left
from labsite.spreadsheets import download


def page_of(scope: Scope, query: Mapping[str, Any]) -> Page:
    return (
        sweep_page(scope, query.get("measure", ""))
        if scope.is_sweep
        else pages_for(scope.experiment.study_name).experiment(scope, query)
    )


def status_counts(scope: Scope) -> dict[str, int]:
    counts = dict(scope.runs.order_by().values_list("status").annotate(Count("pk")))
    return counts | {"all": sum(counts.values())}


@readable()
def experiment_page(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    if scope.run:
        return redirect(scope.own_url("run"))
    experiment, work = scope.experiment, scope.experiment.work
    working = replace(scope, experiment=work)
    subject = copy(experiment)
    subject.status, subject.progress = work.status, work.progress
    totals, page = extensions.extendable(experiment), page_of(scope, request.GET)
    summary = page.summary or scope.study.summary(scope.rows)
    if request.GET.get("table") == "latex":
        return download("summary.tex", [latex_table(summary.finding, summary.columns, summary.rows)])
    context = _common(scope) | {
        "subject": subject,
        "summary": summary,
        "lead_chart": next(iter(page.charts), None),
        "charts": page.charts[1:],
        "counts": status_counts(working),
        "seconds_left": seconds_left(work) if work.is_active else 0,
        "failures": working.runs.filter(status=Status.FAILED, waiting=False)[:5],
        "extendable": totals,
        "raised": {
            name: (was, work.config[name]) for name, was in totals.items() if was != work.config[name]
        },
        "page": listed_runs(scope, request.GET),
    }
    template = "experiments/sweep.html" if scope.is_sweep else f"{experiment.study_name}/experiment.html"
    return render(request, template, {**context, **page.context})


@readable()
def run_page(request: HttpRequest, scope: Scope) -> HttpResponse:
    study_name = scope.experiment.study_name
    context = _common(scope) | {"subject": scope.run} | pages_for(study_name).run(scope)
    if "redirect" in context:
        return redirect(str(context["redirect"]))
    return render(request, f"{study_name}/run.html", context)


def _common(scope: Scope) -> dict[str, Any]:
    experiment = scope.experiment.work
    order = scheduler.queue() if experiment.is_active else []
    return {
        "scope": scope,
        "sections": sections(scope.shown_study, pages_for(experiment.study_name).choice_labels),
        "disk_full": storage.FULL if experiment.is_active and storage.is_nearly_full() else "",
        "no_worker": experiment.is_active and not live_workers().exists(),
        "place": order.index(experiment.pk) + 1 if experiment.pk in order else 0,
        "queue_length": len(order),
        # Quick while the first points arrive; then slower, to leave the cores to the workers.
        "refresh_ms": 500
        if order[:1] == [experiment.pk] and experiment.seconds < 2 and live_workers()
        else 2000,
    }
