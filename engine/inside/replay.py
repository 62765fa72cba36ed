"""Episodes as JSON for the replay frame in static/agents, and damage as it stands in addresses."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from engine.errors import InputError
from engine.playing.agent import HARMS, Agent, Anatomy, Damage
from engine.playing.rollout import Trace, all_damage, rollout
from engine.playing.world import Starts, World

Game = dict[str, Any]


def game(title: str, trace: Trace, anatomy: Anatomy, world: World, episode: int = 0) -> Game:
    """One episode. It needs no agent, so the trace may have been recorded anywhere."""
    length = trace.lengths[episode]
    steps = {
        "sensors": trace.seen,
        "memory": trace.memory,
        "actions": trace.actions,
        "rewards": trace.rewards,
    }
    scenes = trace.scenes if world.backdrop else {}
    return {
        **{name: _listed(values[episode, : length + 1]) for name, values in scenes.items()},
        **world.backdrop,
        **{name: _listed(values[episode, :length]) for name, values in steps.items()},
        "title": title,
        "points": trace.scores[episode].item(),
        "names": {"cells": anatomy.cells, "sensors": anatomy.sensors, "actions": list(world.actions)},
        "has_states": anatomy.has_states,
    }


def _listed(values: NDArray[Any]) -> Any:
    if values.dtype.kind == "f":
        return (values.astype(float).round(6) + 0).tolist()
    return (values.astype(int) if values.dtype.kind == "b" else values).tolist()


def played(title: str, agent: Agent, start: Starts, damage: Damage | None = None) -> Game:
    trace = rollout(agent, start, damage)
    return {**game(title, trace, agent.anatomy, start.world), **agent.notes(trace, damage)}


def damage_name(damage: Damage) -> str:
    return "-".join(map(str, damage))


def damage_labels(anatomy: Anatomy, kinds: Iterable[Damage]) -> dict[str, str]:
    return {
        damage_name(
            each
        ): f"{anatomy.name_of(each.part, each.number)}: {HARMS[each.harm].removeprefix('is ')}"
        for each in kinds
    }


def named_damage(name: str, agent: Agent) -> Damage | None:
    known = {damage_name(damage): damage for damage in all_damage(agent)}
    if name and name not in known:
        raise InputError(
            "Damage is named like cell-3-noise or sensor-0-zero, and this agent has no such part."
        )
    return known.get(name)
