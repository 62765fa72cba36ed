"""A training's test trials, as the links that open their replays."""

import json
from typing import NamedTuple

from engine.studies.metamaze.runs import TrainingRecord, Treatment
from labsite.experiments.scope import Scope


class TrialLink(NamedTuple):
    number: int
    name: str
    correct: int
    total: int
    url: str

    @property
    def outcome(self) -> str:
        if not self.total:
            return "untried"
        return "passed" if self.correct == self.total else "mixed" if self.correct else "failed"


class TrialGrid(NamedTuple):
    """The trials of one training, grouped by instance."""

    record: TrainingRecord
    instances: list[list[TrialLink]]


def trial_grid(scope: Scope, treatment: Treatment, record: TrainingRecord) -> TrialGrid:
    key = treatment.run_key(record.maze)
    doors = 1 if treatment.regime == "plain" else treatment.size.doors
    instances: dict[int, list[TrialLink]] = {}
    for number, (_, correct, total) in enumerate(json.loads(record.trials)):
        instance, door = divmod(number, doors)
        name = f"instance {instance}" + ("" if treatment.regime == "plain" else f", door {door}")
        url = scope.url("maze-replay", key, record.maze, number)
        instances.setdefault(instance, []).append(TrialLink(number, name, correct, total, url))
    return TrialGrid(record, list(instances.values()))


def first_failure(scope: Scope, treatment: Treatment, records: list[TrainingRecord]) -> str | None:
    """The replay of the least often passed trial in the first maze that was not mastered."""
    if not (record := next((each for each in records if each.correct < each.total), None)):
        return None
    links = [
        link for instance in trial_grid(scope, treatment, record).instances for link in instance if link.total
    ]
    worst = min(links, key=lambda link: link.correct / link.total)
    return f"{worst.url}?try=failed"  # A learner that draws its doors may pass it on another try.
