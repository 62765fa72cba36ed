"""The groups of an experiment that can be compared, each with its results and its missing runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from engine.studies.comparing import Sample, samples
from engine.studies.study import Group
from labsite.experiments.models import Status
from labsite.experiments.scope import Scope


class Entry(NamedTuple):
    scope: Scope
    sample: Sample
    failed: int
    unfinished: int

    @property
    def key(self) -> str:
        return f"{self.scope.experiment.pk}.{self.scope.condition}.{self.sample.group.key}"


def conditions(scope: Scope) -> list[Scope]:
    return [scope.within(number) for number in scope.study.conditions()] if scope.is_sweep else [scope]


def entries(scope: Scope) -> Iterator[Entry]:
    """Every planned group, even one with no result yet."""
    statuses: dict[int, dict[Group, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    parts = {part.condition: part for part in conditions(scope)}
    studies = {number: part.study for number, part in parts.items()}
    for run, status in scope.rows.statuses():
        if group := studies[run.condition].group_of(run):
            statuses[run.condition][group][status] += 1
    for number, part in parts.items():
        found = {sample.group: sample for sample in samples(part.study, scope.rows.within(number))}
        for group, count in sorted(statuses[number].items(), key=lambda item: item[0].number):
            unfinished = count.total() - count[Status.DONE] - count[Status.FAILED]
            yield Entry(part, found.get(group, Sample(group, [], [])), count[Status.FAILED], unfinished)
