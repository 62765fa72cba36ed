"""The page of an agent that was recorded elsewhere. It offers the recorded episodes, and no others."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from engine.errors import InputError
from engine.inside.recording import CHOICES, Playback, Recording, read_recording
from engine.inside.replay import damage_labels, damage_name, played
from engine.playing.agent import Agent, Damage
from engine.playing.world import World
from labsite.agents.page import frame, histogram_bars
from labsite.agents.world_choice import as_query
from labsite.analysis.pages import own_results
from labsite.experiments.models import Status
from labsite.experiments.scope import Scope
from labsite.experiments.views.downloads import table_response
from labsite.spreadsheets import download


def recorded_page(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    run, config = scope.run, scope.study.config
    assert run
    text, world = config.subject(run.key).text, config.world
    if (part := request.GET.get("part")) == "world":
        return HttpResponse(as_query(world), "text/plain")
    if part:
        return download(f"{run.key}.json", [text]) if part == "file" else table_response(scope, part)
    recording = read_recording(text)
    choices, harms = (
        [*map(str, recording.starts)] or [""],
        {damage_name(each): each for each in recording.damage},
    )
    choice, harm = request.GET.get("board") or choices[0], request.GET.get("damage", "")
    if choice not in choices or harm not in ("", *harms) or request.GET.get("trade"):
        raise InputError("That episode was not recorded, and this agent's code is not here to play it.")
    agent = Playback(recording, world)
    context = {
        "scope": scope,
        "agent": agent,
        "score": recording.score,
        "bars": histogram_bars(recording.score.histogram, world.score_range[0]),
        "board": choice,
        "choices": {each: CHOICES[each] for each in recording.starts},
        "harms": damage_labels(agent.anatomy, recording.damage),
        **recorded_frame(recording, world, choices.index(choice), harms.get(harm)),
        **(own_results(run, "", can_trade=False) if run.status == Status.DONE else {}),
    }
    return render(request, "agents/recorded.html", context)


def recorded_frame(recording: Recording, world: World, place: int, damage: Damage | None) -> dict[str, Any]:
    """One of its starts, and beside it the same one under damage."""
    if not recording.starts:
        return {}
    agent, start = recording.playback(world, place, None)
    games = [played(CHOICES[list(recording.starts)[place]], agent, start)]
    if damage:
        games.append(played(damaged_title(agent, damage), *recording.playback(world, place, damage), damage))
    return frame(world, games)


def damaged_title(agent: Agent, damage: Damage) -> str:
    return f"Damaged, {damage_labels(agent.anatomy, [damage])[damage_name(damage)]}"
