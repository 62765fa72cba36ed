"""The workbench, for a user's own agents; and the game that a user plays by hand."""

import copy
import re
import secrets
from typing import Any, NamedTuple, cast
from urllib.parse import urlencode

import numpy as np
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import resolve, reverse
from django.views.decorators.http import require_safe
from numpy.typing import NDArray

from engine.agents.files import read_agent
from engine.agents.outside import as_agent
from engine.errors import InputError
from engine.examples import EXAMPLES, example_agent
from engine.gp.settings import TreeSettings
from engine.gp.text import LINE_END, MAX_CHARACTERS
from engine.inside.replay import played
from engine.playing.agent import Agent
from engine.studies.analysis.config import analysis_of
from engine.studies.configs import make_study
from engine.tartarus.world import Tartarus
from labsite.agents.page import histogram_bars, surveyed
from labsite.analysis.models import Score
from labsite.experiments.forms import NameForm
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment, own_path

WORLD = Tartarus()
KEPT = "agent"  # The name of the one subject in the analysis that Keep makes.
KEPT_A_PAGE = 20
FIRST_TEXT = """\
; 0 to 6 is forward, 7 to 13 left, and 14 to 19 right.
; Cell 0 flips at each box, so it pushes and turns by turns.
(main
  (IF-T-E (EQ UpperMiddle 2)
    14
    (IF-T-E (EQ UpperMiddle 1)
      (IF-T-E (Write (NOT (Read 0)) 0) 7 0)
      0)))
"""


def workbench(request: HttpRequest) -> HttpResponse:
    """A refused agent comes back with what was typed. `?copy=` gives the page of an agent to begin with."""
    text, action = request.POST.get("text"), request.POST.get("action")
    naming = NameForm({"name": request.POST.get("name") or request.GET.get("name") or "My agent"})
    if (example := request.POST.get("example")) in EXAMPLES:
        text = example_agent(example).text
    if text is None:
        text = _copied(request, request.GET["copy"]) if "copy" in request.GET else FIRST_TEXT
    context: dict[str, Any] = {"name": naming.data["name"], "largest": MAX_CHARACTERS}
    try:
        text = _uploaded(request) or text
        agent = read_agent(text, WORLD)
        score = surveyed(agent.stored, WORLD).score
        if action == "evolve":
            return redirect(_founding_form(agent))
        if action == "keep":
            if not naming.is_valid():
                raise InputError(naming.problem)
            subject = {"name": KEPT, "agent": agent.kind, "text": agent.stored_as_written(text)}
            study = make_study(analysis_of(WORLD, [subject]))
            kept = launch(cast(User, request.user), naming.cleaned_data["name"], study)
            return redirect("analysed-agent", own_path(kept.pk), KEPT)
        context |= {"score": score, "bars": histogram_bars(score.histogram), "agent": agent}
    except InputError as error:
        context |= {"error": error, **_excerpt(text, error)}
    if request.headers.get("HX-Request"):
        return render(request, "agents/verdict.html", context)
    context |= {
        "text": text,
        "kept": Paginator(_kept(request), KEPT_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "agents/workbench.html", context, status=422 if "error" in context else 200)


def _copied(request: HttpRequest, page: str) -> str:
    """The file that an agent's page offers. That page decides who may have it."""
    match = resolve(page)
    if match.url_name not in ("individual", "analysed-agent", "example"):
        raise Http404
    asking = copy.copy(request)
    asking.method, asking.GET = "GET", QueryDict("part=file")
    return str(match.func(asking, **match.kwargs).getvalue().decode())


def _kept(request: HttpRequest) -> QuerySet[Experiment]:
    scores = Score.objects.filter(run__experiment=OuterRef("pk")).values("true_score")[:1]
    own = Experiment.objects.filter(owner=request.user.pk, study_name="analysis", runs__key=KEPT)
    return own.listed().annotate(true_score=Subquery(scores))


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


def _founding_form(agent: Agent) -> str:
    usual, program = TreeSettings(), agent.as_founder()
    query = {
        "preset": "teller-quick",
        "name": "Evolved from my agent",
        "agents": agent.kind,
        "memory_size": program.memory_size,
        "max_depth": max(usual.max_depth, program.depth),
        "max_nodes": max(usual.max_nodes, len(program.main), len(program.adf)),
        "founder": agent.stored,
    }
    return f"{reverse('new')}?{urlencode(query)}"


@login_not_required
@require_safe
def play(request: HttpRequest) -> HttpResponse:
    """With `moves`, the game so far as JSON."""
    start = WORLD.named_start(request.GET.get("board") or WORLD.start_name(secrets.randbits(48)))
    if (moves := request.GET.get("moves")) is None:
        return render(request, "agents/play.html", {"board": start.name_of(0), "steps": WORLD.step_count})
    if len(moves) > WORLD.step_count or set(moves) - set("flr"):
        raise InputError(f"Moves are up to {WORLD.step_count} of the letters f, l and r.")
    # Turning on the spot fills up the game, and changes no score.
    actions = np.array(["flr".index(move) for move in moves.ljust(WORLD.step_count, "l")])
    return JsonResponse(played("You", as_agent(_Moves(actions), WORLD), start))


class _Moves(NamedTuple):
    """Plays these actions in turn. Its memory is the step."""

    actions: NDArray[np.int64]

    def begin(self, count: int) -> NDArray[np.int64]:
        return np.zeros((count, 1), np.int64)

    def act(self, seen: NDArray[np.int64], memory: NDArray[np.int64]) -> tuple[NDArray[np.int64], ...]:
        return self.actions[memory[:, 0]], memory + 1
