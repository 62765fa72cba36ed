"""What an owner can do to an experiment."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render

from labsite.experiments import lifecycle
from labsite.experiments.forms import NameForm
from labsite.experiments.models import Experiment
from labsite.experiments.scope import Scope, owner_action


@owner_action
def cancel(request: HttpRequest, scope: Scope) -> HttpResponse:
    lifecycle.cancel(scope.experiment)
    return redirect(scope.experiment)


@owner_action
def rename(request: HttpRequest, scope: Scope) -> HttpResponse:
    naming = NameForm(request.POST)
    if naming.is_valid():
        Experiment.objects.filter(pk=scope.experiment.pk).update(name=naming.cleaned_data["name"])
    else:
        messages.error(request, f"Not renamed. {naming.problem}")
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
        "links": [(link, request.build_absolute_uri(link.get_absolute_url())) for link in links],
        "revoked": wanted is None,
        "loopback": split_domain_port(request.get_host())[0] in ("127.0.0.1", "localhost", "[::1]"),
    }
    return render(request, "experiments/links.html", context)
