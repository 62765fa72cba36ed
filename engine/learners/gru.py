"""A gated recurrent unit, trained as such networks are today: through time, with softmax outputs and Adam."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.compiled import kernel
from engine.learners.layers import Floats, add_outers, add_product, clear, dot, exp, logistic, padded, zeros
from engine.learners.network import (
    NO_DOOR,
    Ints,
    NetworkLearner,
    NetworkSettings,
    Readout,
    Sequences,
    Shape,
    Weights,
    add_errors,
    draw_weights,
    epochs_setting,
    mask,
    strongest,
    sum_outputs,
)
from engine.learners.vectors import LANES, inline, load, sqrt, store
from engine.metamaze.regimes import Workload
from engine.settings import setting

MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8  # Adam's usual constants.


class GruSettings(NetworkSettings):
    """GRU"""

    epochs: int = epochs_setting(300, "ours")
    hidden: int = setting(
        16, "Hidden units", "Each has a reset gate and an update gate.", "ours", ge=1, le=128
    )
    rate: float = setting(
        0.02, "Learning rate", "For Adam, which takes one step an epoch.", "ours", gt=0, le=1
    )


class Activity(NamedTuple):
    """The latest trial. A row of gates is reset gates, update gates and candidates, each padded."""

    hidden: Floats  # (steps + 1, hidden): row `step` is what this step reads.
    gates: Floats  # (steps, gates)
    echoes: Floats  # (steps, gates): what the recurrent weights bring.
    input_deltas: Floats  # (steps, gates)
    echo_deltas: Floats  # (steps, gates)
    hidden_error: Floats
    real: Floats


class Adam(NamedTuple):
    """`descent` is minus the gradient of the summed cross-entropy; the others are its running averages."""

    descent: Weights
    mean: Weights
    square: Weights
    decayed: np.ndarray  # The two decays, to the power of the steps taken.


@inline
def _forward(weights: Weights, activity: Activity, inputs: Floats, step: int) -> None:
    before, gates, echo = activity.hidden[step], activity.gates[step], activity.echoes[step]
    clear(gates)
    clear(echo)
    add_product(gates, inputs, weights.from_input)
    add_product(echo, before, weights.recurrent)
    size = len(before)
    for at in range(0, 2 * size, LANES):
        store(gates, at, logistic(load(gates, at) + load(echo, at)))
    for at in range(0, size, LANES):
        reset, update = load(gates, at), load(gates, size + at)
        candidate = 2 * logistic(2 * (load(gates, 2 * size + at) + reset * load(echo, 2 * size + at))) - 1
        store(gates, 2 * size + at, candidate)
        hidden = (1 - update) * candidate + update * load(before, at)
        store(activity.hidden, (step + 1, at), hidden * load(activity.real, at))


@inline
def _softmax(weights: Weights, hidden: Floats, outputs: Floats) -> None:
    sum_outputs(weights, hidden, outputs)
    largest, whole = outputs[strongest(weights, outputs)], np.float32(0)
    for at in range(0, len(outputs), LANES):
        store(outputs, at, exp(load(outputs, at) - largest))
    for output in range(len(weights.to_output)):
        whole += outputs[output]
    for at in range(0, len(outputs), LANES):
        store(outputs, at, load(outputs, at) / whole)


@inline
def _backward(weights: Weights, activity: Activity, errors: Floats, step: int) -> None:
    """`hidden_error` arrives holding what later steps blame on this one, and leaves likewise for the last."""
    before, gates, hidden_error = activity.hidden[step], activity.gates[step], activity.hidden_error
    input_delta, echo_delta, size = activity.input_deltas[step], activity.echo_deltas[step], len(before)
    add_product(hidden_error, errors, weights.to_output)
    for at in range(0, size, LANES):
        reset, update, candidate = load(gates, at), load(gates, size + at), load(gates, 2 * size + at)
        error = load(hidden_error, at)
        candidate_delta = error * (1 - update) * (1 - candidate * candidate)
        reset_delta = candidate_delta * load(activity.echoes, (step, 2 * size + at)) * (reset * (1 - reset))
        update_delta = error * (load(before, at) - candidate) * (update * (1 - update))
        store(input_delta, at, reset_delta)
        store(input_delta, size + at, update_delta)
        store(input_delta, 2 * size + at, candidate_delta)
        store(echo_delta, at, reset_delta)
        store(echo_delta, size + at, update_delta)
        store(echo_delta, 2 * size + at, candidate_delta * reset)
        store(hidden_error, at, error * update)
    for unit in range(len(weights.recurrent)):
        hidden_error[unit] += dot(weights.recurrent[unit], echo_delta)


@inline
def _trial(
    weights: Weights,
    activity: Activity,
    readout: Readout,
    sequences: Sequences,
    trial: int,
    descent: Weights,
    learn: bool,
    chosen: Ints,
) -> None:
    first, outputs = sequences.starts[trial], len(weights.to_output)
    steps = sequences.starts[trial + 1] - first
    for step in range(steps):
        _forward(weights, activity, sequences.inputs[first + step], step)
    for step in range(steps):
        _softmax(weights, activity.hidden[step + 1], readout.outputs[step])
    if not learn:
        for step in range(steps):
            chosen[first + step] = strongest(weights, readout.outputs[step])
        return
    clear(activity.hidden_error)
    for step in range(steps - 1, -1, -1):
        door, errors = sequences.doors[first + step], readout.errors[step]
        for output in range(outputs):
            errors[output] = (
                0 if door == NO_DOOR else np.float32(output == door) - readout.outputs[step, output]
            )
        add_errors(descent.output_bias, errors, outputs)
        _backward(weights, activity, errors, step)
    add_outers(descent.to_output, readout.errors, activity.hidden[1 : steps + 1])
    add_outers(descent.from_input, sequences.inputs[first:], activity.input_deltas[:steps])
    add_outers(descent.recurrent, activity.hidden, activity.echo_deltas[:steps])


@inline
def _adam(
    weights: Floats, descent: Floats, mean: Floats, square: Floats, pace: tuple[float, float, float]
) -> None:
    scale, rate, square_correction = pace
    for at in range(0, len(weights), LANES):
        slope = load(descent, at) * scale
        new_mean = MEAN_DECAY * load(mean, at) + (1 - MEAN_DECAY) * slope
        new_square = SQUARE_DECAY * load(square, at) + (1 - SQUARE_DECAY) * slope * slope
        store(mean, at, new_mean)
        store(square, at, new_square)
        store(
            weights,
            at,
            load(weights, at) + rate * new_mean / (sqrt(new_square * square_correction) + EPSILON),
        )
    clear(descent)


@inline
def _adam_rows(
    weights: Floats, descent: Floats, mean: Floats, square: Floats, pace: tuple[float, float, float]
) -> None:
    for row in range(len(weights)):
        _adam(weights[row], descent[row], mean[row], square[row], pace)


@inline
def _update(weights: Weights, adam: Adam, rate: float, scale: float) -> None:
    descent, mean, square, decayed = adam
    decayed[0] *= MEAN_DECAY
    decayed[1] *= SQUARE_DECAY
    pace = scale, rate / (1 - decayed[0]), 1 / (1 - decayed[1])
    _adam_rows(weights.from_input, descent.from_input, mean.from_input, square.from_input, pace)
    _adam_rows(weights.recurrent, descent.recurrent, mean.recurrent, square.recurrent, pace)
    _adam_rows(weights.to_output, descent.to_output, mean.to_output, square.to_output, pace)
    _adam(weights.output_bias, descent.output_bias, mean.output_bias, square.output_bias, pace)


@kernel
def _present(
    weights: Weights,
    activity: Activity,
    readout: Readout,
    sequences: Sequences,
    order: Ints,
    adam: Adam,
    rate: float,
    scale: float,
    learn: bool,
    chosen: Ints,
) -> None:
    for epoch in range(len(order)):
        for trial in order[epoch]:
            _trial(weights, activity, readout, sequences, trial, adam.descent, learn, chosen)
        if learn:
            _update(weights, adam, rate, scale)


class GruNetwork:
    def __init__(self, settings: GruSettings, weights: Weights, readout: Readout) -> None:
        self.settings, self.weights, self.readout = settings, weights, readout
        real, steps = mask(settings.hidden), len(readout.outputs)
        by_gate = (zeros(steps, 3 * len(real)) for _ in range(4))
        gates, echoes, input_deltas, echo_deltas = by_gate
        hidden = zeros(steps + 1, len(real))
        self.activity = Activity(hidden, gates, echoes, input_deltas, echo_deltas, zeros(len(real)), real)
        self.adam = Adam(weights.zeroed(), weights.zeroed(), weights.zeroed(), np.ones(2))

    def present(self, sequences: Sequences, order: Ints, learn: bool, chosen: Ints) -> None:
        scale = 1 / np.count_nonzero(sequences.doors != NO_DOOR)  # The loss is a mean over the steps.
        parts = self.weights, self.activity, self.readout
        _present(*parts, sequences, order, self.adam, self.settings.rate, float(scale), learn, chosen)

    def hidden(self, step: int) -> Mapping[str, Floats]:
        size = self.settings.hidden
        return {
            "Hidden units": self.activity.hidden[step + 1, :size],
            "Update gates": self.activity.gates[step, padded(size) :][:size],
        }


class Gru(NetworkLearner[GruSettings]):
    name = "gru"
    label = "GRU"
    about = "Today's reference, not in the paper: a gated network that traces errors through a whole trial."
    settings_type = GruSettings

    def cost(self, workload: Workload) -> float:
        weights = 3 * padded(self.settings.hidden) * (self.settings.hidden + 2 * workload.doors + 8)
        return 0.002 + self.settings.epochs * (workload.steps + 4) * (2e-7 + 3e-10 * weights)

    def initial_weights(self, inputs: int, outputs: int, random: np.random.Generator) -> Weights:
        size = self.settings.hidden
        return draw_weights(
            Shape(mask(size, size, size), mask(size), mask(size)), inputs, outputs, size**-0.5, random
        )

    def network(self, weights: Weights, readout: Readout) -> GruNetwork:
        return GruNetwork(self.settings, weights, readout)
