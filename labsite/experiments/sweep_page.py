"""What the page of a whole sweep shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

from engine.settings import as_typed, declared_settings
from engine.studies.sweep import Sweep
from engine.studies.sweep_summary import Effect, describe, moves, pooled
from engine.words import listing
from labsite.experiments.charts import Chart, Trace, axes, count_range, numbers, plain, told_apart, whiskers
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Page

MOST_LINES = 40  # In an interaction plot.
MOST_INTERACTIONS = 3
CROWDED = 6  # Beyond so many groups, those that no setting changed start hidden.


def sweep_page(scope: Scope, asked: str) -> Page:
    sweep = scope.study
    assert isinstance(sweep, Sweep)
    measure, measures, effects = sweep.measured(scope.rows, asked)
    # A figure is updated in place, so while the sweep runs the order must not change.
    idle = [name for name in sweep.swept if not any(moves(effect, name) for effect in effects)]
    swept = sweep.swept if scope.experiment.is_active else sorted(sweep.swept, key=idle.__contains__)
    figures = Figures(sweep, measure.title, sorted(effects, key=lambda each: (each.group.number, each.group)))
    groups = len({sweep.studies[0].group_of(run) for run in sweep.studies[0].runs()} - {None})
    pairs = [sorted(pair, key=figures.suits_an_axis, reverse=True) for pair in combinations(swept, 2)]
    pairs = [pair for pair in pairs if groups * len(sweep.values(pair[1])) <= MOST_LINES]
    charts = [figures.against(*names) for names in (*pairs[:MOST_INTERACTIONS], *zip(swept))]
    context = {
        "unit": sweep.studies[0].scale.unit,
        "conditions": list(map(scope.within, sweep.conditions())),
        "measure": measure,
        "measures": measures,
    }
    return Page(charts, context, sweep.summary_of(effects, measure.title))


@dataclass(frozen=True)
class Figures:
    sweep: Sweep
    measure: str
    effects: Sequence[Effect]

    def is_numeric(self, name: str) -> bool:
        return all(type(value) in (int, float) for value in self.sweep.values(name))

    def suits_an_axis(self, name: str) -> tuple[int, bool]:
        return len(self.sweep.values(name)), self.is_numeric(name)

    def against(self, name: str, *by: str) -> Chart:
        """Each group's mean at each value of one setting; with `by`, a line for each value of another."""
        values, numeric = self.sweep.values(name), self.is_numeric(name)
        places = {as_typed(value): value for value in (sorted(values) if numeric else values)}
        splits = product(*([(other, as_typed(value)) for value in self.sweep.values(other)] for other in by))
        lines = list(product(self.effects, map(dict, splits)))
        looks = told_apart(
            [
                (self._label(effect, where), effect.group.number, (effect.group.context, *where.values()))
                for effect, where in lines
            ]
        )
        hides = len(self.effects) > CROWDED and not all(effect.is_unchanged for effect in self.effects)
        traces, counts = [], set()
        for (effect, where), series in zip(lines, looks, strict=True):
            by_value = pooled(effect, name, where)
            at = [typed for typed in places if typed in by_value]
            means = [by_value[typed].estimate for typed in at]
            counts |= {len(sample.values) for sample in by_value.values()}
            traces.append(
                series.trace(
                    uid=f"{effect.group.key}-{series.variant}",
                    x=[places[typed] if numeric else plain(typed) for typed in at],
                    y=numbers([each.mean for each in means]),
                    error_y=whiskers(means),
                    mode="lines+markers" if numeric or by or series.variant > 1 else "markers",
                    visible="legendonly" if effect.is_unchanged and hides else True,
                )
            )
        titles = {key: field.title or key for key, field in declared_settings(type(self.sweep.config))}
        ticks: Trace = {"zeroline": False} | ({"tickvals": values} if len(values) < 12 else {})
        layout = axes(plain(titles[name]), plain(self.measure), ticks if numeric else {"type": "category"})
        layout |= {"showlegend": True, "scattermode": "group", "scattergap": 0.8}  # Whiskers side by side.
        title = f"{self.measure} against {titles[name]}" + "".join(f", by {titles[each]}" for each in by)
        key = "-by-".join((name, *by)).replace(".", "-")
        is_hidden = any(trace["visible"] is not True for trace in traces)
        return Chart(key, title, self._caption(counts, (name, *by), is_hidden), "results", traces, layout)

    def _label(self, effect: Effect, where: dict[str, str]) -> str:
        return f"{effect.group.label} · {describe(where)}" if where else effect.group.label

    def _caption(self, counts: set[int], shown: Sequence[str], is_hidden: bool) -> str:
        unit, caption = self.sweep.studies[0].scale.unit, ""
        if counts:
            caption = f"Means over {count_range(counts)} {unit}s each, with 95% confidence intervals."
        if len(shown) > 1:
            caption += (
                " Where a group's lines are not parallel, one setting's effect may depend on the other."
            )
        if others := [other for other in self.sweep.swept if other not in shown]:
            caption += (
                f" Conditions share seeds, so each {unit} counts once, as its mean over {listing(others)}; "
                "the table keeps them apart."
            )
        return caption + " Groups that no setting changed are hidden; the legend shows them." * is_hidden
