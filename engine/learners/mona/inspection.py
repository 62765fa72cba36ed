"""The part of a network that is at work in a trial, step by step, as JSON for the replay's inspector."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from engine.learners.mona.network import Lesson, Network

MOST_MEDIATORS = 10


def inspect(
    network: Network, lesson: Lesson, responses: Sequence[int], names: Mapping[int, str]
) -> list[dict[str, Any]]:
    """Every step shows the same neurons, so that a drawing of them stays still. `names` omits mediators."""
    net, steps = network.net, []
    for step, response in enumerate(responses):
        network.choose((lesson[0][: step + 1], lesson[1][: step + 1]))
        steps.append((net.mediators.copy(), net.motive.copy(), network.carriers(response)))
    shown = _active_mediators(network, [chain for *_, chain in steps])
    events = {slot: net.events[slot, : net.mediators["length"][slot]].tolist() for slot in shown}
    trial = np.column_stack(lesson).ravel().tolist()
    wanted = {event for each in events.values() for event in each} | {chain[0] for *_, chain in steps}
    wanted |= set(lesson[0][: len(steps)].tolist())
    simple = [each for each in dict.fromkeys([*trial, *sorted(wanted)]) if each in wanted and each in names]

    labels = dict(names)
    for level in sorted({net.mediators["level"][slot] for slot in shown}):
        peers = [slot for slot in shown if net.mediators["level"][slot] == level]
        labels |= _told_apart({slot: _label([labels[each] for each in events[slot]]) for slot in peers})

    details = []
    for step, (mediators, motive, chain) in enumerate(steps):
        neurons: list[dict[str, Any]] = [
            {
                "id": each,
                "kind": "receptor" if each >= net.first_receptor else "motor",
                "fired": each in (trial[2 * step], chain[0]),
                "goal": bool(net.goals[each]),
            }
            for each in simple
        ]
        for slot in shown:
            it = mediators[slot]
            neurons.append(
                {
                    "id": slot,
                    "kind": "mediator",
                    "fired": bool(it["fired"] == step),
                    "level": int(it["level"]),
                    "events": events[slot],
                    "expects": int(it["position"]),
                    "enablement": round(float(it["enabled"]), 3),
                }
            )
        for neuron in neurons:
            neuron |= {"label": labels[neuron["id"]], "motive": float(f"{motive[neuron['id']]:.3g}")}
        flow = [each for each in chain[::-1] if each in simple or each in shown]
        details.append({"neurons": neurons, "flow": list(pairwise(flow))})
    return details


def _label(events: Sequence[str]) -> str:
    first, *between, last = events
    if not between:
        return f"{first} ⇒ {last}"
    if len(between) == 1:
        return f"{first}, {between[0].lower()} → {last}"
    return f"{first} → {last}, {len(between) // 2 + 1} moves"


def _told_apart(labels: Mapping[int, str]) -> dict[int, str]:
    """Different ways between the same rooms can have as many moves; each then gets a letter."""
    apart = {}
    for slot, label in labels.items():
        alike = [each for each in labels if labels[each] == label]
        apart[slot] = f"{label} ({chr(ord('a') + alike.index(slot))})" if len(alike) > 1 else label
    return apart


def _active_mediators(network: Network, chains: Sequence[Sequence[int]]) -> list[int]:
    """Those that carried the winning motive, nearest to the motors first, each with its children."""
    net, shown = network.net, list[int]()

    def add(slot: int) -> None:
        if slot not in shown:
            shown.append(slot)
            if net.mediators["level"][slot]:
                for child in net.events[slot, :2].tolist():
                    add(child)

    nearest_first = sorted((hops, each) for chain in chains for hops, each in enumerate(chain))
    for _, neuron in nearest_first:
        if neuron < net.first_motor and len(shown) < MOST_MEDIATORS:
            add(neuron)
    return shown
