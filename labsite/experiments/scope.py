"""Who may see what. Every page of an experiment is reached by its owner's path or by a share link's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Concatenate

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import register_converter, reverse
from django.urls.converters import StringConverter
from django.views.decorators.http import require_POST, require_safe

from labsite.experiments.models import Experiment, Run, ShareLink
from labsite.experiments.rows import StoredRows


class ScopeConverter(StringConverter):
    regex = r"(?:experiments/[0-9]{1,18}|shared/[-\w]{1,64})"


register_converter(ScopeConverter, "scope")


@dataclass(frozen=True)
class Scope:
    """What a request may see: an experiment, or just `run` when the URL or the link names one."""

    path: str
    experiment: Experiment
    run: Run | None
    link: ShareLink | None

    @property
    def can_edit(self) -> bool:
        return self.link is None

    @property
    def sees_experiment(self) -> bool:
        return self.link is None or self.link.run is None

    @property
    def runs(self) -> QuerySet[Run]:
        runs = self.experiment.runs.all()
        return runs.filter(pk=self.run.pk) if self.run else runs

    @cached_property
    def rows(self) -> StoredRows:
        return StoredRows(self.runs)

    def url(self, view: str, *args: object) -> str:
        """A link that stays under the owner's path or the share link's, whichever this request used."""
        return reverse(view, args=[self.path, *args])

    def own_url(self, view: str, *args: object) -> str:
        """As `url`, for the views that serve both an experiment and one run of it."""
        return self.url(view, self.run.key, *args) if self.run else self.url(view, *args)


ScopedView = Callable[Concatenate[HttpRequest, Scope, ...], HttpResponseBase]
View = Callable[..., HttpResponseBase]


def readable(study: str | None = None) -> Callable[[ScopedView], View]:
    """A page for the owner and for link holders. URL parts `scope` and `run` arrive as one Scope."""
    return lambda view: require_safe(_scoped(view, study, links=True))


def owner_action(view: ScopedView) -> View:
    """A POST that only the owner may make."""
    return require_POST(_scoped(view, None, links=False))


def _scoped(view: ScopedView, study: str | None, links: bool) -> View:
    @login_not_required
    @wraps(view)
    def checked(request: HttpRequest, scope: str, run: str | None = None, **parts: Any) -> HttpResponseBase:
        way, _, name = scope.partition("/")
        link = None
        if way == "shared":
            link = get_object_or_404(ShareLink.objects.select_related("experiment", "run"), token=name)
            experiment = link.experiment
        elif request.user.is_authenticated:
            experiment = get_object_or_404(Experiment, pk=name, owner=request.user)
        else:
            return redirect_to_login(request.get_full_path())
        linked_run = link.run if link else None
        chosen = get_object_or_404(experiment.runs, key=run) if run else linked_run
        if (
            (link and not links)
            or linked_run not in (None, chosen)
            or study not in (None, experiment.study_name)
        ):
            raise Http404
        return view(request, Scope(scope, experiment, chosen, link), **parts)

    return checked
