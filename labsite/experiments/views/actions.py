"""What an owner can do to an experiment."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from engine.errors import ConfigError, InputError
from engine.studies.limits import stored_bytes
from engine.studies.storage import in_bytes
from labsite.experiments import extensions, lifecycle
from labsite.experiments.forms import NameForm
from labsite.experiments.models import Experiment
from labsite.experiments.scope import Scope, owner_action, scoped
from labsite.experiments.timing import estimated_seconds


@require_POST
@scoped(lambda scope: scope.role != "guest")
def cancel(request: HttpRequest, scope: Scope) -> HttpResponse:
    lifecycle.cancel(scope.experiment)
    if scope.experiment.extension_id:
        messages.success(request, "The extension is dropped. The experiment is as it was before.")
    return redirect(scope.experiment)


@owner_action
def resume(request: HttpRequest, scope: Scope) -> HttpResponse:
    lifecycle.resume(scope.experiment)
    return redirect(scope.experiment)


@owner_action
def extend(request: HttpRequest, scope: Scope) -> HttpResponse:
    lifecycle.extend(scope.experiment, _totals(scope, request.POST))
    return redirect(scope.experiment)


@require_safe
@scoped(lambda scope: scope.can_edit)
def extension_estimate(request: HttpRequest, scope: Scope) -> HttpResponse:
    experiment = scope.experiment
    context: dict[str, Any]
    try:
        study, runs = extensions.plan(experiment, _totals(scope, request.GET))
    except InputError as error:
        context = {"cause": str(error), "is_wrong": isinstance(error, ConfigError)}
    else:
        cost = sum(run.cost * (1 - run.progress) for run in runs)
        new = sum(run.position >= experiment.run_count for run in runs)
        context = {
            "new": new,
            "longer": len(runs) - new,
            "seconds": estimated_seconds(experiment.study_name, cost, len(runs)),
            "study": study,
            "storage": in_bytes(stored_bytes(study) - stored_bytes(experiment.study)),
        }
    return render(request, "experiments/extension_estimate.html", context)


def _totals(scope: Scope, typed: QueryDict) -> dict[str, Any]:
    return {name: typed[name] for name in extensions.extendable(scope.experiment) if name in typed}


@owner_action
def rename(request: HttpRequest, scope: Scope) -> HttpResponse:
    naming = NameForm(request.POST)
    if not naming.is_valid():
        raise InputError(naming.problem)
    Experiment.objects.filter(pk=scope.experiment.pk).update(**naming.cleaned_data)
    return redirect(scope.experiment)


@owner_action
def delete(request: HttpRequest, scope: Scope) -> HttpResponse:
    lifecycle.delete(scope.experiment)
    messages.success(request, f"Deleted “{scope.experiment.name}”.")
    return redirect("experiments")
