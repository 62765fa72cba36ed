"""Figures that set groups side by side."""

import html
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from engine.studies.comparing import Sample
from engine.studies.statistics import Curve
from engine.studies.study import Group
from engine.studies.sweep import Sweep, as_typed
from engine.studies.sweep_summary import Effect, pooled
from engine.words import listing
from labsite.experiments.charts import (
    COLOURS,
    DASHES,
    MOST_POINTS,
    Chart,
    Series,
    Trace,
    axes,
    band,
    curve,
    evenly_spaced,
    numbers,
    whiskers,
)

MOST_BANDS = 8  # More would hide the curves.


def against_setting(sweep: Sweep, name: str, title: str, effects: Sequence[Effect]) -> Chart:
    """Each group's mean at each value of one swept setting. Groups that no setting changed start hidden."""
    values = sweep.values(name)
    numeric = all(type(value) in (int, float) for value in values)
    traces, counts, drawn = [], set(), Counter[int]()
    any_changed = not all(effect.is_unchanged for effect in effects)
    for effect in sorted(effects, key=lambda effect: (effect.group.number, effect.is_unchanged)):
        by_value, group = pooled(effect, name), effect.group
        at = [value for value in (sorted(values) if numeric else values) if as_typed(value) in by_value]
        means = [by_value[as_typed(value)].estimate for value in at]
        counts |= {len(sample.values) for sample in by_value.values()}
        trace = Series(group.label, group.number).trace(
            uid=group.key,
            x=at if numeric else list(map(as_typed, at)),
            y=numbers([each.mean for each in means]),
            error_y=whiskers(means),
            mode="lines+markers" if numeric else "markers",
            visible="legendonly" if effect.is_unchanged and any_changed else True,
        )
        traces.append(_told_apart(trace, drawn[group.number]))
        drawn[group.number] += 1
    unit, measure = sweep.studies[0].scale.unit, sweep.studies[0].measure
    caption = f"Means over {_span(counts)} {unit}s each, with 95% confidence intervals." if counts else ""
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


def series_for(named: Sequence[tuple[str, Group]]) -> list[Series]:
    """An agent keeps its colour, unless it is here twice and there are colours enough for every group."""
    apart = len({group.number for _, group in named}) < len(named) <= COLOURS
    return [
        Series(_plain(name), order if apart else group.number) for order, (name, group) in enumerate(named)
    ]


def distributions(measure: str, groups: Sequence[Series], samples: Sequence[Sample]) -> Chart:
    traces = []
    for row, (series, sample) in enumerate(zip(groups, samples, strict=True)):
        trace = series.trace(type="box", uid=str(row), x=numbers(sample.values), y0=row, orientation="h")
        trace |= {
            "boxpoints": "all",
            "pointpos": 0,
            "jitter": 0.6,
            "boxmean": True,
            "fillcolor": "rgba(0,0,0,0)",
        }
        trace["line"] = {"color": series.colour, "width": 1.3}
        trace["marker"] |= {"size": 7 if len(sample.values) < 100 else 4, "opacity": 0.65}
        traces.append(trace | {"hoveron": "points", "hovertemplate": "%{x}<extra></extra>"})
    ticks = {"tickvals": list(range(len(groups))), "ticktext": [series.label for series in groups]}
    rows = ticks | {"range": [len(groups) - 0.5, -0.5], "zeroline": False, "showgrid": False}
    counts = _span({len(sample.values) for sample in samples})
    caption = f"Every result is a point ({counts} a group). Boxes span the quartiles; dashes mark the mean."
    layout = axes(measure, "Group", y=rows) | {"showlegend": False}
    lines = sum(series.label.count("<br>") + 1.4 for series in groups)
    return Chart("distributions", "Every result", caption, "", traces, layout, height=round(5 + 1.2 * lines))


def overlaid(named: Sequence[tuple[Series, Curve]], layout: dict[str, Any]) -> Chart:
    bands, lines, drawn = [], [], Counter[int]()
    for order, (series, each) in enumerate(named):
        x, mean, low, high, _ = (column[evenly_spaced(len(column))] for column in each)
        bands.append(band(series, x, low, high) | {"uid": f"band-{order}"})
        lines.append(_told_apart(curve(series, x, mean, uid=f"curve-{order}"), drawn[series.number]))
        drawn[series.number] += 1
    counts = _span({int(count) for _, each in named for count in (each.results.min(), each.results.max())})
    caption = f"Means of {counts} results each; bands are 95% confidence intervals."
    if len(named) > MOST_BANDS:
        bands, caption = [], f"Means of {counts} results each. The CSV has their 95% confidence intervals."
    if any(len(each.x) > MOST_POINTS for _, each in named):
        caption += f" {MOST_POINTS} evenly spaced points are drawn; the CSV has all."
    height = 18 + sum(series.label.count("<br>") + 1 for series, _ in named) * 3 // 4
    return Chart(
        "curves", "While learning", caption, "", bands + lines, layout | {"showlegend": True}, height
    )


def _told_apart(trace: Trace, repeat: int) -> Trace:
    """A later trace in a colour already used gets another marker, dash and width."""
    if repeat:
        trace["marker"]["symbol"] += ("-open", "-open-dot")[(repeat - 1) % 2]
        trace["line"]["dash"] = DASHES[(DASHES.index(trace["line"]["dash"]) + repeat) % COLOURS]
        trace["line"]["width"] = (1.2, 3.6)[(repeat - 1) % 2]
    return trace


def _plain(text: str) -> str:
    """Plotly reads tags in labels, so users' words are escaped; and it wraps no lines by itself."""
    return "<br>".join(html.escape(line, quote=False) for line in textwrap.wrap(text, 26, max_lines=4))


def _span(counts: set[int]) -> str:
    return " to ".join(f"{count:,}" for count in sorted({min(counts, default=0), max(counts, default=0)}))
