"""Making and revoking share links. The dialog offers each so that it opens on the view behind the dialog."""

from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from labsite.addresses import is_loopback, public_url
from labsite.agents.page import is_from_another_run
from labsite.experiments.models import Run, ShareLink
from labsite.experiments.scope import Scope, owner_action, scoped


class Offer(NamedTuple):
    """A link to `run`, or to the whole experiment, whether or not it has been made."""

    run: Run | None
    link: ShareLink | None
    url: str
    drops_companion: bool = False

    @property
    def condition_name(self) -> str:
        return self.run.experiment.study.describe(self.run.condition) if self.run else ""


@require_http_methods(["GET", "POST"])
@scoped(lambda scope: scope.can_edit)
def share(request: HttpRequest, scope: Scope) -> HttpResponse:
    if request.method == "POST":
        run, links = None if "whole" in request.POST else scope.run, scope.experiment.links
        if not links.filter(run=run).exists():
            links.create(run=run)
    return _dialog(request, scope)


@owner_action
def revoke(request: HttpRequest, scope: Scope, link: int) -> HttpResponse:
    scope.experiment.links.filter(pk=link).delete()
    return _dialog(request, scope, revoked=True)


def _dialog(request: HttpRequest, scope: Scope, revoked: bool = False) -> HttpResponse:
    """Links that do not lead to this view are listed too, so that none is forgotten."""
    links, view = list(scope.experiment.links.order_by("pk")), _view(request, scope)
    offers = []
    for run in [scope.run, None] if scope.run else [None]:
        link = next((each for each in links if each.run_id == (run and run.pk)), None)
        offers.append(_offer(request, view, run, link))
    runs = scope.experiment.runs.in_bulk([link.run_id for link in links])
    context = {
        "scope": scope,
        "offers": sorted(offers, key=lambda offer: offer.drops_companion),
        "others": [
            Offer(runs.get(link.run_id), link, public_url(request, link.get_absolute_url()))
            for link in links
            if all(link != offer.link for offer in offers)
        ],
        "revoked": revoked,
        "loopback": links and is_loopback(request),
    }
    return render(request, "experiments/links.html", context)


def _view(request: HttpRequest, scope: Scope) -> SplitResult:
    """The address in the author's browser, from the experiment's root on."""
    root = reverse("experiment", args=[scope.root])
    _, inside, rest = request.headers.get("HX-Current-URL", "").partition(root)
    if not inside:
        rest = scope.own_url("run" if scope.run else "experiment").removeprefix(root)
    return urlsplit(f"/{rest.lstrip('/')}")


def _offer(request: HttpRequest, view: SplitResult, run: Run | None, link: ShareLink | None) -> Offer:
    choices = QueryDict(view.query, mutable=True)
    if drops_companion := bool(run and is_from_another_run(choices.get("beside", ""), run)):
        del choices["beside"]
    rest = view._replace(query=choices.urlencode()).geturl().removeprefix("/")
    return Offer(
        run, link, public_url(request, link.get_absolute_url()) + rest if link else "", drops_companion
    )
