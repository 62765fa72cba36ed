"""A gated recurrent unit, trained as such networks are today: through time, with softmax outputs and Adam."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.kernels.compiling import inlined, kernel
from engine.kernels.vectors import LANES, Vector, load, store
from engine.learners.adam import Adam, adam_update
from engine.learners.layers import Floats, add_outers, add_product, clear, dot, exp, logistic, padded, zeros
from engine.learners.network import (
    NO_DOOR,
    Ints,
    Network,
    NetworkLearner,
    NetworkSettings,
    Readout,
    Sequences,
    Shape,
    Units,
    Weights,
    add_errors,
    draw_weights,
    epochs_setting,
    mask,
    strongest,
    sum_outputs,
)
from engine.metamaze.regimes import Workload
from engine.settings import setting

ROOT = -1


class GruSettings(NetworkSettings):
    """GRU"""

    epochs: int = epochs_setting(300, "ours")
    hidden: int = setting(
        16, "Hidden units", "Each has a reset gate and an update gate.", "ours", ge=1, le=128
    )
    rate: float = setting(
        0.02, "Learning rate", "For Adam, which takes one step an epoch.", "ours", gt=0, le=1
    )


class Histories(NamedTuple):
    """All the trials as a tree. Steps with the same inputs so far have the same state, and share a node.

    A parent comes before its children, and a trial's first step has the parent ROOT.
    """

    parents: Ints
    sights: Ints  # Each node's row of `inputs`.
    inputs: Floats  # The distinct inputs.
    wanted: Floats  # (nodes, outputs): how many of the node's steps ask for each door.
    asked: Floats  # How many ask for any.


def _histories(sequences: Sequences, outputs: int) -> tuple[Histories, Ints]:
    """The tree, and the node of each step."""
    seen = list(map(tuple, sequences.inputs.tolist()))
    sights = {inputs: sight for sight, inputs in enumerate(sorted(set(seen)))}
    nodes: dict[tuple[int, int], int] = {}
    node_of_step = np.empty_like(sequences.doors)
    for first, end in pairwise(sequences.starts.tolist()):
        node = ROOT
        for step in range(first, end):
            node_of_step[step] = node = nodes.setdefault((node, sights[seen[step]]), len(nodes))
    wanted, asks = zeros(len(nodes), outputs), sequences.doors != NO_DOOR
    np.add.at(wanted, (node_of_step[asks], sequences.doors[asks]), 1)
    parents, node_sights = np.array(list(nodes)).T.copy()
    inputs = np.array(list(sights), np.float32)
    return Histories(parents, node_sights, inputs, wanted, wanted.sum(axis=1)), node_of_step


class Activity(NamedTuple):
    """The latest epoch. A row of gates is reset gates, update gates and candidates, each padded."""

    direct: Floats  # (distinct inputs, gates): what the input weights bring.
    direct_deltas: Floats
    echoes: Floats  # (nodes, gates): what the recurrent weights bring.
    echo_deltas: Floats
    gates: Floats
    before: Floats  # (nodes, hidden): the parent's state.
    hidden: Floats
    hidden_errors: Floats
    real: Floats


@inlined
def _forward(weights: Weights, activity: Activity, node: int, parent: int, sight: int) -> None:
    before, gates = activity.before[node], activity.gates[node]
    direct, echo, size = activity.direct[sight], activity.echoes[node], len(before)
    clear(echo)
    if parent != ROOT:
        for at in range(0, size, LANES):
            store(before, at, load(activity.hidden, (parent, at)))
        add_product(echo, activity.hidden[parent], weights.recurrent)
    for at in range(0, 2 * size, LANES):
        store(gates, at, logistic(load(direct, at) + load(echo, at)))
    for at in range(0, size, LANES):
        reset, update = load(gates, at), load(gates, size + at)
        candidate = 2 * logistic(2 * (load(direct, 2 * size + at) + reset * load(echo, 2 * size + at))) - 1
        store(gates, 2 * size + at, candidate)
        hidden = (1 - update) * candidate + update * load(before, at)
        store(activity.hidden, (node, at), hidden * load(activity.real, at))


@inlined
def _softmax(weights: Weights, hidden: Floats, outputs: Floats) -> None:
    sum_outputs(weights, hidden, outputs)
    largest, whole = outputs[strongest(weights, outputs)], np.float32(0)
    for at in range(0, len(outputs), LANES):
        store(outputs, at, exp(load(outputs, at) - largest))
    for output in range(len(weights.to_output)):
        whole += outputs[output]
    for at in range(0, len(outputs), LANES):
        store(outputs, at, load(outputs, at) / whole)


@inlined
def _add(row: Floats, at: int, vector: Vector) -> None:
    store(row, at, load(row, at) + vector)


@inlined
def _backward(weights: Weights, activity: Activity, node: int, parent: int, sight: int) -> None:
    """The node's hidden error is complete, since its children came first. Pass it on to the parent."""
    before, gates, size = activity.before[node], activity.gates[node], len(activity.real)
    direct_delta, echo_delta = activity.direct_deltas[sight], activity.echo_deltas[node]
    for at in range(0, size, LANES):
        reset, update, candidate = load(gates, at), load(gates, size + at), load(gates, 2 * size + at)
        error = load(activity.hidden_errors, (node, at))
        candidate_delta = error * (1 - update) * (1 - candidate * candidate)
        reset_delta = candidate_delta * load(activity.echoes, (node, 2 * size + at)) * (reset * (1 - reset))
        update_delta = error * (load(before, at) - candidate) * (update * (1 - update))
        _add(direct_delta, at, reset_delta)
        _add(direct_delta, size + at, update_delta)
        _add(direct_delta, 2 * size + at, candidate_delta)
        store(echo_delta, at, reset_delta)
        store(echo_delta, size + at, update_delta)
        store(echo_delta, 2 * size + at, candidate_delta * reset)
        if parent != ROOT:
            _add(activity.hidden_errors[parent], at, error * update)
    if parent != ROOT:
        for unit in range(len(weights.recurrent)):
            activity.hidden_errors[parent, unit] += dot(weights.recurrent[unit], echo_delta)


