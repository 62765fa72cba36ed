"""The page of one agent, wherever it comes from. `?part=` names a piece of it that is fetched apart."""

import secrets
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render

from engine.agents.files import as_written, load_agent, suffix
from engine.agents.outside import as_agent
from engine.errors import InputError
from engine.examples import EXAMPLES, example_agent
from engine.inside.replay import Game, damage_labels, named_damage, played
from engine.inside.survey import Survey, survey
from engine.metamaze.world import Metamaze
from engine.playing.agent import Agent
from engine.playing.rollout import all_damage
from engine.playing.world import World
from labsite.agents.world_choice import as_query
from labsite.analysis.pages import own_results
from labsite.analysis.trades import trade_replay
from labsite.experiments.charts import POINT
from labsite.experiments.models import Run, Status
from labsite.experiments.scope import Scope
from labsite.experiments.views.downloads import table_response
from labsite.metamaze.drawing import draw_trial
from labsite.spreadsheets import download


class Shown(NamedTuple):
    title: str
    name: str  # For its files.
    text: str  # As `Agent.stored` has it.
    world: World
    analysis: Run | None = None
    # The titles of others that can play beside it, by key; and, from a key, its title and agent.
    others: Mapping[str, str] = {}
    find_other: Callable[[str], tuple[str, Agent] | None] = lambda key: None


@lru_cache(maxsize=64)
def surveyed(text: str, world: World) -> Survey:
    return survey(load_agent(text, world))


@lru_cache(maxsize=64)
def _simplified(text: str, world: World) -> Agent | None:
    return load_agent(text, world).simplified()


def respond(
    request: HttpRequest, shown: Shown, template: str, context: Mapping[str, Any]
) -> HttpResponseBase:
    agent, part = load_agent(shown.text, shown.world), request.GET.get("part")
    if part is None and request.GET.get("trade"):
        games, trade = trade_replay(agent, request.GET)
        replay = frame(shown.world, games, trade_step=trade.get("step")) if games else {}
        return render(request, "analysis/trade.html", {**context, **trade, **replay, "title": shown.title})
    if part is None:
        return render(
            request, template, {**context, **_page(request, shown, agent), **_analysis(request, shown)}
        )
    if part == "analysis":
        return render(request, "agents/analysis.html", {**context, **_analysis(request, shown)})
    if part == "game":
        return JsonResponse(played(shown.title, agent, shown.world.named_start(_start_name(request, shown))))
    if part == "world":
        return HttpResponse(as_query(shown.world), "text/plain")
    if part == "file":
        return download(f"{shown.name}.{suffix(shown.text)}", [as_written(shown.text, shown.world)])
    if part.startswith("simplified") and (short := _simplified(shown.text, shown.world)):
        if part == "simplified-file":
            return download(f"{shown.name}-simplified.{short.suffix}", [short.text])
        return render(request, "agents/simplified.html", {"agent": agent, "short": short})
    if run := shown.analysis:
        return table_response(Scope("", run.experiment, "guest", condition=run.condition, run=run), part)
    raise Http404


def histogram_bars(histogram: list[int], least: float = 0) -> list[tuple[int, float, float]]:
    """The points, their share of the boards, and the bar's height from 0 to 1."""
    return [
        (int(least) + above, count / sum(histogram), count / max(histogram))
        for above, count in enumerate(histogram)
    ]


def _page(request: HttpRequest, shown: Shown, agent: Agent) -> dict[str, Any]:
    world, name = shown.world, _start_name(request, shown)
    start, harms = world.named_start(name), damage_labels(agent.anatomy, all_damage(agent))
    games = [played(shown.title, agent, start)]
    if damage := named_damage(named := request.GET.get("damage", ""), agent):
        games.append(played(f"Damaged, {harms[named]}", agent, start, damage))
    if beside := request.GET.get("beside"):
        title, other = _other(shown, beside)
        games.append(played(title, as_agent(other, world), start))
    found, name = surveyed(shown.text, world), start.name_of(0) or name
    examples = {key: each.title for key, each in EXAMPLES.items() if world.is_default}
    return {
        "shown": shown,
        "agent": agent,
        "text": as_written(shown.text, world) if agent.tree else "",
        "score": found.score,
        "bars": histogram_bars(found.score.histogram, world.score_range[0]),
        "has_extremes": found.best is not None,
        "episode": "board" if world.backdrop.get("drawing") == "board" else "episode",
        "board": name,
        "view": urlencode({**request.GET.dict(), "board": name}),
        "harms": harms,
        "others": {**shown.others, **examples},
        **frame(world, games, tree=agent.tree, board=name),
    }


def frame(world: World, games: list[Game], **more: Any) -> dict[str, Any]:
    """What agents/frame.html needs."""
    for beside in games[1:]:
        beside.pop("ran", None)  # The bulk of a game, and only the first has its tree shown.
    context: dict[str, Any] = {"replay": {"games": games, **more}}
    if isinstance(world, Metamaze) and "rooms" in games[0]:
        doors = {each["start_doors"][0] for each in games}
        door = doors.pop() if world.regime == "context" and len(doors) == 1 else None
        context["drawing"] = draw_trial(world.maze, None, door)
    return context


def _start_name(request: HttpRequest, shown: Shown) -> str:
    name = request.GET.get("board", "")
    if name in ("best", "worst"):
        found = surveyed(shown.text, shown.world)
        name = (found.best if name == "best" else found.worst) or ""
    if name in ("", "random"):
        return shown.world.start_name(secrets.randbits(48) if name else 0)
    return name


def is_from_another_run(companion: str, run: Run) -> bool:
    """Whether a link to `run` alone would refuse this `?beside=`."""
    return companion not in ("", *EXAMPLES) and not companion.startswith(f"{run.key}.")


def _other(shown: Shown, key: str) -> tuple[str, Agent]:
    if found := shown.find_other(key):
        return found
    if key not in EXAMPLES:
        raise InputError("There is no such agent here to put beside this one.")
    return EXAMPLES[key].title, example_agent(key)


def _analysis(request: HttpRequest, shown: Shown) -> dict[str, Any]:
    run = shown.analysis
    results = own_results(run, f"?damage={POINT}#replay", True) if run and run.status == Status.DONE else {}
    return {"analysis": run, **results}
