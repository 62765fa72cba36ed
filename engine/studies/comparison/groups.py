"""The groups of some experiments that can be compared, each with its results and its missing runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.studies.comparing import Sample
from engine.studies.measures import Measure, measured
from engine.studies.study import Group, Line, Outputs, RunSpec, Study


@dataclass(frozen=True)
class Source:
    """An experiment, or some of its conditions."""

    number: int
    name: str
    study: Study[Any]
    outputs: Mapping[int, Outputs]  # By condition.
    failed: Sequence[RunSpec] = ()
    unfinished: Sequence[RunSpec] | None = None  # None, if only the results can tell.

    @cached_property
    def results(self) -> dict[int, list[Line]]:
        return {condition: each.lines("results") for condition, each in self.outputs.items()}


class Entry(NamedTuple):
    key: str
    source: int
    condition: int
    condition_name: str
    sample: Sample
    parts: dict[str, str]  # What it can be chosen by: {"Experiment": "Mine", "Agent": "Memory"}.
    failed: int
    unfinished: int


def entries(sources: Sequence[Source], measure: Measure) -> list[Entry]:
    """Every planned group, even one with no result yet."""
    names = Counter(source.name for source in sources)
    return [
        entry
        for source in sources
        for name in [source.name if names[source.name] == 1 else f"{source.name} (no. {source.number})"]
        for condition in source.outputs
        for entry in _entries(source, name, condition, measure)
    ]


def _entries(source: Source, name: str, condition: int, measure: Measure) -> Iterator[Entry]:
    study, lines = source.study.conditions()[condition], source.results[condition]

    def counted(runs: Iterable[RunSpec]) -> Counter[Group]:
        return Counter(filter(None, map(study.group_of, runs)))

    planned = Counter(study.planned_groups.values())
    try:
        found = {each.group: each for each in measured(study, source.outputs[condition], lines, measure)}
        placed = study.placed(lines, source.outputs[condition]) if source.unfinished is None else ()
        finished = Counter(group for group, _, _ in placed)
    except (LookupError, ValueError, TypeError, ArithmeticError, OSError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise InputError(f"{name}: its results do not fit its settings: {cause!s:.200}") from error
    failed, unfinished = (
        counted(run for run in runs or () if run.condition == condition)
        for runs in (source.failed, source.unfinished)
    )
    if source.unfinished is None and study.scale.unit == "run":
        unfinished = planned - finished
    for group in sorted(planned, key=lambda each: (study.scale_of(each).world, each.number)):
        yield Entry(
            key=f"{source.number}.{condition}.{group.key}",
            source=source.number,
            condition=condition,
            condition_name=source.study.describe(condition),
            sample=found.get(group, Sample(group, measure.on(study.scale_of(group)), [], [])),
            parts={"Experiment": name, **source.study.typed(condition), **dict(group.parts)},
            failed=failed[group],
            unfinished=unfinished[group],
        )


def varying(among: Sequence[Entry]) -> dict[str, list[str]]:
    """The parts in which these groups differ, each with its values."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in among:
        for part, value in entry.parts.items():
            values[part][value] = None
    return {part: list(own) for part, own in values.items() if len(own) > 1}


def names_of(offered: Sequence[Entry]) -> dict[str, str]:
    """Each group's name by its key, without the parts that all share."""
    parts = [(each.parts["Experiment"], each.condition_name, each.sample.group.label) for each in offered]
    varies = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
    return {
        entry.key: " · ".join(part for part, shown in zip(own, varies, strict=True) if part and shown)
        or own[2]
        for entry, own in zip(offered, parts, strict=True)
    }
