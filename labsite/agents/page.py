"""The page of one agent, wherever it comes from. `?part=` names a piece of it that is fetched apart."""

import secrets
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import render

from engine.errors import InputError
from engine.examples import EXAMPLES, example_agent
from engine.gp.language import RANDOM, Program
from engine.gp.simplifying import simplify
from engine.tartarus.files import Agent, load_agent, suffix, write_agent
from engine.tartarus.inside.damage import all_damage, part_name
from engine.tartarus.inside.survey import Survey, survey
from engine.tartarus.playing import make_translator
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import Starts, sample_starts
from engine.tartarus.written import as_written
from labsite.agents import replay
from labsite.analysis.figures import HARMS
from labsite.analysis.pages import own_results
from labsite.experiments.models import Run, Status
from labsite.experiments.scope import Scope
from labsite.experiments.views.downloads import table_response
from labsite.spreadsheets import download


class Shown(NamedTuple):
    title: str
    name: str  # For its files.
    text: str  # As `store_agent` writes it.
    world: WorldSettings
    analysis: Run | None = None
    # The titles of others that can play beside it, by key; and, from a key, its title and agent.
    others: Mapping[str, str] = {}
    find_other: Callable[[str], tuple[str, Agent] | None] = lambda key: None


@lru_cache(maxsize=64)
def surveyed(text: str, world: WorldSettings) -> Survey:
    return survey(load_agent(text), world)


@lru_cache(maxsize=64)
def _simplified(program: Program) -> Program:
    return simplify(program, make_translator(program.memory_size))


def respond(
    request: HttpRequest, shown: Shown, template: str, context: Mapping[str, Any]
) -> HttpResponseBase:
    agent, part = load_agent(shown.text), request.GET.get("part")
    if part is None:
        return render(
            request, template, {**context, **_page(request, shown, agent), **_analysis(request, shown)}
        )
    if part == "analysis":
        return render(request, "agents/analysis.html", {**context, **_analysis(request, shown)})
    if part == "game":
        return JsonResponse(replay.game(shown.title, agent, shown.world, _board(request, shown)))
    if part == "file":
        return download(f"{shown.name}.{suffix(shown.text)}", [as_written(shown.text)])
    if part == "simplified" and isinstance(agent, Program):
        short = _simplified(agent)
        about = {
            "text": write_agent(short),
            "size": short.size,
            "before": agent.size,
            "draws": agent.uses(RANDOM),
        }
        return render(request, "agents/simplified.html", about)
    if part == "simplified-file" and isinstance(agent, Program):
        return download(f"{shown.name}-simplified.lisp", [write_agent(_simplified(agent))])
    if run := shown.analysis:
        return table_response(Scope("", run.experiment, "guest", condition=run.condition, run=run), part)
    raise Http404


def histogram_bars(histogram: list[int]) -> list[tuple[int, float, float]]:
    """The points, their share of the boards, and the bar's height from 0 to 1."""
    return [
        (points, count / sum(histogram), count / max(histogram)) for points, count in enumerate(histogram)
    ]


def _page(request: HttpRequest, shown: Shown, agent: Agent) -> dict[str, Any]:
    world, start, is_program = shown.world, _board(request, shown), isinstance(agent, Program)
    harms = {}
    for each in all_damage(agent):
        part = part_name(each.part, each.number, is_program)
        harms[replay.damage_name(each)] = f"{part}: {HARMS[each.kind].label.lower()}"
    games = [replay.game(shown.title, agent, world, start)]
    if damage := replay.named_damage(named := request.GET.get("damage", ""), agent):
        games.append(replay.game(f"Damaged, {harms[named]}", agent, world, start, damage))
    if beside := request.GET.get("beside"):
        games.append(replay.game(*_other(shown, beside), world, start))
    score = surveyed(shown.text, world).score
    return {
        "shown": shown,
        "size": agent.size,
        "is_program": is_program,
        "text": as_written(shown.text) if is_program else "",
        "score": score,
        "bars": histogram_bars(score.histogram),
        "board": replay.board_name(start),
        "view": urlencode({**request.GET.dict(), "board": replay.board_name(start)}),
        "harms": harms,
        "others": {**shown.others, **{name: example.title for name, example in EXAMPLES.items()}},
        "replay": {"games": games, "tree": replay.tree(agent) if isinstance(agent, Program) else None},
    }


def _board(request: HttpRequest, shown: Shown) -> Starts:
    name = request.GET.get("board", "")
    if name in ("best", "worst"):
        found = surveyed(shown.text, shown.world)
        return found.best if name == "best" else found.worst
    if name in ("", "random"):
        return sample_starts(shown.world, 1, secrets.randbits(48) if name else 0)
    return replay.named_board(name, shown.world)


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
    results = own_results(run, "?damage={}#replay") if run and run.status == Status.DONE else {}
    return {"analysis": run, **results}
