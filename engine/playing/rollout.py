"""The one loop in which any agent plays any world step by step, intact or damaged."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.playing.agent import Actor, Agent, Cell, Damage, Memory
from engine.playing.checking import fault_in
from engine.playing.draws import Draws
from engine.playing.world import Bytes, Episodes, Flags, Rewards, Starts

DAMAGE_USE = 2**30  # The number of the draw that damage takes. No use of Random has it.
Arrays = Mapping[str, NDArray[Any]]
Harm = Callable[[Bytes, Memory, Draws], tuple[Bytes, Memory]]


class Trace(NamedTuple):
    """Episodes, step by step. Past an episode's length its rewards are 0, and the rest means nothing."""

    seen: Bytes  # (episodes, steps, senses): as the agent got them, damage included.
    memory: Memory  # (episodes, steps, cells): after the step.
    actions: Bytes  # (episodes, steps)
    rewards: Rewards  # (episodes, steps)
    lengths: NDArray[np.int64]  # (episodes,)
    keys: Bytes  # (episodes, 4): of their draws.
    facts: Arrays  # Each (episodes, steps): as the step begins.
    scenes: Arrays  # Each (episodes, steps + 1, ...): before each step, and at the end.

    @property
    def scores(self) -> Rewards:
        return _rounded(self.rewards.sum(axis=1))


class Step(NamedTuple):
    seen: Bytes
    memory: Memory
    actions: Bytes
    rewards: Rewards
    is_playing: Flags


def rollout(
    agent: Agent,
    starts: Starts,
    damage: Damage | None = None,
    with_facts: bool = False,
    harm: Harm | None = None,
) -> Trace:
    """It keeps the facts for an analysis, or else the scenes for a replay. `harm` replaces damage."""
    episodes = starts.begin()
    look = episodes.facts if with_facts else episodes.scene
    looks, steps = [_copied(look())], []
    for step in play_steps(
        agent.actor(damage, is_logged=True), starts, episodes, harm or _harm(agent, damage)
    ):
        steps.append(
            [np.array(each) for each in step]
        )  # Copied, since a world or agent may reuse its arrays.
        looks.append(_copied(look()))
    seen, memory, actions, rewards, is_playing = (np.stack(each, axis=1) for each in zip(*steps, strict=True))
    kept = looks[:-1] if with_facts else looks
    stacked = {name: np.stack([each[name] for each in kept], axis=1) for name in kept[0]}
    facts, scenes = (stacked, {}) if with_facts else ({}, stacked)
    return Trace(seen, memory, actions, rewards, is_playing.sum(axis=1), starts.keys.T, facts, scenes)


def stepped_scores(actor: Actor, starts: Starts, harm: Harm | None = None) -> Rewards:
    """The scores of a rollout, with nothing logged."""
    rewards = (step.rewards for step in play_steps(actor, starts, starts.begin(), harm))
    return _rounded(sum(rewards, np.zeros(starts.count, np.int32)))


def damaged_scores(agent: Agent, starts: Starts, damage: Damage | None) -> Rewards:
    return stepped_scores(agent.actor(damage, is_logged=False), starts, _harm(agent, damage))


def play_steps(actor: Actor, starts: Starts, episodes: Episodes, harm: Harm | None) -> Iterator[Step]:
    memory, is_playing, world = actor.begin(starts.count), np.ones(starts.count, bool), starts.world
    limits = np.array([sense.limit for sense in world.senses])
    for number in range(world.step_count):
        seen, draws = _checked(episodes.seen(), starts, limits, number), Draws(starts.keys, number)
        if harm:
            seen, memory = harm(seen, memory, draws)
        actions, memory = actor.act(seen, memory, draws)
        rewards, has_ended = episodes.step(actions)
        if np.shape(rewards) != is_playing.shape or not np.isfinite(rewards).all():
            raise fault_in(world, number, f"its rewards are not {starts.count:,} finite numbers")
        yield Step(seen, memory, actions, rewards * is_playing, is_playing)
        if not (is_playing := is_playing & ~np.asarray(has_ended, bool)).any():
            return


def _checked(seen: NDArray[Any], starts: Starts, limits: NDArray[Any], step: int) -> Bytes:
    """Kernels trust what an agent is shown, and anyone may write a world."""
    if np.shape(seen) != (starts.count, len(limits)):
        raise fault_in(starts.world, step, f"it shows {np.shape(seen)}, not {(starts.count, len(limits))}")
    if (outside := (seen.max(axis=0) >= limits) | (seen.min() < 0)).any():
        sense = starts.world.senses[outside.argmax()]
        raise fault_in(starts.world, step, f"a sense is negative, or {sense.name} is over {sense.limit - 1}")
    return seen.astype(np.uint8)  # A copy, since the step may change what the world lent.


def all_damage(agent: Agent) -> list[Damage]:
    return [
        Damage(part, number, harm)
        for part, own in _parts(agent).items()
        for number in range(len(own))
        for harm in ("noise", "zero")
    ]


def _parts(agent: Agent) -> dict[Any, Sequence[Cell]]:
    return {"cell": agent.cells, "sensor": [Cell(name, 0, limit - 1) for name, limit in agent.world.senses]}


def check_damage(agent: Agent, damage: Damage) -> Cell:
    parts = _parts(agent)[damage.part]
    if not 0 <= damage.number < len(parts):
        raise InputError(f"The {damage.part}s are numbered from 0 to {len(parts) - 1}.")
    return parts[damage.number]


def _harm(agent: Agent, damage: Damage | None) -> Harm | None:
    if damage is None:
        return None
    part = check_damage(agent, damage)

    def harm(seen: Bytes, memory: Memory, draws: Draws) -> tuple[Bytes, Memory]:
        changed = (memory if damage.part == "cell" else seen).copy(order="K")
        changed[:, damage.number] = _noise(part, draws) if damage.harm == "noise" else 0
        return (seen, changed) if damage.part == "cell" else (changed, memory)

    return harm


def _noise(part: Cell, draws: Draws) -> NDArray[Any]:
    if part.is_whole and part.least == 0 and part.most < 256:
        return draws.below(int(part.most) + 1, DAMAGE_USE)
    values = part.least + (part.most - part.least + part.is_whole) * draws.uniform(DAMAGE_USE)
    return np.floor(values) if part.is_whole else values


def _copied(arrays: Arrays) -> Arrays:
    return {name: np.array(values) for name, values in arrays.items()}


def _rounded(scores: Any) -> Rewards:
    """So that n rewards of 1/n make exactly 1."""
    return np.asarray(np.round(scores, 12))
