"""Games as JSON for static/agents, and damage as it stands in addresses."""

from typing import Any

from engine.errors import InputError
from engine.playing.agent import Agent, Damage
from engine.playing.rollout import all_damage, rollout
from engine.playing.world import Starts


def damage_name(damage: Damage) -> str:
    return "-".join(map(str, damage))


def named_damage(name: str, agent: Agent) -> Damage | None:
    known = {damage_name(damage): damage for damage in all_damage(agent)}
    if name and name not in known:
        raise InputError(
            "Damage is named like cell-3-noise or sensor-0-zero, and this agent has no such part."
        )
    return known.get(name)


def game(title: str, agent: Agent, start: Starts, damage: Damage | None = None) -> dict[str, Any]:
    trace = rollout(agent, start, damage)
    steps = {"sensors": trace.seen, "memory": trace.memory, "actions": trace.actions, **trace.scenes}
    return {
        **{name: values[0].tolist() for name, values in steps.items()},
        **agent.notes(trace, damage),
        "title": title,
        "points": trace.scores[0].item(),
        "size": start.world.model_dump().get("board_size"),
        "states": agent.size if agent.has_states else 0,
    }
