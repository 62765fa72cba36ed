"""Making and revoking share links."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from labsite.addresses import is_loopback, public_url
from labsite.experiments.scope import Scope, owner_action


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
