"""The JSON API. docs/api.md has examples, and /api/docs describes every route."""

from datetime import datetime
from typing import Annotated, Any, cast

from django import db
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Body, Field, NinjaAPI, Schema, Status
from ninja.pagination import LimitOffsetPagination, paginate
from ninja.security import HttpBearer

from engine.errors import ConfigError, InputError
from engine.studies.configs import make_study, with_changes, with_preset
from engine.studies.presets import PRESETS
from engine.studies.registry import STUDIES
from engine.studies.versions import LAB_VERSION
from labsite import storage
from labsite.accounts.models import ApiToken
from labsite.addresses import public_url
from labsite.archives.views import archive_response
from labsite.experiments import lifecycle
from labsite.experiments.forms import NameForm
from labsite.experiments.models import Experiment, own_path
from labsite.experiments.scope import Scope
from labsite.experiments.views.downloads import table_response
from labsite.text import check_text

EXAMPLE = {"preset": "teller-quick", "set": {"replicates": 2}, "name": "From the API"}


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := ApiToken.user_for(token):
            request.user = user
        return user


class Listed(Schema):
    id: int
    name: str
    status: str = Field(validation_alias="work.status")
    progress: float = Field(validation_alias="work.progress")
    run_count: int
    created: datetime


class Detail(Listed):
    url: str
    config: dict[str, Any]
    tables: list[str]
    errors: list[str]

    @staticmethod
    def resolve_url(experiment: Experiment, context: dict[str, Any]) -> str:
        return public_url(context["request"], experiment.get_absolute_url())

    @staticmethod
    def resolve_tables(experiment: Experiment) -> list[str]:
        return list(experiment.study.tables())

    @staticmethod
    def resolve_errors(experiment: Experiment) -> list[str]:
        errors = experiment.work.runs.exclude(error="").values_list("key", "error")[:20]
        return [f"{key}: {error}" for key, error in errors]


class Pages(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=10**9)
        offset: int = Field(0, ge=0, le=10**9)


class Refusal(Schema):
    detail: str
    problems: dict[str, str]


api = NinjaAPI(title="Mnemolab", version=LAB_VERSION, auth=Bearer(), urls_namespace="api")


@api.exception_handler(InputError)
def refuse(request: HttpRequest, error: InputError) -> HttpResponse:
    problems = dict(error.problems) if isinstance(error, ConfigError) else {}
    return api.create_response(request, {"detail": str(error), "problems": problems}, status=422)


@api.exception_handler(db.OperationalError)
def apologise(request: HttpRequest, error: db.OperationalError) -> HttpResponse:
    cause, status = storage.explain(error)
    return api.create_response(request, {"detail": cause}, status=status)


@api.get("presets")
def list_presets(request: HttpRequest) -> dict[str, Any]:
    """Each preset, with every one of its settings."""
    return {
        name: {"about": each.about, "config": make_study(each.config).as_dict()}
        for name, each in PRESETS.items()
    }


@api.post("experiments", response={201: Detail, 422: Refusal})
def launch(request: HttpRequest, body: Annotated[dict[str, Any], Body(example=EXAMPLE)]) -> Any:
    """Start an experiment: `{"preset": "teller", "set": {"replicates": 2}}`, or a whole config.

    Either may have a `name`.
    """
    check_text(body)
    name, changes = body.pop("name", None), body.pop("set", {})
    if not isinstance(changes, dict):
        raise ConfigError({"set": "should be an object of settings"})
    if isinstance(name, list | dict):
        raise ConfigError({"name": "should be text"})
    study = make_study(with_changes(with_preset(body), changes))
    usual = PRESETS[body["preset"].lower()].title if "preset" in body else STUDIES[study.config.study].title
    naming = NameForm({"name": usual if name is None else name})
    if not naming.is_valid():
        raise ConfigError({"name": naming.problem})
    experiment = lifecycle.launch(cast(User, request.user), naming.cleaned_data["name"], study)
    return Status(201, experiment)


@api.get("experiments", response=list[Listed])
@paginate(Pages)
def list_experiments(request: HttpRequest) -> Any:
    """Newest first."""
    return Experiment.objects.visible_to(request.user).listed()


@api.get("experiments/{int:id}", response=Detail)
def follow(request: HttpRequest, id: int) -> Any:
    """`status` is queued, running, done, failed or cancelled."""
    return _scope(request, id).experiment


@api.post("experiments/{int:id}/cancel", response=Detail)
def cancel(request: HttpRequest, id: int) -> Any:
    """Stop the work and keep the results so far."""
    with transaction.atomic():
        lifecycle.hold(experiment := _scope(request, id).experiment)
        lifecycle.cancel(experiment)
        return follow(request, id)


@api.get("experiments/{int:id}/{slug:table}.csv")
def download_table(request: HttpRequest, id: int, table: str) -> HttpResponseBase:
    """One of the experiment's `tables`, with the rows that it has so far."""
    return table_response(_scope(request, id), table)


@api.get("experiments/{int:id}/archive.zip")
def download_archive(request: HttpRequest, id: int) -> HttpResponseBase:
    """Everything, once the experiment has stopped."""
    return archive_response(_scope(request, id))


def _scope(request: HttpRequest, number: int) -> Scope:
    experiment = get_object_or_404(Experiment.objects.visible_to(request.user), pk=number)
    return Scope(own_path(number), experiment, "guest")


urls = api.urls
for route in urls[0]:  # Tokens take the place of signing in, except for the description of the API.
    if route.callback and str(route.pattern).startswith(("presets", "experiments")):
        login_not_required(route.callback)
