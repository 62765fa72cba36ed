"""What the recurrent networks share: their inputs and outputs, and how they are trained and tested."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiling import inlined
from engine.kernels.vectors import LANES, load, store
from engine.learners.agent import LearnerAgent
from engine.learners.layers import Floats, dot, logistic, padded, zeros
from engine.learners.learner import Choice, Learner, Score, Trained, cell_name, ladder
from engine.metamaze.lessons import Lessons
from engine.metamaze.regimes import Task, Trial, Workload
from engine.playing.agent import Cell, Memory
from engine.playing.draws import Draws
from engine.playing.world import Bytes
from engine.settings import Settings, setting
from engine.state import State

Ints = NDArray[np.int64]
NO_DOOR = -1
MIN_MARK_BITS, MIN_OUTPUTS = 4, 5  # As in the study, where 3-door mazes leave two outputs unused.
MAX_EPOCHS = 100_000
_EPOCHS_AT_ONCE = 1000  # Bounds the memory that the order of presentation takes.


class Sequences(NamedTuple):
    """Trial t is rows `starts[t]` to `starts[t + 1]`. `doors` has the teacher's door, or NO_DOOR.

    A row of `inputs` is the mark in binary, high bit first, then the door bits, then a 1 for the biases.
    """

    starts: Ints
    inputs: Floats
    doors: Ints


def encode(task: Task, trials: Sequence[Trial]) -> Sequences:
    """A trial's last room asks for nothing, and is not presented."""
    steps = [step for trial in trials for step in trial.steps[:-1]]
    return Sequences(
        np.cumsum([0, *(len(trial.steps) - 1 for trial in trials)]),
        _inputs(np.array([(step.mark, *step.doors) for step in steps]), task.marks),
        np.array([NO_DOOR if step.door is None else step.door for step in steps]),
    )


def _inputs(seen: NDArray[Any], marks: int) -> Floats:
    places = np.arange(max(MIN_MARK_BITS, (marks - 1).bit_length()))[::-1]
    bits = seen[:, :1] >> places & 1, seen[:, 1:], np.ones((len(seen), 1))
    return np.hstack(bits).astype(np.float32, order="C")


class Weights(NamedTuple):
    from_input: Floats  # (inputs, units)
    recurrent: Floats  # (units that feed back, units)
    to_output: Floats  # (outputs, units that outputs read)
    output_bias: Floats  # (outputs, padded)

    def zeroed(self) -> Weights:
        return Weights(*(zeros(*array.shape) for array in self))


class Shape(NamedTuple):
    """Which columns or rows of the padded weights are real: 1 for a unit, 0 for padding."""

    units: Floats
    feeding_back: Floats
    read_by_outputs: Floats


def mask(*groups: int) -> Floats:
    """1 for each unit of some groups that lie side by side, each padded."""
    return np.concatenate([np.arange(padded(size)) < size for size in groups]).astype(np.float32)


def draw_weights(
    shape: Shape, inputs: int, outputs: int, spread: float, random: np.random.Generator
) -> Weights:
    def draw(real: NDArray[Any]) -> Floats:
        weights = zeros(*real.shape)
        weights[real > 0] = random.uniform(-spread, spread, np.count_nonzero(real))
        return weights

    return Weights(
        draw(np.outer(np.ones(inputs), shape.units)),
        draw(np.outer(np.trim_zeros(shape.feeding_back, "b"), shape.units)),
        draw(np.outer(np.ones(outputs), shape.read_by_outputs)),
        draw(mask(outputs)),
    )


class Readout(NamedTuple):
    """The output layer through the latest trial: each array is (steps, outputs, padded)."""

    outputs: Floats
    errors: Floats


@inlined
def sum_outputs(weights: Weights, units: Floats, outputs: Floats) -> None:
    for output in range(len(weights.to_output)):
        outputs[output] = weights.output_bias[output] + dot(weights.to_output[output], units)


@inlined
def logistic_outputs(weights: Weights, units: Floats, outputs: Floats) -> None:
    sum_outputs(weights, units, outputs)
    squash(outputs)


@inlined
def squash(outputs: Floats) -> None:
    for at in range(0, len(outputs), LANES):
        store(outputs, at, logistic(load(outputs, at)))


@inlined
def squared_error(
    weights: Weights, outputs: Floats, door: int, rate: np.float32, errors: Floats
) -> np.float32:
    """Put minus `rate` times the slope of half the squared error in `errors`. Returns the largest miss."""
    worst = np.float32(0)
    for output in range(len(weights.to_output)):
        value = outputs[output]
        miss = np.float32(0) if door == NO_DOOR else np.float32(output == door) - value
        errors[output] = rate * miss * value * (np.float32(1) - value)
        worst = max(worst, abs(miss))
    return worst


@inlined
def add_errors(bias: Floats, errors: Floats, outputs: int) -> None:
    for output in range(outputs):
        bias[output] += errors[output]


@inlined
def strongest(weights: Weights, outputs: Floats) -> int:
    best = 0
    for output in range(1, len(weights.to_output)):
        if outputs[output] > outputs[best]:
            best = output
    return best


