"""The groups of an experiment that can be compared, each with its results and its missing runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.studies.comparing import Sample, samples
from engine.studies.study import Group
from engine.studies.sweep import Sweep
from labsite.experiments.models import Status
from labsite.experiments.scope import Scope


class Entry(NamedTuple):
    key: str
    scope: Scope
    sample: Sample
    parts: dict[
        str, str
    ]  # What it can be chosen by: {"Experiment": "Mine", "boards": "40", "Agent": "Memory"}.
    failed: int
    unfinished: int


def conditions(scope: Scope) -> list[Scope]:
    return [scope.within(number) for number in scope.study.conditions()] if scope.is_sweep else [scope]


def entries(scopes: Sequence[Scope]) -> list[Entry]:
    """Every planned group, even one with no result yet."""
    names = Counter(scope.experiment.name for scope in scopes)
    return [
        entry
        for scope in scopes
        for name, number in [(scope.experiment.name, scope.experiment.pk)]
        for entry in _entries(scope, name if names[name] == 1 else f"{name} (no. {number})")
    ]


def _entries(scope: Scope, name: str) -> Iterator[Entry]:
    statuses: dict[int, dict[Group, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    parts, whole = {part.condition: part for part in conditions(scope)}, scope.experiment.study
    studies = {number: part.study for number, part in parts.items()}
    for run, status in scope.rows.statuses():
        if group := studies[run.condition].group_of(run):
            statuses[run.condition][group][status] += 1
    for number, study in studies.items():
        found = {sample.group: sample for sample in samples(study, scope.rows.within(number))}
        swept = whole.typed(number) if isinstance(whole, Sweep) else {}
        for group in sorted(statuses[number], key=lambda each: (study.scale_of(each).world, each.number)):
            count = statuses[number][group]
            yield Entry(
                key=f"{scope.experiment.pk}.{number}.{group.key}",
                scope=parts[number],
                sample=found.get(group, Sample(group, study.scale_of(group), [], [])),
                parts={"Experiment": name, **swept, **dict(group.parts)},
                failed=count[Status.FAILED],
                unfinished=count.total() - count[Status.DONE] - count[Status.FAILED],
            )


def varying(among: Sequence[Entry]) -> dict[str, list[str]]:
    """The parts in which these groups differ, each with its values."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in among:
        for part, value in entry.parts.items():
            values[part][value] = None
    return {part: list(own) for part, own in values.items() if len(own) > 1}
