"""What the page of a whole sweep shows."""

from collections.abc import Sequence

from engine.settings import declared_settings
from engine.studies.sweep import Sweep, as_typed
from engine.studies.sweep_summary import Effect, moves, pooled
from engine.words import listing
from labsite.experiments.charts import Chart, Trace, axes, count_range, numbers, told_apart, whiskers
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Page


def sweep_page(scope: Scope) -> Page:
    sweep = scope.study
    assert isinstance(sweep, Sweep)
    effects = sweep.effects(scope.rows)
    titles = {name: field.title or name for name, field in declared_settings(type(sweep.config))}
    # A figure is updated in place, so while the sweep runs the order must not change.
    idle = [name for name in sweep.swept if not any(moves(effect, name) for effect in effects)]
    swept = sweep.swept if scope.experiment.is_active else sorted(sweep.swept, key=idle.__contains__)
    charts = [against_setting(sweep, name, titles[name], effects) for name in swept]
    context = {"unit": sweep.studies[0].scale.unit, "conditions": list(map(scope.within, sweep.conditions()))}
    return Page(charts, context, sweep.summary_of(effects))


def against_setting(sweep: Sweep, name: str, title: str, effects: Sequence[Effect]) -> Chart:
    """Each group's mean at each value of one swept setting. Groups that no setting changed start hidden."""
    values = sweep.values(name)
    numeric = all(type(value) in (int, float) for value in values)
    traces, counts = [], set()
    any_changed = not all(effect.is_unchanged for effect in effects)
    effects = sorted(effects, key=lambda effect: (effect.group.number, effect.group.key))
    looks = told_apart([(each.group.label, each.group.number, each.group.context) for each in effects])
    for effect, series in zip(effects, looks, strict=True):
        by_value, group = pooled(effect, name), effect.group
        at = [value for value in (sorted(values) if numeric else values) if as_typed(value) in by_value]
        means = [by_value[as_typed(value)].estimate for value in at]
        counts |= {len(sample.values) for sample in by_value.values()}
        trace = series.trace(
            uid=group.key,
            x=at if numeric else list(map(as_typed, at)),
            y=numbers([each.mean for each in means]),
            error_y=whiskers(means),
            mode="lines+markers" if numeric else "markers",
            visible="legendonly" if effect.is_unchanged and any_changed else True,
        )
        traces.append(trace)
    unit, measure = sweep.studies[0].scale.unit, sweep.studies[0].measure
    caption = (
        f"Means over {count_range(counts)} {unit}s each, with 95% confidence intervals." if counts else ""
    )
    if others := [other for other in sweep.swept if other != name]:
        caption += (
            f" Conditions share seeds, so each {unit} counts once, as its mean over {listing(others)}; "
            "the table keeps them apart."
        )
    if any(trace["visible"] is not True for trace in traces):
        caption += " Groups that no setting changed are hidden; the legend shows them."
    x_axis: Trace = (
        {"tickvals": values} if numeric and len(values) < 12 else {} if numeric else {"type": "category"}
    )
    layout = axes(title, measure, x_axis) | {"showlegend": True}
    return Chart(name.replace(".", "-"), f"{measure} against {title}", caption, "results", traces, layout)