@inlined
def _take_in(weights: Weights, activity: Activity, inputs: Floats) -> None:
    for sight in range(len(inputs)):
        clear(activity.direct[sight])
        add_product(activity.direct[sight], inputs[sight], weights.from_input)


@inlined
def _predict(weights: Weights, activity: Activity, readout: Readout, histories: Histories) -> None:
    _take_in(weights, activity, histories.inputs)
    for node in range(len(histories.parents)):
        _forward(weights, activity, node, histories.parents[node], histories.sights[node])
    for node in range(len(histories.parents)):
        _softmax(weights, activity.hidden[node], readout.outputs[node])


@inlined
def _find_descent(
    weights: Weights, activity: Activity, readout: Readout, histories: Histories, descent: Weights
) -> None:
    for sight in range(len(histories.inputs)):
        clear(activity.direct_deltas[sight])
    for node in range(len(histories.parents)):
        errors = readout.errors[node]
        for at in range(0, len(errors), LANES):
            predicted = histories.asked[node] * load(readout.outputs, (node, at))
            store(errors, at, load(histories.wanted, (node, at)) - predicted)
        add_errors(descent.output_bias, errors, len(weights.to_output))
        clear(activity.hidden_errors[node])
        add_product(activity.hidden_errors[node], errors, weights.to_output)
    for node in range(len(histories.parents) - 1, -1, -1):
        _backward(weights, activity, node, histories.parents[node], histories.sights[node])
    add_outers(descent.to_output, readout.errors, activity.hidden)
    add_outers(descent.from_input, histories.inputs, activity.direct_deltas)
    add_outers(descent.recurrent, activity.before, activity.echo_deltas)


