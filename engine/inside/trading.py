"""Matched games, and what happens when two of them trade memories.

Games are matched at a step if they share its number, the view, the last view and the last action. So an
agent whose memory follows from those has nothing to trade. Each game is in one pair at most, which keeps the
pairs independent. In a shuffled world the last action is not matched: it changes nothing there, and often
tells the very fact that the agent holds.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.playing.agent import Agent, Memory
from engine.playing.draws import Draws
from engine.playing.rollout import Harm, play_steps
from engine.playing.world import Bytes, Starts

Digests = NDArray[np.uint64]
Pairs = NDArray[np.void]  # (pairs, 2), with the fields that `pair_games` names.
Floats = NDArray[np.float64]

TRADING_STEPS = 12
FIRST_STEP = 2  # Before it, matched games have the same past.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Endings(NamedTuple):
    scores: Floats
    actions: Digests  # Of all that each game took.
    lengths: NDArray[np.int64]


def play_out(agent: Agent, starts: Starts, harm: Harm | None = None) -> Endings:
    endings = Endings(*(np.zeros(starts.count, kind) for kind in ("f8", "u8", "i8")))
    for step in play_steps(agent.actor(None, is_logged=False), starts, starts.begin(), harm):
        endings.scores[:] += step.rewards
        endings.actions[:] = np.where(
            step.is_playing, _mixed(endings.actions, step.actions + np.uint64(1)), endings.actions
        )
        endings.lengths[:] += step.is_playing
    return endings


def pair_games(agent: Agent, starts: Starts, seed: int) -> Pairs:
    """For each game of a pair: what it shares with the other, its past, facts and memory, and how it ends."""
    random, intact = np.random.default_rng(seed), play_out(agent, starts)
    steps, episodes = _trading_steps(intact.lengths, random), starts.begin()
    names, actor = list(starts.world.fact_labels), agent.actor(None, is_logged=True)
    fields = [
        ("game", "i4"),
        ("step", "i2"),
        ("match", "u8"),
        ("past", "u8"),
        ("score", "f8"),
        ("acts", "u8"),
    ]
    kind = np.dtype([*fields, ("facts", "i4", (len(names),)), ("memory", "f4", (len(agent.cells),))])
    past, last = np.zeros(starts.count, np.uint64), np.zeros(starts.count, np.uint64)
    is_free, view = np.ones(starts.count, bool), last
    found: list[Pairs] = [np.zeros((0, 2), kind)]

    def watch(seen: Bytes, memory: Memory, draws: Draws) -> tuple[Bytes, Memory]:
        nonlocal view
        view = np.zeros(starts.count, np.uint64)
        for sense in seen.T:
            view *= _MIXER
            view += sense
        if draws.step in steps:
            free = random.permutation(np.flatnonzero(is_free & (intact.lengths > draws.step)))
            match = _mixed(_mixed(last, view), draws.step)
            share = len(free) // (2 * (len(steps) - steps.index(draws.step)))
            games = random.permutation(_alike(free, match[free]))[: max(share, 1)]
            is_free[games], pairs, facts = False, np.zeros(games.shape, kind), episodes.facts()
            pairs["game"], pairs["step"], pairs["memory"] = games, draws.step, memory[games]
            pairs["match"], pairs["past"] = match[games], past[games]
            pairs["score"], pairs["acts"] = intact.scores[games], intact.actions[games]
            for place, name in enumerate(names):
                pairs["facts"][..., place] = np.asarray(facts[name])[games]
            found.append(pairs)
        return seen, memory

    for number, step in enumerate(play_steps(actor, starts, episodes, watch)):
        if number >= max(steps, default=0):
            break
        last = _mixed(_mixed(view, 0), 0 if starts.world.is_shuffled else step.actions)
        past = _mixed(past, last)
    return np.concatenate(found)


def _trading_steps(lengths: NDArray[np.int64], random: np.random.Generator) -> list[int]:
    """Spread over the steps that are played, unevenly, so as not to keep time with a cycle in the world."""
    played = np.bincount(lengths)[::-1].cumsum()[::-1][FIRST_STEP + 1 :].cumsum()
    if not len(played):
        return []
    places = (np.arange(TRADING_STEPS) + random.random(TRADING_STEPS)) / TRADING_STEPS
    return sorted({FIRST_STEP + int(step) for step in played.searchsorted(places * played[-1])})


def _alike(games: NDArray[Any], matches: Digests) -> NDArray[Any]:
    """(pairs, 2): neighbours among the games of each match."""
    order = np.argsort(matches, kind="stable")
    games, matches = games[order], matches[order]
    places = np.arange(len(games)) - matches.searchsorted(matches)
    second = np.flatnonzero(places % 2)
    return np.stack([games[second - 1], games[second]], axis=1)


def _mixed(digests: Digests, values: Any) -> Digests:
    mixed = (digests + values) * _MIXER + _MIXER
    return np.asarray(mixed ^ (mixed >> np.uint64(29)), np.uint64)


def trade(pairs: Pairs, cells: Sequence[int]) -> Harm:
    """Each pair swaps these cells as its step begins."""
    games = {int(step): pairs["game"][pairs["step"][:, 0] == step] for step in np.unique(pairs["step"])}

    def swap(seen: Bytes, memory: Memory, draws: Draws) -> tuple[Bytes, Memory]:
        if (trading := games.get(draws.step)) is not None:
            memory = memory.copy(order="K")
            memory[np.ix_(trading.ravel(), cells)] = memory[np.ix_(trading[:, ::-1].ravel(), cells)]
        return seen, memory

    return swap


def effects_of_trade(agent: Agent, starts: Starts, pairs: Pairs, cells: Sequence[int]) -> Floats:
    """(2, pairs): the share of a pair's games whose actions change, and the mean points that they lose."""
    traded = play_out(agent, starts, trade(pairs, cells))
    changed = traded.actions[pairs["game"]] != pairs["acts"]
    lost = np.round(pairs["score"] - traded.scores[pairs["game"]], 9)
    return np.array([changed.mean(axis=1), lost.mean(axis=1)])
