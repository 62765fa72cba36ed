"""Each network's update against finite differences of a plain float64 version of its loss."""

import numpy as np
import pytest
from scipy.special import expit, log_softmax

from engine.kernels.compiling import kernel
from engine.kernels.vectors import LANES, load, store
from engine.learners.elman import Elman, ElmanSettings
from engine.learners.gru import Gru, GruSettings
from engine.learners.layers import STRIP, add_products, logistic, padded
from engine.learners.lstm import Lstm, LstmSettings
from engine.learners.network import NO_DOOR, Weights, encode, mask
from engine.metamaze.regimes import make_task
from tests.engine.metamaze.examples import FIGURE_ONE

TASK = make_task(FIGURE_ONE, "modular", entry_in_door_trials=True)
# Two that begin alike, and one with a step that asks for nothing.
TRIALS = [TASK.testing[1], TASK.testing[7], TASK.training[-1]]
SEQUENCES = encode(TASK, TRIALS)
STEPS = [list(zip(*encode(TASK, [trial])[1:], strict=True)) for trial in TRIALS]


def trained(learner, epochs=1):
    """The weights before training as float64, and the network after."""
    weights = learner.initial_weights(SEQUENCES.inputs.shape[1], 5, np.random.default_rng(0))
    before = Weights(*(array.astype(float) for array in weights))
    network = learner.network(weights, SEQUENCES)
    network.learn(np.array([[0, 1, 2]] * epochs))
    return before, network


def gradient(loss, weights, *arguments):
    """Padding, which is exactly zero, is left alone."""
    slopes = [np.zeros_like(array) for array in weights]
    for array, slope in zip(weights, slopes, strict=True):
        for place in zip(*array.nonzero(), strict=True):
            value = array[place]
            array[place] = value + 1e-6
            above = loss(weights, *arguments)
            array[place] = value - 1e-6
            slope[place] = (above - loss(weights, *arguments)) / 2e-6
            array[place] = value
    return slopes


def descend(weights, slopes, rate):
    return Weights(*(array - rate * slope for array, slope in zip(weights, slopes, strict=True)))


def assert_close(found, expected, tolerance=2e-6):
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=tolerance, rtol=0)


def sums(weights, inputs, before):
    return inputs @ weights.from_input, before[: len(weights.recurrent)] @ weights.recurrent


def squared_error(weights, units, door):
    outputs = expit(weights.to_output @ units + weights.output_bias[:5])
    return 0 if door == NO_DOOR else ((outputs - np.eye(5)[door]) ** 2).sum() / 2


@pytest.mark.parametrize("size", [3, 35])
def test_elman_descends_each_steps_error_with_the_context_held_fixed(size):
    weights, network = trained(Elman(ElmanSettings(hidden=size, spread=0.5)))

    def hidden(weights, inputs, context):
        return expit(sum(sums(weights, inputs, context))) * mask(size)

    def loss(weights, inputs, context, door):
        return squared_error(weights, hidden(weights, inputs, context), door)

    for steps in STEPS:
        context = np.zeros(padded(size))
        for inputs, door in steps:
            slopes = gradient(loss, weights, inputs, context, door)
            context, weights = hidden(weights, inputs, context), descend(weights, slopes, 0.2)
    assert_close(network.weights, weights)


def lstm_pass(weights, steps, real, width, held=None):
    """The loss, and what each step read. With `held` in place of that, only the cells' states link steps."""
    units, state, loss, read = real / 2, 0, 0, []
    for step, (inputs, door) in enumerate(steps):
        read.append(held[step] if held else units)
        units = expit(sum(sums(weights, inputs, read[-1]))) * real
        input_gate, output_gate, cell, hidden = np.split(units, [width, 2 * width, 3 * width])
        state = state + input_gate * (4 * cell - 2)
        units = np.concatenate([input_gate, output_gate, output_gate * (2 * expit(state) - 1), hidden])
        loss += squared_error(weights, units[2 * width :], door)
    return loss, read


@pytest.mark.parametrize(("blocks", "hidden"), [(2, 0), (3, 10), (9, 1)])
def test_lstm_descends_the_truncated_gradient_and_not_the_full_one(blocks, hidden):
    first, network = trained(Lstm(LstmSettings(blocks=blocks, hidden=hidden, spread=1, rate=1)))
    shape = mask(blocks, blocks, blocks, hidden), padded(blocks)

    def after_an_epoch(truncated):
        weights = first
        for steps in STEPS:
            held = lstm_pass(weights, steps, *shape)[1] if truncated else None
            slopes = gradient(lambda *given: lstm_pass(*given)[0], weights, steps, *shape, held)
            weights = descend(weights, slopes, 1)
        return weights

    assert_close(network.weights, after_an_epoch(truncated=True))
    if hidden == 0:
        assert abs(network.weights.from_input - after_an_epoch(truncated=False).from_input).max() > 1e-4


def gru_loss(weights, size):
    losses = []
    for steps in STEPS:
        hidden = np.zeros(padded(size))
        for inputs, door in steps:
            direct, echo = (np.split(part, 3) for part in sums(weights, inputs, hidden))
            reset, update = expit(direct[0] + echo[0]), expit(direct[1] + echo[1])
            hidden = (1 - update) * np.tanh(direct[2] + reset * echo[2]) + update * hidden
            if door != NO_DOOR:
                losses.append(-log_softmax(weights.to_output @ hidden + weights.output_bias[:5])[door])
    return np.mean(losses)


@pytest.mark.parametrize("size", [3, 10])
def test_gru_finds_the_gradient_through_time(size):
    weights, network = trained(Gru(GruSettings(hidden=size)))
    assert_close((-10 * mean for mean in network.adam.mean), gradient(gru_loss, weights, size))


def test_gru_takes_adams_steps():
    weights, network = trained(Gru(GruSettings(hidden=2)), epochs=3)
    means, squares = [0] * 4, [0] * 4
    for step in (1, 2, 3):
        moves = []
        for part, slope in enumerate(gradient(gru_loss, weights, 2)):
            means[part] = 0.9 * means[part] + 0.1 * slope
            squares[part] = 0.999 * squares[part] + 0.001 * slope**2
            moves.append(means[part] / (1 - 0.9**step) / (np.sqrt(squares[part] / (1 - 0.999**step)) + 1e-8))
        weights = descend(weights, moves, 0.02)
    assert_close(network.weights, weights, 1e-4)


def test_the_logistic_function_is_right_to_float32_precision():
    @kernel
    def squash(values):
        for at in range(0, len(values), LANES):
            store(values, at, logistic(load(values, at)))

    values = np.r_[np.linspace(-30, 30, 7998), -np.inf, np.inf].astype(np.float32)
    expected = expit(values.astype(float))
    squash(values)
    np.testing.assert_allclose(values, expected, atol=2e-7, rtol=0)


def test_products_of_every_width_add_their_terms_in_order():
    add = kernel(lambda outs, xs, matrix: add_products(outs, xs, matrix))
    random = np.random.default_rng(0)
    for width in range(LANES, 2 * STRIP + 2 * LANES, LANES):
        outs, xs, matrix = (random.random(shape, np.float32) for shape in ((3, width), (3, 7), (7, width)))
        expected = sum((np.outer(x, row) for x, row in zip(xs.T, matrix, strict=True)), outs)
        add(outs, xs, matrix)
        assert (outs == expected).all()
