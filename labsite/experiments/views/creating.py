"""The form for a new experiment, and presets launched in one click."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine.errors import ConfigError, InputError
from engine.studies.configs import make_study, with_changes
from engine.studies.limits import planned_runs, stored_bytes
from engine.studies.presets import PRESETS, presets_of
from engine.studies.registry import STUDIES
from engine.studies.storage import in_bytes
from engine.studies.study import RunSpec, Study
from engine.studies.used import stored_config
from labsite.addresses import public_url
from labsite.experiments.form_layout import Input, all_inputs, all_sections, marks, typed_values
from labsite.experiments.forms import NameForm
from labsite.experiments.lifecycle import launch
from labsite.experiments.scope import find_scope
from labsite.experiments.study_pages import pages_for
from labsite.experiments.timing import estimated_seconds


class Draft(NamedTuple):
    """A preset or a cloned experiment, with the changes in the form or its link. No `study` if refused."""

    name: str
    origin: dict[str, str]  # The query that names the preset or the clone.
    base: Study[Any]
    typed: Mapping[str, Any]
    problems: Mapping[str, str]
    study: Study[Any] | None
    runs: Sequence[RunSpec] = ()


def new_experiment(request: HttpRequest) -> HttpResponse:
    draft = _draft(request)
    posted = request.method == "POST"
    naming = NameForm(request.POST if posted else None, initial={"name": request.GET.get("name", draft.name)})
    if draft.study and naming.is_valid():
        try:
            return redirect(launch(cast(User, request.user), naming.cleaned_data["name"], draft.study))
        except InputError as error:
            draft = draft._replace(problems={"": str(error)}, study=None)
    pages = pages_for(draft.base.config.study)
    context = _estimate(request, draft)
    sections = all_sections(draft.base, pages.choice_labels, draft.typed)
    changed = _changes(draft, all_inputs(draft.base, draft.typed))
    notable = changed.keys() | context["marks"].keys()
    context |= {
        "studies": {
            each.title: next(iter(own)) for name, each in STUDIES.items() if (own := presets_of(name))
        },
        "presets": presets_of(draft.base.config.study),
        "naming": naming,
        "sections": [(each, any(field.name in notable for field in each.inputs)) for each in sections],
        "changed": changed,
        "extras": pages.form_extras,
    }
    return render(request, "experiments/new.html", context, status=422 if posted else 200)


@require_POST
def estimate(request: HttpRequest) -> HttpResponse:
    return render(request, "experiments/estimate.html", _estimate(request, _draft(request)))


@require_POST
def launch_preset(request: HttpRequest, preset: str) -> HttpResponse:
    return redirect(launch(cast(User, request.user), *_preset(preset)))


def _preset(name: str) -> tuple[str, Study[Any]]:
    if name not in PRESETS:
        raise Http404
    return PRESETS[name].title, make_study(PRESETS[name].config)


def _draft(request: HttpRequest) -> Draft:
    if cloned := request.GET.get("clone"):
        original = find_scope(request, cloned)
        if original.experiment.study_name == "analysis":  # Its agents are not settings.
            raise Http404
        origin, name, base = (
            {"clone": cloned},
            f"Copy of {original.experiment.name}"[:200],
            _afresh(original.shown_study),
        )
    else:
        origin = {"preset": request.GET.get("preset", next(iter(PRESETS)))}
        name, base = _preset(origin["preset"])
    posted = request.method == "POST"
    typed = typed_values(type(base.config), request.POST if posted else request.GET, whole=posted)
    problems: dict[str, str] = {}
    extras: Mapping[str, Any] = {}
    try:
        extras = pages_for(base.config.study).read_extras(request)
    except ConfigError as error:
        problems |= error.problems
    try:
        study = make_study(with_changes(base.as_dict(), {**typed, **extras}))
        if not problems:
            return Draft(name, origin, base, typed, {}, study, planned_runs(study))
    except ConfigError as error:
        problems |= error.problems
    return Draft(name, origin, base, typed, problems, None)


def _afresh(study: Study[Any]) -> Study[Any]:
    """With the plug-ins that are installed now, in place of any stand-ins."""
    try:
        return make_study(stored_config(study)) if study.config.stand_ins else study
    except ConfigError:
        study.check_installed()
        raise


def _estimate(request: HttpRequest, draft: Draft) -> dict[str, Any]:
    if not draft.study:
        labels = {field.name: field.label for field in all_inputs(draft.base)}
        problems = [(name, labels.get(name), cause) for name, cause in draft.problems.items()]
        return {"draft": draft, "problems": problems, "marks": marks(list(labels), draft.problems)}
    return {
        "draft": draft,
        "marks": {},
        "conditions": len(draft.study.conditions()),
        "seconds": estimated_seconds(
            draft.study.config.study, sum(run.cost for run in draft.runs), len(draft.runs)
        ),
        "stored": in_bytes(stored_bytes(draft.study)),
        "link": public_url(request, _filled_form(request, draft, draft.study)),
    }


def _filled_form(request: HttpRequest, draft: Draft, study: Study[Any]) -> str:
    """A link to the form as it is now, for any member. It starts from a preset: a clone may be private."""
    name = request.POST.get("name") or request.GET.get("name") or draft.name
    query = {"preset": _nearest_preset(draft), "name": name, **_changes(draft, all_inputs(study))}
    return f"{reverse('new')}?{urlencode(query, doseq=True)}"


def _nearest_preset(draft: Draft) -> str:
    return draft.origin.get("preset") or next(iter(presets_of(draft.base.config.study)), "")


def _changes(draft: Draft, inputs: Sequence[Input]) -> dict[str, Any]:
    usual = {field.name: field.value for field in all_inputs(_preset(_nearest_preset(draft))[1])}
    return {field.name: field.value for field in inputs if field.value != usual[field.name]}
