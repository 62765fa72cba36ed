"""Games and programs as JSON for static/agents, and boards and damage as they stand in URLs."""

import re
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.gp.language import ARITY, Program
from engine.gp.text import symbol_names
from engine.tartarus.agents import INTERFACE
from engine.tartarus.files import Agent
from engine.tartarus.inside.damage import all_damage
from engine.tartarus.inside.traces import trace
from engine.tartarus.playing import Damage
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import Starts, place

MOST_NODE_STEPS = 1_000_000  # Beyond it, the nodes that ran are not marked.


def board_name(start: Starts) -> str:
    """The agent's square, its heading, and the boxes' squares."""
    return "-".join(map(str, start[0].tolist()))


def named_board(name: str, world: WorldSettings) -> Starts:
    if not re.fullmatch(r"[0-9]{1,3}(-[0-9]{1,3}){1,200}", name):
        raise InputError(
            "A board is the agent's square, its heading and the boxes' squares, as in 14-0-8-21."
        )
    square, heading, *boxes = map(int, name.split("-"))
    return place(world, square, heading, boxes)


def damage_name(damage: Damage) -> str:
    return "-".join(map(str, damage))


def named_damage(name: str, agent: Agent) -> Damage | None:
    known = {damage_name(damage): damage for damage in all_damage(agent)}
    if name and name not in known:
        raise InputError(
            "Damage is named like cell-3-noise or sensor-0-zero, and this agent has no such part."
        )
    return known.get(name)


def game(
    title: str, agent: Agent, world: WorldSettings, start: Starts, damage: Damage | None = None
) -> dict[str, Any]:
    traced = trace(agent, world, start, damage, activity=agent.size * world.step_count <= MOST_NODE_STEPS)
    fields = {name: getattr(traced, name)[0].tolist() for name in traced._fields if name != "activity"}
    if traced.activity:
        for name, flags in traced.activity._asdict().items():
            fields[name] = [np.flatnonzero(step).tolist() for step in flags[0]]
    limit = agent.memory_size if isinstance(agent, Program) else agent.size
    return fields | {
        "title": title,
        "size": world.board_size,
        "limit": limit,
        "isProgram": isinstance(agent, Program),
    }


def tree(program: Program) -> dict[str, Any]:
    """Nodes in prefix order, through main and on through the ADF."""
    names, nodes = symbol_names(INTERFACE), program.main + program.adf
    return {"labels": [names[symbol] for symbol in nodes], "arities": ARITY[list(nodes)].tolist()}
