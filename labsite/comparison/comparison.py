"""Chosen groups against a reference: their names, tests, finding and figures."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from engine.studies.comparing import Difference, compare
from engine.studies.statistics import Estimate, estimate
from labsite.comparison import figures
from labsite.comparison.groups import Entry
from labsite.experiments.charts import Chart
from labsite.experiments.study_pages import pages_for

LEVEL = 0.05


class Line(NamedTuple):
    name: str
    entry: Entry
    mean: Estimate | None
    difference: Difference | None

    @property
    def differs(self) -> bool:
        return self.difference is not None and self.difference.holm_p < LEVEL


@dataclass
class Comparison:
    offered: list[Entry]
    chosen: list[Entry]  # The reference first.

    @cached_property
    def names(self) -> dict[str, str]:
        """Each group's name, without the parts that all share."""
        experiments = {entry.scope.experiment for entry in self.offered}
        alike = len({each.name for each in experiments}) < len(experiments)
        parts = [
            (
                f"{entry.scope.experiment.name}{f' (no. {entry.scope.experiment.pk})' * alike}",
                entry.scope.condition_name,
                entry.sample.group.label,
            )
            for entry in self.offered
        ]
        varies = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
        return {
            entry.key: " · ".join(part for part, shown in zip(own, varies, strict=True) if part and shown)
            or own[2]
            for entry, own in zip(self.offered, parts, strict=True)
        }

    @cached_property
    def lines(self) -> list[Line]:
        reference, *others = (entry.sample for entry in self.chosen)
        return [
            Line(
                self.names[entry.key],
                entry,
                estimate(entry.sample.values) if entry.sample.values else None,
                gap,
            )
            for entry, gap in zip(self.chosen, [None, *compare(reference, others)], strict=True)
        ]

    def finding(self) -> str:
        tested = [(line, line.difference) for line in self.lines if line.difference]
        if not tested:
            return "A comparison needs two groups with at least two results each."
        clear = [pair for pair in tested if pair[0].differs]
        line, gap = max(clear or tested, key=lambda pair: abs(pair[1].difference))
        size = f"{gap.difference:+.2f} (95% interval {gap.low:+.2f} to {gap.high:+.2f})"
        reference = self.lines[0].name
        if not clear and abs(gap.effect) == 1:
            return (
                f"{line.name} is {'above' if gap.effect > 0 else 'below'} {reference} in every result, by "
                f"{size}, but the results are too few for a rank test to confirm it."
            )
        if len(tested) == 1:
            return (
                f"{line.name} {'differs' if clear else 'does not clearly differ'} from {reference}: {size}."
            )
        count = f"{len(clear) or 'None'} of {len(tested)} groups differ{'s' * (len(clear) < 2)} clearly"
        return f"{count} from {reference}. The largest gap is {size}, for {line.name}."

    def charts(self) -> list[Chart]:
        first = self.chosen[0].scope
        pages = pages_for(first.experiment.study_name)
        scopes = {entry.scope.path: entry.scope for entry in self.chosen}
        curves = {path: pages.curves(scope) for path, scope in scopes.items()}
        series = figures.series_for([(line.name, line.entry.sample.group) for line in self.lines])
        drawn = [
            (each, curves[entry.scope.path][entry.sample.group.key])
            for each, entry in zip(series, self.chosen, strict=True)
            if entry.sample.group.key in curves[entry.scope.path]
        ]
        spread = figures.distributions(first.study.measure, series, [entry.sample for entry in self.chosen])
        return [spread, *([figures.overlaid(drawn, pages.curve_axes)] if drawn else [])]
