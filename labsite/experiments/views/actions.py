"""What an owner can do to an experiment."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from engine.errors import InputError
from labsite.experiments import lifecycle
from labsite.experiments.forms import NameForm
from labsite.experiments.models import Experiment
from labsite.experiments.scope import Scope, owner_action, scoped


@require_POST
@scoped(lambda scope: scope.role != "guest")
def cancel(request: HttpRequest, scope: Scope) -> HttpResponse:
    lifecycle.cancel(scope.experiment)
    return redirect(scope.experiment)


@owner_action
def resume(request: HttpRequest, scope: Scope) -> HttpResponse:
    lifecycle.resume(scope.experiment)
    return redirect(scope.experiment)


@owner_action
def extend(request: HttpRequest, scope: Scope) -> HttpResponse:
    names = lifecycle.extendable(scope.experiment)
    lifecycle.extend(scope.experiment, {name: request.POST[name] for name in names if name in request.POST})
    return redirect(scope.experiment)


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
