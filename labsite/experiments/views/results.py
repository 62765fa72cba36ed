"""The list of experiments, and the pages of an experiment and a run."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from labsite.experiments.form_layout import sections
from labsite.experiments.models import Experiment, Status
from labsite.experiments.scope import Scope, readable
from labsite.experiments.study_pages import pages_for
from labsite.experiments.timing import seconds_left

EXPERIMENTS_A_PAGE = 50
RUNS_A_PAGE = 60


def experiment_list(request: HttpRequest) -> HttpResponse:
    experiments = Experiment.objects.filter(owner=request.user.pk).listed()
    page = Paginator(experiments, EXPERIMENTS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "experiments/list.html", {"page": page, "live": any(e.is_active for e in page)})


@readable()
def experiment_page(request: HttpRequest, scope: Scope) -> HttpResponse:
    if scope.run:
        return redirect(scope.own_url("run"))
    experiment = scope.experiment
    counts = dict(scope.runs.order_by().values_list("status").annotate(Count("pk")))
    context = _common(scope) | {
        "subject": experiment,
        "summary": scope.study.summary(scope.rows),
        "counts": counts,
        "seconds_left": seconds_left(experiment) if experiment.is_active else 0,
        "failures": scope.runs.filter(status=Status.FAILED, waiting=False)[:5],
        "page": Paginator(scope.runs, RUNS_A_PAGE).get_page(request.GET.get("page")),
    }
    context |= pages_for(experiment.study_name).experiment(scope)
    return render(request, f"{experiment.study_name}/experiment.html", context)


@readable()
def run_page(request: HttpRequest, scope: Scope) -> HttpResponse:
    study_name = scope.experiment.study_name
    context = _common(scope) | {"subject": scope.run} | pages_for(study_name).run(scope)
    return render(request, f"{study_name}/run.html", context)


def _common(scope: Scope) -> dict[str, Any]:
    experiment = scope.experiment
    return {
        "scope": scope,
        "tables": scope.study.tables(),
        "sections": sections(scope.study, pages_for(experiment.study_name).choice_labels),
        # Quick while the first points arrive; then slower, to leave the cores to the workers.
        "refresh_ms": 500 if experiment.seconds < 2 else 2000,
    }
