"""The learn step: new mediators from what has just happened, eviction, and credit for firings."""

import numpy as np

from engine.kernels.compiling import bare_helper, wrapping_add
from engine.kernels.random import fraction, mix
from engine.learners.mona.equations import creation_chance, event_chance
from engine.learners.mona.neurons import NEVER, NONE, Net, enablement_from


@bare_helper
def learn(net: Net, step: int) -> None:
    _rate_strengths(net)
    _create_sequences(net, step)
    for level in range(1, net.rules.highest_level + 1):
        _create_bridges(net, step, level)
    _credit(net, step)


@bare_helper
def _create_sequences(net: Net, step: int) -> None:
    """Level 0: each unbroken stretch of this trial that ends now."""
    history, now = net.history, 2 * step
    signature, of_effect = mix(history[now]), _chance(net, history[now])
    for began in range(step - 1, max(step - net.rules.max_moves, 0) - 1, -1):
        first = 2 * began
        if history[first + 1] == NONE:
            return
        signature = _joined(_joined(signature, history[first + 1]), history[first])
        slot = _conceive(net, signature, creation_chance(_chance(net, history[first]), of_effect))
        if slot != NONE:
            for event in range(first, now + 1):
                net.events[slot, event - first] = history[event]
            _bear(net, slot, 0, now + 1 - first, began, step)


@bare_helper
def _create_bridges(net: Net, step: int, level: int) -> None:
    """Above level 0: a mediator that has just fired, after one that ended before it began."""
    for effect in range(len(net.mediators)):
        later = net.mediators[effect]
        if later.fired != step or not _can_be_child(net, effect, level):
            continue
        of_effect = _chance(net, effect)
        for cause in range(len(net.mediators)):
            earlier = net.mediators[cause]
            if not step - net.rules.time_out <= earlier.fired < later.fired_from:
                continue
            if _can_be_child(net, cause, level) and _can_be_child(net, effect, level):
                signature = _joined(mix(net.signatures[cause]), net.signatures[effect])
                slot = _conceive(net, signature, creation_chance(_chance(net, cause), of_effect))
                if slot != NONE:
                    net.events[slot, 0], net.events[slot, 1] = cause, effect
                    _bear(net, slot, level, 2, earlier.fired_from, step)


@bare_helper
def _can_be_child(net: Net, slot: int, level: int) -> bool:
    it = net.mediators[slot]
    return bool(it.length and it.level == level - 1 and (it.length <= 3 or not net.rules.refined))


@bare_helper
def _joined(signature: int, event: int) -> int:
    return mix(wrapping_add(signature, event))


@bare_helper
def _chance(net: Net, neuron: int) -> float:
    rules = net.rules
    enabled = enablement_from(net, neuron, 0) if neuron < net.first_motor else 1.0
    motive = min(max(net.motive[neuron], rules.motive_floor), 1.0)
    return event_chance(motive, enabled, rules.motive_damper, rules.enablement_damper)


@bare_helper
def _conceive(net: Net, signature: int, chance: float) -> int:
    """An empty slot for a new mediator; or NONE, if it exists already or chance is against it."""
    known, empty = False, 0
    for slot in range(len(net.signatures)):
        known |= net.signatures[slot] == signature
        empty = max(empty, slot * (net.signatures[slot] == NONE))
    if known or fraction(net.stream) >= chance:
        return NONE
    net.signatures[empty] = signature
    return empty


@bare_helper
def _bear(net: Net, slot: int, level: int, length: int, began: int, step: int) -> None:
    """It counts as having fired, but birth earns no credit. If the last slot is now taken, one must go."""
    it = net.mediators[slot]
    it.length, it.level, it.birth, it.position = length, level, net.births[0], 0
    it.fired, it.fired_from, it.broke, it.earned, it.successes = step, began, NEVER, 0, 0
    for position in range(length):
        net.failures[slot, position] = 0
    it.fragment = False
    net.births[0] += 1
    net.motive[slot], net.strengths[slot] = 0, enablement_from(net, slot, 0)
    if level:
        _protect_children(net, slot)
    weakest = 0
    for other in range(len(net.strengths)):
        strength, least = net.strengths[other], net.strengths[weakest]
        if strength < least or (
            strength == least and net.mediators[other].birth < net.mediators[weakest].birth
        ):
            weakest = other
    if net.mediators[weakest].length:
        _evict(net, weakest)


@bare_helper
def _rate_strengths(net: Net) -> None:
    """A child counts as strong as its best parent. An empty slot is weaker than any.

    Refined, a fragment that has never earned credit is weaker than any whole. Otherwise fragments crowd out
    new paths before they can prove themselves.
    """
    for slot in range(len(net.mediators)):
        it = net.mediators[slot]
        net.strengths[slot] = enablement_from(net, slot, 0) if it.length else -np.inf
        if it.fragment and not it.successes and net.rules.refined:
            net.strengths[slot] -= 1
    for level in range(net.rules.highest_level, 0, -1):
        for slot in range(len(net.mediators)):
            if net.mediators[slot].length and net.mediators[slot].level == level:
                _protect_children(net, slot)


@bare_helper
def _protect_children(net: Net, slot: int) -> None:
    for child in net.events[slot, :2]:
        net.strengths[child] = max(net.strengths[child], net.strengths[slot])


@bare_helper
def _evict(net: Net, evicted: int) -> None:
    """Parents die with their children."""
    had_parents = _can_be_child(net, evicted, net.mediators[evicted].level + 1)
    _empty(net, evicted)
    for level in range(net.mediators[evicted].level + 1, had_parents * net.rules.highest_level + 1):
        for slot in range(len(net.mediators)):
            if net.mediators[slot].length and net.mediators[slot].level == level:
                cause, effect = net.mediators[net.events[slot, 0]], net.mediators[net.events[slot, 1]]
                if not (cause.length and effect.length):
                    _empty(net, slot)


@bare_helper
def _empty(net: Net, slot: int) -> None:
    it = net.mediators[slot]
    it.length, it.position, it.fired = 0, 0, NEVER
    net.signatures[slot], net.strengths[slot] = NONE, -np.inf


@bare_helper
def _credit(net: Net, step: int) -> None:
    """Count this step's firings, except those subsumed by a longer mediator of level 0."""
    covered_from = step
    if net.rules.subsumption:
        for it in net.mediators:
            if it.length and not it.level:
                covered_from = min(covered_from, it.began if it.position else step)
                covered_from = min(covered_from, it.fired_from + 1 if it.fired == step else step)
    for it in net.mediators:
        if it.fired == step and it.fired_from < covered_from:
            it.successes += it.earned
        elif it.fired == step and not it.earned:
            it.fragment = True
