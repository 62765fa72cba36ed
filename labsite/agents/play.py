"""Games that people play by hand. The lab plays their moves, so that the rules are the agents' own."""

import re
import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe
from numpy.typing import NDArray

from engine.agents.outside import as_agent
from engine.errors import ConfigError, InputError
from engine.inside.replay import Game, played
from engine.playing.tapes import NO_ANSWER
from engine.playing.world import Episodes, Starts, World
from engine.tartarus.world import Tartarus
from engine.words import listing
from engine.worlds.counting import Counting
from engine.worlds.dilemma import Dilemma
from engine.worlds.nback import NBack
from engine.worlds.simon import Simon
from engine.worlds.tmaze import TMaze
from labsite.agents.world_choice import Choice, as_query

PLAYABLE: Sequence[type[World]] = Tartarus, TMaze, Simon, NBack, Counting, Dilemma


@login_not_required
@require_safe
def play(request: HttpRequest) -> HttpResponse:
    choice = Choice.read(request.GET)
    if choice.kind not in PLAYABLE:
        raise InputError(f"People can play {listing([each.name for each in PLAYABLE], 'or')}.")
    context = choice.context(PLAYABLE)
    if choice.kind is Tartarus:
        return _play_board(request, context)
    try:
        world = choice.world()
    except ConfigError as error:
        context = choice.context(PLAYABLE, error.problems) | {"error": error}
        return render(request, "agents/play_turns.html", context, status=422)
    episode = request.GET.get("episode") or world.start_name(secrets.randbits(48))
    turn = _turn(world.named_start(episode), request.GET)
    if request.GET.get("part") == "turn":
        return JsonResponse(turn)
    rules = {**world.backdrop, "actions": list(world.actions), "steps": world.step_count}
    query = as_query(world)
    context |= {"world": world, "query": query, "game": {"rules": rules, "episode": episode, "turn": turn}}
    return render(request, "agents/play_turns.html", context)


def _turn(start: Starts, query: QueryDict) -> dict[str, Any]:
    """After `step` steps, with `moves` for those that asked. Until the end it has only what agents sense."""
    world, episodes, actions = start.world, start.begin(), []
    step, typed = query.get("step") or "0", query.get("moves", "")
    if not (re.fullmatch("[0-9]{1,6}", step) and int(step) <= world.step_count):
        raise InputError(f"The step is a whole number from 0 to {world.step_count:,}.")
    legal = {str(action): action for action in range(len(world.actions))}
    moves = [legal.get(move, -1) for move in typed.split("-") if typed]
    unplayed = iter(moves)
    for _ in range(int(step)):
        actions.append(next(unplayed, -1) if _is_asking(episodes) else 0)
        if actions[-1] < 0:
            break
        episodes.step(np.array(actions[-1:], np.uint8))
    if -1 in actions or list(unplayed):
        raise InputError(f"Moves are numbers below {len(legal)}, as in 0-1-0: one for each step that asked.")
    turn = {"step": len(actions), "moves": moves}
    if len(actions) == world.step_count:
        return turn | {"game": _yours(actions, start)}
    return turn | {"seen": episodes.seen()[0].tolist(), "is_asking": _is_asking(episodes)}


def _is_asking(episodes: Episodes) -> bool:
    return NO_ANSWER not in episodes.scene().get("answers", ())


def _play_board(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    """With `moves`, the game so far as JSON."""
    world = Tartarus()
    start = world.named_start(request.GET.get("board") or world.start_name(secrets.randbits(48)))
    if (moves := request.GET.get("moves")) is None:
        context |= {"board": start.name_of(0), "steps": world.step_count}
        return render(request, "agents/play.html", context)
    if len(moves) > world.step_count or set(moves) - set("flr"):
        raise InputError(f"Moves are up to {world.step_count} of the letters f, l and r.")
    # Turning on the spot fills up the game, and changes no score.
    return JsonResponse(_yours(["flr".index(move) for move in moves.ljust(world.step_count, "l")], start))


def _yours(actions: list[int], start: Starts) -> Game:
    return played("You", as_agent(_Moves(np.array(actions)), start.world), start)


class _Moves(NamedTuple):
    """Plays these actions in turn. Its memory is the step."""

    actions: NDArray[np.int64]

    def begin(self, count: int) -> NDArray[np.int64]:
        return np.zeros((count, 1), np.int64)

    def act(self, seen: NDArray[np.int64], memory: NDArray[np.int64]) -> tuple[NDArray[np.int64], ...]:
        return self.actions[memory[:, 0]], memory + 1
