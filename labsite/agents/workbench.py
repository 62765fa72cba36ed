"""The workbench, for a user's own agents in any world."""

import copy
import re
from contextlib import suppress
from typing import Any, cast

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.fields.json import KT
from django.dispatch import Signal
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import resolve

from engine.agents.files import read_agent, world_named_in
from engine.agents.programs import least_memory
from engine.errors import InputError
from engine.examples import EXAMPLES, example_agent
from engine.gp.settings import DEFAULT_MEMORY, MAX_MEMORY
from engine.gp.text import LINE_END, MAX_CHARACTERS
from engine.playing.agent import Agent
from engine.studies.analysis.config import analysis_of
from engine.studies.configs import make_study
from engine.worlds.registry import WORLDS, world_of_file
from labsite.addresses import route_of
from labsite.agents.founding import founding_form
from labsite.agents.page import histogram_bars, surveyed
from labsite.agents.play import PLAYABLE
from labsite.agents.world_choice import Choice, as_query
from labsite.analysis.models import Score
from labsite.experiments.forms import NameForm
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment, own_path

KEPT = "agent"  # The name of the one subject in the analysis that Keep makes.
KEPT_A_PAGE = 20

handed_in = Signal()  # The course, which lies above this app, answers with a response or an InputError.


def workbench(request: HttpRequest) -> HttpResponse:
    """A refused agent comes back with what was typed. `?copy=` gives the page of an agent to begin with."""
    text, choice = _on_the_bench(request)
    usual_name = "My agent" if choice.kind.is_default else f"My {choice.kind.name} agent"
    naming = NameForm({"name": request.POST.get("name") or request.GET.get("name") or usual_name})
    context: dict[str, Any] = {"name": naming.data["name"], "largest": MAX_CHARACTERS}
    try:
        text = _uploaded(request) or text
        world = choice.world()
        context |= {"world": world, "query": as_query(world)}
        if (named := world_named_in(text) or world.name) != world.name and named in WORLDS:
            context["other_world"] = world = world_of_file(text)
        agent = read_agent(text, world)
        score = surveyed(agent.stored, world).score
        if request.POST.get("action") == "evolve":
            return redirect(founding_form(agent))
        if request.POST.get("action") == "keep":
            return _keep(request, naming, agent, text)
        if "assignment" in request.POST and not request.headers.get("HX-Request"):
            ((_, response),) = handed_in.send(workbench, request=request, agent=agent, text=text)
            return cast(HttpResponse, response)
        bars = histogram_bars(score.histogram, world.score_range[0])
        context |= {"score": score, "bars": bars, "agent": agent}
    except InputError as error:
        context |= {"error": error, **_excerpt(text, error)}
    context |= choice.context(WORLDS.values()) | {"is_playable": choice.kind in PLAYABLE}
    if request.headers.get("HX-Request"):
        return render(request, "agents/verdict.html", context | {"is_part": True})
    context |= {
        "text": text,
        "kept": Paginator(_kept(request), KEPT_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "agents/workbench.html", context, status=422 if "error" in context else 200)


def _on_the_bench(request: HttpRequest) -> tuple[str, Choice]:
    choice = Choice.read(request.POST if "world" in request.POST else request.GET)
    if (example := request.POST.get("example")) in EXAMPLES:
        return example_agent(example).text, choice
    if "text" in request.POST:
        return request.POST["text"], choice
    if (page := request.GET.get("copy")) is not None:
        return _part_of(page, "file", request), Choice.read(QueryDict(_part_of(page, "world", request)))
    return _starter(choice), choice


def _starter(choice: Choice) -> str:
    size = DEFAULT_MEMORY
    with suppress(InputError):  # The page says what is wrong with the settings.
        size = min(max(size, least_memory(choice.world())), MAX_MEMORY)
    names = [f"agents/starters/{name}.lisp" for name in (choice.kind.name, "any")]
    return render_to_string(names, {"name": choice.kind.name, "size": str(size)})


def _part_of(page: str, part: str, request: HttpRequest) -> str:
    """Of an agent's page. That page decides who may have it."""
    match = resolve(route_of(page))
    if match.url_name not in ("individual", "analysed-agent", "example", "hand-in", "baseline"):
        raise Http404
    asking = copy.copy(request)
    asking.method, asking.GET = "GET", QueryDict(f"part={part}")
    return str(match.func(asking, **match.kwargs).getvalue().decode())


def _keep(request: HttpRequest, naming: NameForm, agent: Agent, text: str) -> HttpResponse:
    if not naming.is_valid():
        raise InputError(naming.problem)
    subject = {"name": KEPT, "agent": agent.kind, "text": agent.stored_as_written(text)}
    study = make_study(analysis_of(agent.world, [subject]))
    kept = launch(cast(User, request.user), naming.cleaned_data["name"], study)
    return redirect("analysed-agent", own_path(kept.pk), KEPT)


def _kept(request: HttpRequest) -> QuerySet[Experiment]:
    scores = Score.objects.filter(run__experiment=OuterRef("pk")).values("true_score")[:1]
    own = Experiment.objects.filter(owner=request.user.pk, study_name="analysis", runs__key=KEPT)
    return own.listed().annotate(true_score=Subquery(scores), world_name=KT("config__plays_in__name"))


def _uploaded(request: HttpRequest) -> str:
    if not (file := request.FILES.get("file")):
        return ""
    if (file.size or 0) > MAX_CHARACTERS:
        raise InputError(
            f"{file.name} is larger than the limit of {MAX_CHARACTERS // 10**6} MB for an agent."
        )
    try:
        return str(file.read().decode("utf-8-sig")) or " "
    except UnicodeDecodeError:
        raise InputError(f"{file.name} is not UTF-8 text; save it as UTF-8.") from None


def _excerpt(text: str, error: InputError) -> dict[str, str]:
    """The faulty line, in three pieces: before the fault, the word at it, and after."""
    if not (error.line and error.column):
        return {}
    line = LINE_END.split(text.removeprefix("\ufeff"), error.line)[error.line - 1]
    before, rest = line[: error.column - 1][-50:], line[error.column - 1 :][:80]
    word = re.match(r"[^\s()]+|.?", rest)
    assert word
    return {"before": before, "word": word[0] or " ", "after": rest[word.end() :]}
