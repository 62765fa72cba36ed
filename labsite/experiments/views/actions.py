"""What an owner can do to an experiment."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from engine.errors import InputError
from labsite.addresses import is_loopback, public_url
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


@owner_action
def share(request: HttpRequest, scope: Scope) -> HttpResponse:
    links = scope.experiment.links
    link = links.filter(run=scope.run).first() or links.create(run=scope.run)
    return _links(request, scope, link.pk)


@owner_action
def revoke(request: HttpRequest, scope: Scope, link: int) -> HttpResponse:
    scope.experiment.links.filter(pk=link).delete()
    return _links(request, scope, None)


def _links(request: HttpRequest, scope: Scope, wanted: int | None) -> HttpResponse:
    """Every link into the experiment, so that none is forgotten; the one just asked for comes first."""
    links = sorted(
        scope.experiment.links.select_related("run"), key=lambda link: (link.pk != wanted, link.pk)
    )
    context = {
        "scope": scope,
        "links": [(link, public_url(request, link.get_absolute_url())) for link in links],
        "revoked": wanted is None,
        "loopback": is_loopback(request),
    }
    return render(request, "experiments/links.html", context)
