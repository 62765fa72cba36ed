"""The LSTM of Hochreiter and Schmidhuber (1997): no forget gate, and a truncated gradient."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.kernels.compiling import inlined, kernel
from engine.kernels.vectors import LANES, load, store
from engine.learners.layers import (
    Floats,
    add_outers,
    add_product,
    add_products,
    clear,
    logistic,
    padded,
    zeros,
)
from engine.learners.network import (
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
    squash,
    strongest,
    sum_outputs,
)
from engine.metamaze.regimes import Workload
from engine.settings import setting

INPUT_GATE_BIASES = (-1, -2, -3, -4)  # Repeated over the blocks, so that they come into use one by one.
OUTPUT_GATE_BIAS = -2
FIRST_ACTIVATION = 0.5
NOISY_STATE = 4  # A state has no bound, but by this size its squashed value is near 1.
_NOT_YET = -1


class LstmSettings(NetworkSettings):
    """LSTM (1997)"""

    epochs: int = epochs_setting(2500, "paper")
    blocks: int = setting(8, "Memory blocks", "Each has one cell and two gates.", "paper", ge=1, le=64)
    hidden: int = setting(10, "Hidden units", "Ordinary units beside the blocks.", "paper", ge=0, le=128)
    rate: float = setting(0.1, "Learning rate", "Weights change after every trial.", "paper", gt=0, le=10)
    spread: float = setting(
        0.1, "Initial weights", "Uniform between minus this and this.", "study", gt=0, le=10
    )
    shuffle: bool = setting(
        False,
        "Shuffle",
        "A new order each epoch. The paper says so, but the study's order was fixed.",
        "study",
    )
    tolerance: float = setting(
        0.2,
        "Tolerance",
        "Training winds up once every output is this near its target; 0 never.",
        "study",
        ge=0,
        le=1,
    )
    extra_epochs: int = setting(
        10, "Extra epochs", "How long training goes on once within the tolerance.", "study", ge=0, le=1000
    )


class Activity(NamedTuple):
    """The latest trial. A row of units is input gates, output gates, cells and hidden units, each padded."""

    units: Floats  # (steps + 1, units): row `step` is what this step reads.
    cell_inputs: Floats  # (steps, blocks), from -2 to 2.
    states: Floats  # (steps + 1, blocks)
    squashed: Floats  # (steps, blocks): the states, from -1 to 1.
    deltas: Floats  # (steps, units)
    state_error: Floats
    real: Floats


@inlined
def _take_in(weights: Weights, inputs: Floats, units: Floats) -> None:
    for step in range(len(units)):
        clear(units[step])
    add_products(units, inputs, weights.from_input)


@inlined
def _forward(weights: Weights, activity: Activity, step: int) -> None:
    """The step's row of units already has what the inputs bring."""
    units, blocks = activity.units[step + 1], len(activity.state_error)
    add_product(units, activity.units[step], weights.recurrent)
    for at in range(0, len(units), LANES):
        store(units, at, logistic(load(units, at)) * load(activity.real, at))
    for at in range(0, blocks, LANES):
        input_gate, output_gate = load(units, at), load(units, blocks + at)
        cell_input = 4 * load(units, 2 * blocks + at) - 2
        state = load(activity.states, (step, at)) + input_gate * cell_input
        squashed = 2 * logistic(state) - 1
        store(activity.cell_inputs, (step, at), cell_input)
        store(activity.states, (step + 1, at), state)
        store(activity.squashed, (step, at), squashed)
        store(units, 2 * blocks + at, output_gate * squashed)


@inlined
def _backward(activity: Activity, step: int) -> None:
    """The truncated gradient: error reaches earlier steps through the cells' states, and no other way.

    The 1997 paper carries a trace forward for each weight. While weights stay fixed through a trial,
    carrying the states' error backward gives the same sums for less work.
    """
    units, delta, blocks = activity.units[step + 1], activity.deltas[step], len(activity.state_error)
    for at in range(0, blocks, LANES):
        input_gate, output_gate = load(units, at), load(units, blocks + at)
        cell_input, squashed = load(activity.cell_inputs, (step, at)), load(activity.squashed, (step, at))
        cell_error = load(delta, 2 * blocks + at)
        state_error = load(activity.state_error, at) + cell_error * output_gate * (
            0.5 - 0.5 * squashed * squashed
        )
        store(activity.state_error, at, state_error)
        store(delta, at, state_error * cell_input * (input_gate * (1 - input_gate)))
        store(delta, blocks + at, cell_error * squashed * (output_gate * (1 - output_gate)))
        store(delta, 2 * blocks + at, state_error * input_gate * (1 - 0.25 * cell_input * cell_input))
    for at in range(3 * blocks, len(units), LANES):
        hidden = load(units, at)
        store(delta, at, load(delta, at) * (hidden * (1 - hidden)))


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
) -> np.float32:
    """Returns the largest miss of any output, when learning."""
    first, cells = sequences.starts[trial], 2 * len(activity.state_error)
    steps, worst = sequences.starts[trial + 1] - first, np.float32(0)
    _take_in(weights, sequences.inputs[first:], activity.units[1 : steps + 1])
    for step in range(steps):
        _forward(weights, activity, step)
    for step in range(steps):
        sum_outputs(weights, activity.units[step + 1][cells:], readout.outputs[step])
    for step in range(steps):  # Apart, since a vector is slow to load from numbers that were just stored.
        squash(readout.outputs[step])
    if not learn:
        for step in range(steps):
            chosen[first + step] = strongest(weights, readout.outputs[step])
        return worst
    for step in range(steps):
        door = sequences.doors[first + step]
        worst = max(worst, squared_error(weights, readout.outputs[step], door, rate, readout.errors[step]))
        clear(activity.deltas[step])
    add_products(activity.deltas[:steps, cells:], readout.errors, weights.to_output)
    clear(activity.state_error)
    for step in range(steps - 1, -1, -1):
        _backward(activity, step)
    for step in range(steps):
        add_errors(weights.output_bias, readout.errors[step], len(weights.to_output))
    add_outers(weights.to_output, readout.errors, activity.units[1 : steps + 1, cells:])
    add_outers(weights.from_input, sequences.inputs[first:], activity.deltas[:steps])
    add_outers(weights.recurrent, activity.units, activity.deltas[:steps])
    return worst


