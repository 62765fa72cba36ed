"""What every learner provides. docs/adding-a-learner.md walks through it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.metamaze.maze import Link, Maze, Path
from engine.metamaze.regimes import REGIMES, Regime, Task, Workload, make_task
from engine.playing.agent import Agent
from engine.playing.rollout import rollout
from engine.settings import Settings
from engine.state import State


class Trained(NamedTuple):
    """A learner after training. `state` is stored for every maze, so it holds only what testing needs.

    `curve` has, for each of the learner's `checkpoints`, the share of the test passed at that point.
    """

    state: State
    curve: Sequence[float]


class Score(NamedTuple):
    """For each trial of `task.testing`, how often it was passed and how often it was tried.

    `measures` has a value for each key of the learner's `measures`.
    """

    correct: Sequence[int]
    total: Sequence[int]
    measures: Mapping[str, float] = {}

    @classmethod
    def of_attempts(cls, task: Task, trials: NDArray[Any], passed: NDArray[Any]) -> Self:
        """From the test trial of each attempt, and whether that attempt passed."""
        size = len(task.testing)
        correct = np.bincount(trials[passed.astype(bool)], minlength=size)
        return cls(correct.tolist(), np.bincount(trials, minlength=size).tolist())


class Choice(NamedTuple):
    """One step of a replay.

    `outputs` has the strength of each door, from 0 to 1; a network may have more outputs than doors.
    `hidden` has named groups of values from -1 to 1. `detail` is JSON for the learner's own inspector.
    """

    door: int
    outputs: Sequence[float]
    hidden: Mapping[str, Sequence[float]] = {}
    detail: Any = None


@dataclass(frozen=True)
class Learner[SettingsT: Settings](ABC):
    """A way of learning, bound to its settings. Every method depends on its arguments alone."""

    name: ClassVar[str]  # In configs, tables and addresses.
    label: ClassVar[str]
    about: ClassVar[str]  # One sentence for a visitor.
    settings_type: ClassVar[type[Settings]]
    version: ClassVar[int] = 1  # Raise it with any change to what a seed gives, or to the trained state.
    regimes: ClassVar[tuple[Regime, ...]] = tuple(REGIMES)
    by_default: ClassVar[bool] = True  # Whether an experiment that names no learners has it.
    unit: ClassVar[str] = "epochs"  # What training is counted in.
    entry_in_door_trials: ClassVar[bool] = False  # Whether the original study showed it the entry there.
    measures: ClassVar[Mapping[str, str]] = {}  # Column name to title, for figures beyond success.
    tunable: ClassVar[Mapping[str, float]] = {}  # Settings that tuning may scale, up or down, by this much.
    settings: SettingsT

    @property
    def variant(self) -> str:
        """Which form of the learner these settings choose; blank if it has only one."""
        return ""

    @property
    def samples(self) -> bool:
        """Whether it chooses doors at random, so that two tries of one trial can differ."""
        return False

    def stored_bytes(self, workload: Workload) -> float:
        """The rough size of one trained state, for the estimate of storage."""
        return 1000

    @property
    @abstractmethod
    def checkpoints(self) -> Sequence[int]:
        """The amounts of training, in `unit`, at which the learning curve is measured: see `ladder`."""

    @abstractmethod
    def cost(self, workload: Workload) -> float:
        """Rough CPU seconds to train and test. Settings that cost too much are refused on this figure."""

    @abstractmethod
    def train(self, task: Task, seed: int) -> Trained:
        """Learn from `task.training`. Measuring the curve must not change what is learned."""

    @abstractmethod
    def test(self, state: State, task: Task, seed: int) -> Score: ...

    @abstractmethod
    def replay(self, state: State, task: Task, trial: int, seed: int) -> list[Choice]:
        """Walk `task.testing[trial]` with the code that tests, up to and including the first wrong door."""

    def agent(self, state: State, task: Task) -> Agent | None:
        """The trained learner in the Lessons of its test, for damage and the map: see LearnerAgent."""
        return None

    @classmethod
    def warm_up(cls) -> None:
        """Compile and load the kernels, by learning a maze of two rooms."""
        learner = cls(cls.settings_type())  # type: ignore[arg-type]
        link, path = Link(room=0, door=0, to=1), Path(rooms=(0, 1), doors=(0,))
        task = make_task(Maze(rooms=2, doors=2, goal=1, links=(link,), paths=(path,)), cls.regimes[0])
        state = learner.train(task, 0).state
        learner.test(state, task, 0)
        learner.replay(state, task, 0, 0)
        if agent := learner.agent(state, task):
            rollout(agent, agent.world.sample(1, 0))


def cell_name(group: str, number: int) -> str:
    """Of one value in a group of `Choice.hidden`: "Input gates" has "input gate 0"."""
    return f"{group.lower().removesuffix('s')} {number}"


def ladder(end: int) -> tuple[int, ...]:
    """1, 2, 5, 10, 20, 50 and so on, ending with `end`."""
    rungs = (step * 10**power for power in range(len(str(end))) for step in (1, 2, 5))
    return (*(rung for rung in rungs if rung < end), end)