@kernel
def _present(
    weights: Weights,
    activity: Activity,
    readout: Readout,
    histories: Histories,
    adam: Adam,
    pace: tuple[float, float],
    epochs: int,
) -> None:
    """Learn for some epochs; or for none, and only predict."""
    for _ in range(max(1, epochs)):
        _predict(weights, activity, readout, histories)
        if epochs:
            _find_descent(weights, activity, readout, histories, adam.descent)
            adam_update(weights, adam, *pace)


@kernel
def _step_each(weights: Weights, activity: Activity, inputs: Floats, outputs: Floats) -> None:
    _take_in(weights, activity, inputs)
    for trial in range(len(inputs)):
        _forward(weights, activity, 2 * trial + 1, 2 * trial, trial)
        _softmax(weights, activity.hidden[2 * trial + 1], outputs[trial])


def _activity(settings: GruSettings, sights: int, nodes: int) -> Activity:
    real = mask(settings.hidden)
    by_sight = [zeros(sights, 3 * len(real)) for _ in range(2)]
    by_gate = [zeros(nodes, 3 * len(real)) for _ in range(3)]
    by_unit = [zeros(nodes, len(real)) for _ in range(3)]
    return Activity._make([*by_sight, *by_gate, *by_unit, real])


class GruNetwork(Network):
    def __init__(self, settings: GruSettings, weights: Weights, sequences: Sequences) -> None:
        self.histories, self.node_of_step = _histories(sequences, len(weights.output_bias))
        super().__init__(weights, sequences, rows=len(self.histories.parents))
        self.settings, self.activity = settings, _activity(settings, len(self.histories.inputs), self.rows)
        self.adam = Adam(weights.zeroed(), weights.zeroed(), weights.zeroed(), np.ones(2))

    def _run(self, epochs: int) -> None:
        scale = 1 / float(self.histories.asked.sum())  # The loss is a mean over the steps.
        parts = self.weights, self.activity, self.readout, self.histories
        _present(*parts, self.adam, (self.settings.rate, scale), epochs)

    def learn(self, order: Ints) -> None:
        self._run(len(order))  # An epoch is one batch, so the order within it means nothing.

    def choose(self) -> Ints:
        self._run(0)
        return np.asarray(
            self.readout.outputs[self.node_of_step, : len(self.weights.to_output)].argmax(axis=1)
        )

    def hidden(self, step: int) -> Mapping[str, Floats]:
        size = self.settings.hidden
        return {"Update gates": self.activity.gates[step, padded(size) :][:size]}


class Gru(NetworkLearner[GruSettings]):
    name = "gru"
    label = "GRU"
    about = "Today's reference, not in the paper: a gated network that traces errors through a whole trial."
    settings_type = GruSettings
    tunable = {"rate": 10, "hidden": 3}

    def cost(self, workload: Workload) -> float:
        weights = 3 * padded(self.settings.hidden) * (self.settings.hidden + 2 * workload.doors + 8)
        epochs = max(self.settings.epochs, workload.steps // 40)  # Too large a batch must count as too slow.
        return 0.002 + (workload.steps + 6) * (1.6e-5 + epochs * (4.5e-8 + 6e-11 * weights))

    def initial_weights(self, inputs: int, outputs: int, random: np.random.Generator) -> Weights:
        size = self.settings.hidden
        return draw_weights(
            Shape(mask(size, size, size), mask(size), mask(size)), inputs, outputs, size**-0.5, random
        )

    def network(self, weights: Weights, sequences: Sequences) -> GruNetwork:
        return GruNetwork(self.settings, weights, sequences)

    @property
    def memory(self) -> Sequence[Units]:
        return [Units("Hidden units", self.settings.hidden, -1)]

    def step(self, weights: Weights, inputs: Floats, rows: Floats, outputs: Floats) -> None:
        _step_each(
            weights, _activity(self.settings, len(inputs), len(rows))._replace(hidden=rows), inputs, outputs
        )