@kernel
def _present(
    weights: Weights,
    activity: Activity,
    readout: Readout,
    sequences: Sequences,
    order: Ints,
    rate: np.float32,
    tolerance: float,
    learn: bool,
    chosen: Ints,
) -> int:
    """Stops after the first epoch with every miss under `tolerance`, and returns its number, from 1."""
    for epoch in range(len(order)):
        worst = np.float32(0)
        for trial in order[epoch]:
            worst = max(worst, _trial(weights, activity, readout, sequences, trial, rate, learn, chosen))
        if worst < tolerance:
            return epoch + 1
    return _NOT_YET


@kernel
def _step_each(weights: Weights, activity: Activity, inputs: Floats, outputs: Floats) -> None:
    cells = 2 * len(activity.state_error)
    for trial in range(len(inputs)):
        _take_in(weights, inputs[trial:], activity.units[2 * trial + 1 : 2 * trial + 2])
        _forward(weights, activity, 2 * trial)
        logistic_outputs(weights, activity.units[2 * trial + 1][cells:], outputs[trial])


def _activity(settings: LstmSettings, steps: int) -> Activity:
    real, blocks = _shape(settings).units, padded(settings.blocks)
    return Activity(
        units=zeros(steps + 1, len(real)),
        cell_inputs=zeros(steps, blocks),
        states=zeros(steps + 1, blocks),
        squashed=zeros(steps, blocks),
        deltas=zeros(steps, len(real)),
        state_error=zeros(blocks),
        real=real,
    )


class LstmNetwork(Network):
    def __init__(self, settings: LstmSettings, weights: Weights, sequences: Sequences) -> None:
        super().__init__(weights, sequences)
        self.settings = settings
        self.activity = _activity(settings, self.rows)
        self.activity.units[0] = FIRST_ACTIVATION * self.activity.real
        self.epochs_left: int | None = None  # Counts down once the outputs are within the tolerance.

    def _run(self, order: Ints, learn: bool, tolerance: float = 0.0) -> int:
        parts = self.weights, self.activity, self.readout, self.sequences
        return _present(*parts, order, np.float32(self.settings.rate), tolerance, learn, self.chosen)

    def learn(self, order: Ints) -> None:
        if self.epochs_left is None:
            if (done := self._run(order, True, self.settings.tolerance)) == _NOT_YET:
                return
            order, self.epochs_left = order[done:], self.settings.extra_epochs
        self._run(order[: self.epochs_left], True)
        self.epochs_left = max(0, self.epochs_left - len(order))

    def choose(self) -> Ints:
        self._run(self.once_through, False)
        return self.chosen


def _shape(settings: LstmSettings) -> Shape:
    units = mask(settings.blocks, settings.blocks, settings.blocks, settings.hidden)
    return Shape(units, units, units[2 * padded(settings.blocks) :])


class Lstm(NetworkLearner[LstmSettings]):
    name = "lstm"
    label = "LSTM"
    about = (
        "The Long Short-Term Memory of 1997. Its cells hold a value unchanged behind gates that it learns."
    )
    settings_type = LstmSettings
    tunable = {"rate": 10, "blocks": 3, "spread": 10}

    @property
    def shuffles(self) -> bool:
        return self.settings.shuffle

    def cost(self, workload: Workload) -> float:
        units = 3 * padded(self.settings.blocks) + padded(self.settings.hidden)
        weights = units * (units + 2 * workload.doors + 2)
        epochs = self.settings.epochs
        if self.settings.tolerance and workload.trials <= 3:  # So few are soon learned.
            epochs = min(epochs, 2000)
        return 0.001 + 3e-8 * weights + workload.steps * (9e-6 + epochs * (8e-8 + 6e-11 * weights))

    def initial_weights(self, inputs: int, outputs: int, random: np.random.Generator) -> Weights:
        weights = draw_weights(_shape(self.settings), inputs, outputs, self.settings.spread, random)
        biases, blocks = weights.from_input[-1], self.settings.blocks
        biases[:blocks] += np.resize(INPUT_GATE_BIASES, blocks)
        biases[padded(blocks) :][:blocks] += OUTPUT_GATE_BIAS
        return weights

    def network(self, weights: Weights, sequences: Sequences) -> LstmNetwork:
        return LstmNetwork(self.settings, weights, sequences)

    @property
    def memory(self) -> Sequence[Units]:
        blocks = self.settings.blocks
        return [
            Units("Block states", blocks, -NOISY_STATE, NOISY_STATE),
            Units("Input gates", blocks, first=FIRST_ACTIVATION),
            Units("Output gates", blocks, first=FIRST_ACTIVATION),
            Units("Block outputs", blocks, -1, first=FIRST_ACTIVATION),
            Units("Hidden units", self.settings.hidden, first=FIRST_ACTIVATION),
        ]

    def step(self, weights: Weights, inputs: Floats, rows: Floats, outputs: Floats) -> None:
        activity = _activity(self.settings, len(rows) - 1)
        activity.states[:], activity.units[:] = np.hsplit(rows, [padded(self.settings.blocks)])
        _step_each(weights, activity, inputs, outputs)
        rows[:] = np.hstack([activity.states, activity.units])