class Network(ABC):
    """Weights at work on some trials, with the memory that their kernel needs."""

    def __init__(self, weights: Weights, sequences: Sequences, rows: int | None = None) -> None:
        """The working memory has `rows` rows; by default one for each step of the longest trial."""
        self.weights, self.sequences = weights, sequences
        self.rows = rows or int(np.diff(sequences.starts).max())
        self.readout = Readout(*(zeros(self.rows, len(weights.output_bias)) for _ in Readout._fields))
        self.once_through = np.arange(len(sequences.starts) - 1).reshape(1, -1)
        self.chosen = np.empty_like(sequences.doors)

    @abstractmethod
    def learn(self, order: Ints) -> None:
        """Train on the trials in `order`, one row an epoch."""

    @abstractmethod
    def choose(self) -> Ints:
        """The largest output at every step of every trial."""

    def hidden(self, step: int) -> Mapping[str, Floats]:
        """What is worth seeing after a step besides memory, once it has chosen for a single trial."""
        return {}

    def passed(self) -> NDArray[np.bool_]:
        return np.logical_and.reduceat(self.choose() == self.sequences.doors, self.sequences.starts[:-1])


class Units(NamedTuple):
    """A group that a step reads from the one before. Noise in it runs from `least` to `most`."""

    name: str
    size: int
    least: float = 0
    most: float = 1
    first: float = 0


class NetworkSettings(Settings):
    epochs: int


def epochs_setting(default: int, source: Any) -> Any:
    return setting(default, "Epochs", "Passes over all the training trials.", source, ge=1, le=MAX_EPOCHS)


class NetworkLearner[SettingsT: NetworkSettings](Learner[SettingsT]):
    """It chooses its largest output. A trial is passed if that is the teacher's door at every step."""

    @abstractmethod
    def initial_weights(self, inputs: int, outputs: int, random: np.random.Generator) -> Weights: ...

    @abstractmethod
    def network(self, weights: Weights, sequences: Sequences) -> Network: ...

    @property
    @abstractmethod
    def memory(self) -> Sequence[Units]: ...

    @abstractmethod
    def step(self, weights: Weights, inputs: Floats, rows: Floats, outputs: Floats) -> None:
        """One step of many trials. Row 2t has trial t's groups of memory, each padded; it fills the next."""

    @property
    def shuffles(self) -> bool:
        """Whether each epoch presents the trials in a new order."""
        return False

    def stored_bytes(self, workload: Workload) -> float:
        return 1200 + _weight_bytes(self)

    @property
    def checkpoints(self) -> Sequence[int]:
        return ladder(self.settings.epochs)

    def train(self, task: Task, seed: int) -> Trained:
        random = np.random.default_rng(seed)
        training = encode(task, task.training)
        testing = training if task.testing is task.training else encode(task, task.testing)
        weights = self.initial_weights(training.inputs.shape[1], max(MIN_OUTPUTS, task.doors), random)
        pupil, examinee = self.network(weights, training), self.network(weights, testing)
        curve, done = [], 0
        for checkpoint in self.checkpoints:
            while epochs := min(checkpoint - done, _EPOCHS_AT_ONCE):
                order = pupil.once_through.repeat(epochs, axis=0)
                if self.shuffles:
                    random.permuted(order, axis=1, out=order)
                pupil.learn(order)
                done += epochs
            curve.append(np.count_nonzero(examinee.passed()) / len(task.testing))
        return Trained(weights._asdict(), curve)

    def test(self, state: State, task: Task, seed: int) -> Score:
        passed = self.network(Weights(**state), encode(task, task.testing)).passed()
        return Score(passed.astype(int).tolist(), [1] * len(passed))

    def replay(self, state: State, task: Task, trial: int, seed: int) -> list[Choice]:
        sequence = encode(task, [task.testing[trial]])
        network = self.network(Weights(**state), sequence)
        choices = []
        for step, door in enumerate(network.choose().tolist()):
            outputs = network.readout.outputs[step, : len(network.weights.to_output)].tolist()
            hidden = {name: values.tolist() for name, values in network.hidden(step).items()}
            choices.append(Choice(door, outputs, hidden))
            if door != sequence.doors[step]:
                break
        return choices

    def agent(self, state: State, task: Task) -> LearnerAgent:
        weights, real = Weights(**state), mask(*(group.size for group in self.memory)) > 0
        units = [(group, number) for group in self.memory for number in range(group.size)]

        def step(seen: Bytes, memory: Memory, draws: Draws) -> tuple[Ints, Memory]:
            rows, outputs = zeros(2 * len(seen), len(real)), zeros(len(seen), len(weights.output_bias))
            rows[::2, real] = memory
            self.step(weights, _inputs(seen, task.marks), rows, outputs)
            return outputs[:, : len(weights.to_output)].argmax(axis=1), rows[1::2, real]

        return LearnerAgent(
            Lessons.of(task, task.testing, len(weights.to_output)),
            step,
            [Cell(cell_name(group.name, number), group.least, group.most, False) for group, number in units],
            np.array([group.first for group, _ in units], np.float32),
            work=40_000 + 20 * weights.recurrent.size,
        )


@lru_cache(maxsize=256)
def _weight_bytes(learner: NetworkLearner[Any]) -> int:
    return sum(array.nbytes for array in learner.initial_weights(16, 8, np.random.default_rng(0)))
