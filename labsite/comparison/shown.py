"""What the site adds to a comparison: its experiments as stored, their curves, and the figures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from engine.studies.comparison.comparison import Comparison, Line
from engine.studies.comparison.groups import Source, names_of
from engine.studies.measures import RecordedOutputs
from engine.studies.statistics import Curve
from labsite.comparison import figures
from labsite.experiments.charts import Chart, told_apart
from labsite.experiments.models import Status
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Learning, pages_for


def conditions(scope: Scope) -> list[Scope]:
    return [scope.within(number) for number in scope.study.conditions()] if scope.is_sweep else [scope]


def source_of(scope: Scope) -> Source:
    experiment, statuses = scope.experiment, list(scope.rows.statuses())
    return Source(
        experiment.pk,
        experiment.name,
        experiment.study,
        {
            part.condition: RecordedOutputs(part.study, scope.rows.within(part.condition))
            for part in conditions(scope)
        },
        failed=[run for run, status in statuses if status == Status.FAILED],
        unfinished=[run for run, status in statuses if status not in (Status.DONE, Status.FAILED)],
    )


@dataclass(frozen=True)
class Shown:
    comparison: Comparison
    scopes: Mapping[int, Scope]  # By the number of their source.
    asked_curve: str

    @cached_property
    def lines(self) -> list[tuple[Line, Scope]]:
        lines = self.comparison.lines
        return [(line, self.scopes[line.entry.source].within(line.entry.condition)) for line in lines]

    @property
    def curves(self) -> Mapping[str, Learning]:
        return pages_for(self.lines[0][1].experiment.study_name).curves

    @cached_property
    def learning(self) -> tuple[str, list[tuple[Line, Curve]]]:
        """The kind of curve that was asked for; else the first that every group with results has."""
        scopes, best = {scope.path: scope for _, scope in self.lines}, ("", list[tuple[Line, Curve]]())
        for kind in [self.asked_curve] if self.asked_curve in self.curves else self.curves:
            found = {path: self.curves[kind].read(scope) for path, scope in scopes.items()}
            own = [(line, found[scope.path].get(line.entry.sample.group.key)) for line, scope in self.lines]
            drawn = [(line, curve) for line, curve in own if curve]
            if not best[0] or len(drawn) > len(best[1]):
                best = kind, drawn
            if all(curve or not line.entry.sample.values for line, curve in own):
                break
        return best

    def charts(self) -> list[Chart]:
        """With the groups' first names, by which charts.js finds their new ones."""
        entries, names = self.comparison.choice.groups, names_of(self.comparison.offered)
        looks = told_apart(
            [
                (names[each.key], group.number, (each.source, each.condition, group.context))
                for each in entries
                for group in [each.sample.group]
            ]
        )
        series = {entry.key: each for entry, each in zip(entries, looks, strict=True)}
        charts = [figures.distributions(self.comparison.measure.title, looks, [e.sample for e in entries])]
        kind, curves = self.learning
        if curves:
            drawn = [(series[line.entry.key], curve) for line, curve in curves]
            charts.append(figures.overlaid(drawn, self.curves[kind].axes))
        return charts
