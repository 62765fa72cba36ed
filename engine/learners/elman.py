"""The Elman network: a hidden layer that also reads a copy of its own last state."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.kernels.compiling import inlined, kernel
from engine.kernels.vectors import LANES, load, store
from engine.learners.layers import Floats, add_outer, add_product, clear, logistic, padded, zeros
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
    logistic_outputs,
    mask,
    squared_error,
    strongest,
)
from engine.metamaze.regimes import Workload
from engine.settings import setting


class ElmanSettings(NetworkSettings):
    """Elman network"""

    epochs: int = epochs_setting(1000, "paper")
    hidden: int = setting(25, "Hidden units", "The context layer has as many.", "paper", ge=1, le=256)
    rate: float = setting(0.2, "Learning rate", "Weights change after every step.", "paper", gt=0, le=10)
    spread: float = setting(
        1.0, "Initial weights", "Uniform between minus this and this.", "paper", gt=0, le=10
    )
    shuffle: bool = setting(True, "Shuffle", "Present the trials in a new order each epoch.", "paper")


class Activity(NamedTuple):
    hidden: Floats  # (steps + 1, units): row `step` is the context that this step reads.
    delta: Floats
    real: Floats


@inlined
def _forward(weights: Weights, inputs: Floats, context: Floats, real: Floats, hidden: Floats) -> None:
    clear(hidden)
    add_product(hidden, inputs, weights.from_input)
    add_product(hidden, context, weights.recurrent)
    for at in range(0, len(hidden), LANES):
        store(hidden, at, logistic(load(hidden, at)) * load(real, at))


@inlined
def _update(
    weights: Weights, inputs: Floats, context: Floats, hidden: Floats, errors: Floats, delta: Floats
) -> None:
    """Plain backpropagation: the context counts as one more input, so no error reaches an earlier step."""
    clear(delta)
    add_product(delta, errors, weights.to_output)
    for at in range(0, len(hidden), LANES):
        unit = load(hidden, at)
        store(delta, at, load(delta, at) * (unit * (1 - unit)))
    add_outer(weights.to_output, errors, hidden)
    add_errors(weights.output_bias, errors, len(weights.to_output))
    add_outer(weights.from_input, inputs, delta)
    add_outer(weights.recurrent, context, delta)


@inlined
def _trial(
    weights: Weights,
    activity: Activity,
    readout: Readout,
    sequences: Sequences,
    trial: int,
    rate: np.float32,
    learn: bool,
    chosen: Ints,
) -> None:
    first = sequences.starts[trial]
    for step in range(sequences.starts[trial + 1] - first):
        inputs, door = sequences.inputs[first + step], sequences.doors[first + step]
        context, hidden, outputs = activity.hidden[step], activity.hidden[step + 1], readout.outputs[step]
        _forward(weights, inputs, context, activity.real, hidden)
        logistic_outputs(weights, hidden, outputs)
        if not learn:
            chosen[first + step] = strongest(weights, outputs)
        elif door != NO_DOOR:
            squared_error(weights, outputs, door, rate, readout.errors[step])
            _update(weights, inputs, context, hidden, readout.errors[step], activity.delta)


@kernel
def _present(
    weights: Weights,
    activity: Activity,
    readout: Readout,
    sequences: Sequences,
    order: Ints,
    rate: np.float32,
    learn: bool,
    chosen: Ints,
) -> None:
    for epoch in order:
        for trial in epoch:
            _trial(weights, activity, readout, sequences, trial, rate, learn, chosen)


@kernel
def _step_each(weights: Weights, inputs: Floats, rows: Floats, real: Floats, outputs: Floats) -> None:
    for trial in range(len(inputs)):
        _forward(weights, inputs[trial], rows[2 * trial], real, rows[2 * trial + 1])
        logistic_outputs(weights, rows[2 * trial + 1], outputs[trial])


class ElmanNetwork(Network):
    def __init__(self, settings: ElmanSettings, weights: Weights, sequences: Sequences) -> None:
        super().__init__(weights, sequences)
        self.settings, real = settings, mask(settings.hidden)
        self.activity = Activity(zeros(self.rows + 1, len(real)), zeros(len(real)), real)

    def _run(self, order: Ints, learn: bool) -> None:
        parts = self.weights, self.activity, self.readout, self.sequences
        _present(*parts, order, np.float32(self.settings.rate), learn, self.chosen)

    def learn(self, order: Ints) -> None:
        self._run(order, True)

    def choose(self) -> Ints:
        self._run(self.once_through, False)
        return self.chosen


class Elman(NetworkLearner[ElmanSettings]):
    name = "elman"
    label = "Elman"
    about = (
        "A simple recurrent network. Its memory is a copy of its last hidden state, rewritten at every step."
    )
    settings_type = ElmanSettings
    tunable = {"rate": 10, "hidden": 3, "spread": 10}

    @property
    def shuffles(self) -> bool:
        return self.settings.shuffle

    def cost(self, workload: Workload) -> float:
        weights = padded(self.settings.hidden) * (self.settings.hidden + 2 * workload.doors + 8)
        return (
            0.001 + 6e-8 * weights + workload.steps * (3e-6 + self.settings.epochs * (9e-8 + 7e-11 * weights))
        )

    def initial_weights(self, inputs: int, outputs: int, random: np.random.Generator) -> Weights:
        real = mask(self.settings.hidden)
        return draw_weights(Shape(real, real, real), inputs, outputs, self.settings.spread, random)

    def network(self, weights: Weights, sequences: Sequences) -> ElmanNetwork:
        return ElmanNetwork(self.settings, weights, sequences)

    @property
    def memory(self) -> Sequence[Units]:
        return [Units("Hidden units", self.settings.hidden)]

    def step(self, weights: Weights, inputs: Floats, rows: Floats, outputs: Floats) -> None:
        _step_each(weights, inputs, rows, mask(self.settings.hidden), outputs)
