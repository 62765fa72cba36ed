"""The form for a new experiment, and presets launched in one click."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from engine.studies.configs import ConfigError, make_study, with_changes
from engine.studies.presets import PRESETS
from engine.studies.study import Study
from labsite.experiments.form_layout import sections, typed_values
from labsite.experiments.forms import NameForm
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment
from labsite.experiments.study_pages import pages_for
from labsite.experiments.timing import estimated_seconds


class Draft(NamedTuple):
    """A preset or a cloned experiment, with the form's changes. `study` is None when they are refused."""

    name: str
    preset: str | None
    base: Study[Any]
    typed: Mapping[str, Any]
    problems: Mapping[str, str]
    study: Study[Any] | None


def new_experiment(request: HttpRequest) -> HttpResponse:
    draft = _draft(request)
    posted = request.method == "POST"
    naming = NameForm(request.POST if posted else None, initial={"name": draft.name})
    if draft.study and naming.is_valid():
        return redirect(launch(cast(User, request.user), naming.cleaned_data["name"], draft.study))
    pages = pages_for(draft.base.config.study)
    context = _estimate(draft) | {
        "presets": PRESETS,
        "naming": naming,
        "sections": sections(draft.base, pages.choice_labels, draft.typed, draft.problems),
        "extras": pages.form_extras,
    }
    return render(request, "experiments/new.html", context, status=422 if posted else 200)


@require_POST
def estimate(request: HttpRequest) -> HttpResponse:
    return render(request, "experiments/estimate.html", _estimate(_draft(request)))


@require_POST
def launch_preset(request: HttpRequest, preset: str) -> HttpResponse:
    return redirect(launch(cast(User, request.user), *_preset(preset)))


def _preset(name: str) -> tuple[str, Study[Any]]:
    if name not in PRESETS:
        raise Http404
    return PRESETS[name].title, make_study(PRESETS[name].config)


def _draft(request: HttpRequest) -> Draft:
    preset = None
    if (cloned := request.GET.get("clone", "")).isdecimal():
        original = get_object_or_404(Experiment, pk=cloned[:18], owner=request.user)
        name, base = f"Copy of {original.name}"[:200], original.study
    else:
        preset = request.GET.get("preset", next(iter(PRESETS)))
        name, base = _preset(preset)
    if request.method != "POST":
        return Draft(name, preset, base, {}, {}, base)
    typed = typed_values(type(base.config), request.POST, whole=True)
    try:
        changes = {**typed, **pages_for(base.config.study).read_extras(request)}
        return Draft(name, preset, base, typed, {}, make_study(with_changes(base.as_dict(), changes)))
    except ConfigError as error:
        return Draft(name, preset, base, typed, error.problems, None)


def _estimate(draft: Draft) -> dict[str, Any]:
    if not draft.study:
        labels = {field.name: field.label for part in sections(draft.base, {}) for field in part.inputs}
        problems = [(name, labels.get(name), cause) for name, cause in draft.problems.items()]
        return {"draft": draft, "problems": problems}
    runs = draft.study.runs()
    seconds = estimated_seconds(draft.study.config.study, sum(run.cost for run in runs), len(runs))
    return {"draft": draft, "run_count": len(runs), "seconds": seconds}
