"""Mona in metamazes: what she senses, and how she is trained and tested."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.gp.language import Integers
from engine.learners.agent import LearnerAgent
from engine.learners.learner import Choice, Learner, Score, Trained, ladder
from engine.learners.mona.agent import mona_agent
from engine.learners.mona.inspection import inspect
from engine.learners.mona.network import Lesson, Network, Sensed
from engine.learners.mona.settings import MonaSettings
from engine.metamaze.lessons import Lessons
from engine.metamaze.maze import ENTRY
from engine.metamaze.regimes import EXIT_MARK, Step, Task, Trial, Workload
from engine.seeds import derive_seed
from engine.state import State


class Mona(Learner[MonaSettings]):
    name = "mona"
    label = "Mona"
    about = (
        "A goal-seeking network. She grows a neuron for each sequence that works, and others to bridge them."
    )
    settings_type = MonaSettings
    unit = "trials"
    entry_in_door_trials = True
    measures = {
        "mediators": "Mediators kept",
        "mediators_proven": "Mediators ever credited with a success",
        "mediators_used": "Mediators used in the test",
    }

    @property
    def variant(self) -> str:
        given = self.settings
        ablations = {
            "no higher levels": not given.highest_level,
            "no subsumption": not given.subsumption,
            "sampled": self.samples,
        }
        return ", ".join([given.variant.replace("-", " "), *(name for name, on in ablations.items() if on)])

    @property
    def samples(self) -> bool:
        return self.settings.response == "sampled"

    def stored_bytes(self, workload: Workload) -> float:
        moves = min(workload.steps / workload.trials, self.settings.max_moves)
        return 2000 + self.settings.max_mediators * (23 + 5 * moves)

    @property
    def checkpoints(self) -> Sequence[int]:
        return ladder(self.settings.trials)

    def cost(self, workload: Workload) -> float:
        given, moves = self.settings, workload.steps / workload.trials
        births = min(moves, given.max_moves) * (1 + given.highest_level)
        if given.variant == "as-printed":
            births *= min(moves**2, given.max_mediators) / 8
        tests = len(self.checkpoints) * (given.test_trials if self.samples else workload.trials)
        each_mediator = given.trials * (1.7e-8 + 5e-10 * births) + 1e-8 * tests
        overhead = 0.002 + 2.2e-5 * workload.steps + 1.5e-5 * tests
        return overhead + moves * (2e-6 * given.trials + given.max_mediators * each_mediator)

    def train(self, task: Task, seed: int) -> Trained:
        network = self._network(task, seed)
        lessons, tests = _lessons(network, task.training), _tests(network, task)
        order, curve = self._order(task, seed), []
        for first, last in pairwise([0, *self.checkpoints]):
            network.teach([lessons[number] for number in order[first:last].tolist()])
            curve.append(float(self._sit_test(network, tests, seed)[1].mean()))
        return Trained(network.save(), curve)

    def _order(self, task: Task, seed: int) -> Integers:
        """Random trials; in modular training, blocks of maze trials and of door trials in turn."""
        random, count = np.random.default_rng(seed), self.settings.trials
        mazes = sum(trial.path is not None for trial in task.training)
        doors = len(task.training) - mazes
        at_doors = (np.arange(count) // self.settings.block % 2 == 1) & (doors > 0)
        return random.integers(np.where(at_doors, mazes, 0), np.where(at_doors, mazes + doors, mazes))

    def test(self, state: State, task: Task, seed: int) -> Score:
        network = self._network(task, seed, state)
        tests = _tests(network, task)
        _, used = network.sit(tests, np.full(len(tests), seed))
        measures = {
            "mediators": int(np.count_nonzero(state["length"])),
            "mediators_proven": int(np.count_nonzero(state["length"] * state["successes"])),
            "mediators_used": used,
        }
        return Score.of_attempts(task, *self._sit_test(network, tests, seed))._replace(measures=measures)

    def _sit_test(
        self, network: Network, tests: Sequence[Lesson], seed: int
    ) -> tuple[Integers, NDArray[np.bool_]]:
        """The trial of each attempt, and whether it passed."""
        random = np.random.default_rng(derive_seed(seed, "test"))
        trials = random.integers(len(tests), size=self.settings.test_trials)
        if self.samples:
            seeds = random.integers(2**48, size=len(trials))
            return trials, network.sit([tests[trial] for trial in trials], seeds)[0]
        return trials, network.sit(tests, np.zeros(len(tests), np.int64))[0][trials]

    def replay(self, state: State, task: Task, trial: int, seed: int) -> list[Choice]:
        network = self._network(task, seed, state)
        (lesson,) = _lessons(network, [task.testing[trial]])
        net, doors, shares = network.net, [], []
        for step, right in enumerate(task.testing[trial].steps[:-1], 1):
            doors.append(int(network.choose((lesson[0][:step], lesson[1][:step]), seed)[-1]))
            motives = net.motive[net.first_motor : net.first_receptor]
            shares.append((motives / (motives.sum() or 1)).tolist())
            if doors[-1] != right.door:
                break
        names = {network.receptors[_sensed(step)]: _name(step) for step in _steps(task)}
        names |= {net.first_motor + door: f"Door {door}" for door in range(task.doors)}
        details = inspect(network, lesson, doors, names)
        return [
            Choice(door, share, {}, detail)
            for door, share, detail in zip(doors, shares, details, strict=True)
        ]

    def agent(self, state: State, task: Task) -> LearnerAgent:
        return mona_agent(self._network(task, 0, state), Lessons.of(task, task.testing))

    def _network(self, task: Task, seed: int, state: State | None = None) -> Network:
        needs = {_sensed(step): float(step.goal) for step in _steps(task)}
        network = Network(self.settings, needs, task.doors, seed)
        if state:
            network.load(state)
        return network


def _steps(task: Task) -> list[Step]:
    return list(dict.fromkeys(step for trial in task.training + task.testing for step in trial.steps))


def _sensed(step: Step) -> Sensed:
    return step.mark, step.goal, *step.doors


def _lessons(network: Network, trials: Sequence[Trial]) -> list[Lesson]:
    return [network.lesson([(_sensed(step), step.door) for step in trial.steps]) for trial in trials]


def _tests(network: Network, task: Task) -> list[Lesson]:
    """Without the last step, which asks for nothing."""
    return [(receptors[:-1], motors[:-1]) for receptors, motors in _lessons(network, task.testing)]


def _name(step: Step) -> str:
    if step.goal:
        return "Goal"
    if step.room is None:
        return f"Start {step.doors.index(1)}"
    return "Entry" if step.room == ENTRY else "Exit" if step.mark == EXIT_MARK else f"Room {step.room}"
