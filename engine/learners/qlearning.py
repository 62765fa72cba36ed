"""Q-learning, the baseline: its only state is the mark of the room that it is in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiling import kernel
from engine.learners.agent import LearnerAgent
from engine.learners.learner import Choice, Learner, Score, Trained, ladder
from engine.metamaze.lessons import Lessons
from engine.metamaze.regimes import INNER_MARKS, Task, Trial, Workload
from engine.seeds import derive_seed
from engine.settings import Settings, setting
from engine.state import State

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


class QSettings(Settings):
    """Q-learning"""

    trials: int = setting(200, "Training trials", "Walks led by the teacher.", "study", ge=1, le=100_000)
    test_trials: int = setting(
        200, "Test trials", "Walks that draw each door in proportion to its value.", "study", ge=1, le=10_000
    )
    rate: float = setting(0.9, "Learning rate", "Each instance's rate at first.", "paper", gt=0, le=1)
    decay: float = setting(
        0.9, "Rate decay", "Multiplies an instance's rate after each of its trials.", "study", gt=0, le=1
    )
    discount: float = setting(0.9, "Discount", "What a reward one move later is worth.", "paper", ge=0, le=1)
    minimum: float = setting(
        0.001, "Minimum value", "Values start here and never fall below it.", "paper", ge=1e-9, le=1
    )


class Walks(NamedTuple):
    """Trial t makes the moves `starts[t]` to `starts[t + 1]`, the last of which reaches the goal."""

    starts: Ints
    marks: Ints
    doors: Ints
    instances: Ints


def _walks(trials: Sequence[Trial]) -> Walks:
    moves = [step for trial in trials for step in trial.steps[:-1]]
    return Walks(
        np.cumsum([0, *(len(trial.steps) - 1 for trial in trials)]),
        np.array([move.mark for move in moves]),
        np.array([move.door for move in moves]),
        np.array([trial.path for trial in trials]),
    )


@kernel
def _learn(
    values: Floats, walks: Walks, trials: Ints, rates: Floats, decay: float, discount: float, minimum: float
) -> None:
    """Follow the teacher through `trials`. `values` is (marks, doors); `rates` has one entry an instance."""
    for trial in trials:
        instance, end = walks.instances[trial], walks.starts[trial + 1]
        for move in range(walks.starts[trial], end):
            worth = 1.0
            if move + 1 < end:
                worth = 0.0
                for later in values[walks.marks[move + 1]]:
                    worth = max(worth, discount * later)
            mark, door = walks.marks[move], walks.doors[move]
            values[mark, door] = max(
                minimum, values[mark, door] + rates[instance] * (worth - values[mark, door])
            )
        rates[instance] *= decay


def _shares(values: Floats, marks: NDArray[Any]) -> Floats:
    """The chance of each door at each move: (moves, doors)."""
    seen = values[marks]
    return np.asarray(seen / seen.sum(axis=1, keepdims=True))


def _drawn(values: Floats, marks: NDArray[Any], fractions: Floats) -> Ints:
    bounds = _shares(values, np.arange(len(values))).cumsum(axis=1)[marks, :-1]
    return np.asarray((bounds <= fractions[:, None]).sum(axis=1))


def _attempt(values: Floats, walks: Walks, trials: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """The door drawn at every move of each attempt, one attempt after another, and whether each passed."""
    lengths = np.diff(walks.starts)[trials]
    firsts = np.cumsum(lengths) - lengths
    moves = np.arange(lengths.sum()) + np.repeat(walks.starts[trials] - firsts, lengths)
    doors = _drawn(values, walks.marks[moves], random.random(len(moves)))
    return doors, np.logical_and.reduceat(doors == walks.doors[moves], firsts)


class QLearning(Learner[QSettings]):
    name = "qlearning"
    label = "Q-learning"
    about = "The baseline. It knows only which room it is in, and remembers nothing of the way there."
    settings_type = QSettings
    regimes = ("plain", "context")
    unit = "trials"

    @property
    def samples(self) -> bool:
        return True

    @property
    def checkpoints(self) -> Sequence[int]:
        return ladder(self.settings.trials)

    def cost(self, workload: Workload) -> float:
        moves = workload.steps / workload.trials
        trials = 1.6e-8 * self.settings.trials + 3e-8 * len(self.checkpoints) * self.settings.test_trials
        return 0.001 + 2e-6 * workload.steps + moves * trials

    def stored_bytes(self, workload: Workload) -> float:
        return 500 + 8 * (workload.rooms + INNER_MARKS) * workload.doors

    def train(self, task: Task, seed: int) -> Trained:
        given, walks, testing = self.settings, _walks(task.training), _walks(task.testing)
        values = np.full((task.marks, task.doors), given.minimum)
        rates = np.full(walks.instances.max() + 1, given.rate)
        order = np.random.default_rng(seed).integers(len(task.training), size=given.trials)
        curve = []
        for trials in np.split(order, self.checkpoints[:-1]):
            _learn(values, walks, trials, rates, given.decay, given.discount, given.minimum)
            curve.append(float(self._sit_test(values, testing, seed)[1].mean()))
        return Trained({"values": values}, curve)

    def test(self, state: State, task: Task, seed: int) -> Score:
        return Score.of_attempts(task, *self._sit_test(state["values"], _walks(task.testing), seed))

    def _sit_test(self, values: Floats, walks: Walks, seed: int) -> tuple[Ints, Ints]:
        random = np.random.default_rng(derive_seed(seed, "test"))
        trials = random.integers(len(walks.instances), size=self.settings.test_trials)
        return trials, _attempt(values, walks, trials, random)[1]

    def replay(self, state: State, task: Task, trial: int, seed: int) -> list[Choice]:
        values, walks = state["values"], _walks([task.testing[trial]])
        doors, _ = _attempt(values, walks, np.array([0]), np.random.default_rng(seed))
        choices = []
        for door, right, mark, shares in zip(
            doors, walks.doors, walks.marks, _shares(values, walks.marks), strict=True
        ):
            choices.append(Choice(int(door), shares.tolist(), {"Door values": values[mark].tolist()}))
            if door != right:
                break
        return choices

    def agent(self, state: State, task: Task) -> LearnerAgent:
        return LearnerAgent(
            Lessons.of(task, task.testing),
            lambda seen, memory, draws: (_drawn(state["values"], seen[:, 0], draws.uniform()), memory),
            columns=[],
            first=np.zeros(0),
            samples=True,
        )
