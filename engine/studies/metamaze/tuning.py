"""Tuning within an experiment. The run that finds a size's mazes then tunes the networks for that size."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.errors import InputError
from engine.learners.learner import Learner
from engine.learners.tuning import candidate_settings, with_settings
from engine.metamaze.regimes import Regime
from engine.seeds import derive_seed
from engine.state import State
from engine.studies.metamaze.config import MetamazeConfig, Size, too_slow
from engine.studies.metamaze.mazes import DiscoveryWork
from engine.studies.study import Record, Work

OWN = "tuning_"  # Begins the names in a checkpoint that are not those of the work before it.
SHARE_OF_FINDING = 0.02  # Of the progress.


class TuningRecord(NamedTuple):
    """One candidate on all the tuning mazes of a size. `settings` is JSON."""

    learner: str
    regime: str
    candidate: int
    settings: str
    correct: int
    total: int

    @property
    def success(self) -> float:
        return round(100 * self.correct / self.total, 3)

    @property
    def described(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in json.loads(self.settings).items())


def winner(records: Iterable[TuningRecord], learner: str, regime: str) -> TuningRecord | None:
    """The earliest of equals, so the given settings stay unless others do better."""
    own = (each for each in records if (each.learner, each.regime) == (learner, regime))
    return max(own, key=lambda each: (each.success, -each.candidate), default=None)


def tuned(learner: Learner[Any], regime: Regime, records: Iterable[TuningRecord]) -> Learner[Any]:
    best = winner(records, learner.name, regime)
    return with_settings(learner, json.loads(best.settings)) if best else learner


class TuningWork:
    """After `first`, find the tuning mazes, and then train one candidate on one of them a step."""

    def __init__(self, first: Work, config: MetamazeConfig, size: Size, state: State | None) -> None:
        own = {name.removeprefix(OWN): array for name, array in (state or {}).items() if name.startswith(OWN)}
        self.first, self.config = first, config
        self.finding = DiscoveryWork(config.tuning_discovery(size), own or None)
        self.entries = [
            (*each, number) for each in config.tuned for number in range(config.tuning.candidates)
        ]
        self.trained, self.correct, self.total = map(int, own.get("tally", np.zeros(3)))

    @property
    def progress(self) -> float:
        if (found := (self.first.progress + self.finding.progress) / 2) < 1:
            return SHARE_OF_FINDING * found
        return float(
            1 - (1 - SHARE_OF_FINDING) * (1 - self.trained / len(self.entries) / len(self.finding.best))
        )

    def advance(self) -> Sequence[Record]:
        if self.first.progress < 1:
            return self.first.advance()
        if self.finding.progress < 1:
            self.finding.advance()
            return []
        discovery, numbers = self.finding.discovery, list(self.finding.best)
        entry, place = divmod(self.trained, len(numbers))
        regime, given, candidate = self.entries[entry]
        settings = candidate_settings(given, candidate)
        learner, seed = with_settings(given, settings), derive_seed(discovery.seed, "training", place)
        task = self.config.task(discovery.candidate(numbers[place]).maze(), regime, given.name)
        if refusal := too_slow(learner, task.workload):
            raise InputError(refusal)
        score = learner.test(learner.train(task, seed).state, task, seed)
        self.trained += 1
        self.correct, self.total = self.correct + sum(score.correct), self.total + sum(score.total)
        if place + 1 < len(numbers):
            return []
        record = TuningRecord(given.name, regime, candidate, json.dumps(settings), self.correct, self.total)
        self.correct = self.total = 0
        return [record]

    def save(self) -> State:
        own = self.finding.save() | {"tally": np.array([self.trained, self.correct, self.total])}
        return self.first.save() | {OWN + name: array for name, array in own.items()}
