"""Who may see what. Every page of an experiment is reached by its owner's path or by a share link's."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, Literal

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import register_converter, reverse
from django.urls.converters import StringConverter
from django.views.decorators.http import require_POST, require_safe

from engine.studies.narrowing import narrowed_to
from engine.studies.study import Study, Table
from engine.studies.sweep import Sweep
from labsite.experiments.lifecycle import hold
from labsite.experiments.models import Experiment, Run, ShareLink
from labsite.experiments.rows import StoredRows


class ScopeConverter(StringConverter):
    regex = r"(?:experiments/[0-9]{1,18}|shared/[-\w]{1,64})(?:/conditions/[1-9][0-9]{0,3})?"


register_converter(ScopeConverter, "scope")
Role = Literal["author", "lab owner", "guest"]


@dataclass(frozen=True)
class Scope:
    """What a request may see: an experiment, one condition of a sweep, or just `run`.

    A condition has the pages of a whole experiment, under a longer path.
    """

    root: str  # "experiments/12" or "shared/TOKEN".
    experiment: Experiment
    role: Role
    link: ShareLink | None = None
    condition: int = 0
    run: Run | None = None

    @property
    def path(self) -> str:
        return f"{self.root}/conditions/{self.condition}" if self.condition else self.root

    @property
    def can_edit(self) -> bool:
        return self.role == "author"

    @property
    def sees_experiment(self) -> bool:
        return self.link is None or self.link.run is None

    @property
    def study(self) -> Study[Any]:
        whole = self.experiment.study
        return whole.conditions()[self.condition] if self.condition else whole

    @property
    def shown_study(self) -> Study[Any]:
        """The settings to show, download or clone. A link to one run gives away nothing of the others."""
        return narrowed_to(self.run.spec, self.study) if self.run and not self.sees_experiment else self.study

    @property
    def notes(self) -> str:
        """They are private: no share link shows them."""
        return "" if self.link else self.experiment.notes

    @property
    def is_sweep(self) -> bool:
        return isinstance(self.study, Sweep)

    @property
    def condition_name(self) -> str:
        return self.experiment.study.describe(self.condition) if self.condition else ""

    def within(self, condition: int) -> Scope:
        return replace(self, condition=condition)

    @property
    def siblings(self) -> QuerySet[Run]:
        """All runs of the condition. A link to one run may not see them all."""
        runs = self.experiment.runs.all()
        return runs.filter(condition=self.condition) if self.condition else runs

    @property
    def runs(self) -> QuerySet[Run]:
        return self.siblings.filter(pk=self.run.pk) if self.run else self.siblings

    @cached_property
    def rows(self) -> StoredRows:
        return StoredRows(self.runs)

    @property
    def tables(self) -> Mapping[str, Table]:
        """Those worth offering: a run fills only some of its study's."""
        tables = self.study.tables()
        return {name: each for name, each in tables.items() if not self.run or any(each.rows(self.rows))}

    def url(self, view: str, *args: object) -> str:
        """A link that stays under the owner's path or the share link's, whichever this request used."""
        return reverse(view, args=[self.path, *args])

    def own_url(self, view: str, *args: object) -> str:
        """As `url`, for the views that serve both an experiment and one run of it."""
        return self.url(view, self.run.key, *args) if self.run else self.url(view, *args)


def find_scope(request: HttpRequest, path: str, run_key: str | None = None) -> Scope:
    if not re.fullmatch(ScopeConverter.regex, path):
        raise Http404
    root, _, number = path.partition("/conditions/")
    way, _, name = root.partition("/")
    condition, link = int(number or 0), None
    role: Role = "guest"
    if way == "shared":
        link = get_object_or_404(ShareLink.objects.select_related("experiment", "run"), token=name)
        experiment = link.experiment
    else:
        experiment = get_object_or_404(Experiment.objects.visible_to(request.user), pk=name)
        role = "author" if experiment.owner_id == request.user.pk else "lab owner"
    run = link.run if link else None
    if run and (run_key not in (None, run.key) or condition not in (0, run.condition)):
        raise Http404
    if run_key and not run:
        run = get_object_or_404(experiment.runs, condition=condition, key=run_key)
    if condition and condition not in experiment.study.conditions():
        raise Http404
    return Scope(root, experiment, role, link, run.condition if run else condition, run)


ScopedView = Callable[Concatenate[HttpRequest, Scope, ...], HttpResponseBase]
View = Callable[..., HttpResponseBase]


def readable(study: str | None = None, agents: bool = False) -> Callable[[ScopedView], View]:
    """A page for all who may see the experiment. URL parts `scope` and `run` arrive as one Scope.

    A page of a named study, or of `agents`, belongs to one condition, so a whole sweep does not have it.
    """

    def allowed(scope: Scope) -> bool:
        if agents:
            return scope.study.has_agents
        return not study or (study == scope.experiment.study_name and not scope.is_sweep)

    return lambda view: require_safe(scoped(allowed)(view))


def owner_action(view: ScopedView) -> View:
    """A POST that only the experiment's author may make."""
    return require_POST(scoped(lambda scope: scope.can_edit)(view))


def scoped(allowed: Callable[[Scope], bool]) -> Callable[[ScopedView], View]:
    def decorate(view: ScopedView) -> View:
        @login_not_required
        @wraps(view)
        def checked(
            request: HttpRequest, scope: str, run: str | None = None, **parts: Any
        ) -> HttpResponseBase:
            if not (scope.startswith("shared/") or request.user.is_authenticated):
                return redirect_to_login(request.get_full_path())
            if not allowed(found := find_scope(request, scope, run)):
                raise Http404
            if request.method != "POST":
                return view(request, found, **parts)
            with transaction.atomic():  # Actions on one experiment take turns, and none follows its deletion.
                hold(found.experiment)
                return view(request, find_scope(request, scope, run), **parts)

        return checked

    return decorate
