"""The replay of one trade, which `?trade=FACT&cell=CELL` asks for on an agent's page."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.inside.mental_models import SHOWN_GAMES, WHOLE, example_trade, holders
from engine.inside.replay import Game, game
from engine.playing.agent import Agent
from engine.words import listing


def trade_replay(agent: Agent, query: Mapping[str, Any]) -> tuple[list[Game], dict[str, Any]]:
    """Each game without the trade and with it, or none; and the rest of templates/analysis/trade.html."""
    world, fact, holder = agent.world, query["trade"], query.get("cell") or WHOLE
    if fact not in world.fact_labels:
        known = listing(list(world.fact_labels)) or "none"
        raise InputError(f"A trade names a hidden fact, and this world has no such fact. It has {known}.")
    if holder not in holders(agent):
        known = listing(list(holders(agent)), "or", most=5)
        raise InputError(f"This agent has no such cell to trade. It can trade {known}.")
    about = {"label": world.fact_labels[fact], "cell": holder * (holder != WHOLE), "most_games": SHOWN_GAMES}
    if not (trade := example_trade(agent, fact, holder, seed=0)):
        return [], about
    games, lines = [], []
    for name, other, episode, value in zip("AB", "BA", trade.games, trade.facts, strict=True):
        titles = f"Episode {name}, left alone", f"Episode {name}, given {other}'s {about['cell'] or 'memory'}"
        alone, traded = (
            game(title, trace, agent.anatomy, world, episode)
            for title, trace in zip(titles, (trade.intact, trade.traded), strict=True)
        )
        differs = np.flatnonzero([a != b for a, b in zip(alone["actions"], traded["actions"], strict=False)])
        games += [alone, traded]
        lines.append((name, value, alone["points"], traded["points"], differs[:1].tolist()))
    return games, about | {"step": trade.step, "lines": lines}
