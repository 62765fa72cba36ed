"""Figures that set groups side by side."""

import html
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from engine.studies.comparing import Sample
from engine.studies.statistics import Curve
from engine.studies.study import Group
from labsite.experiments.charts import (
    COLOURS,
    MOST_POINTS,
    Chart,
    Series,
    axes,
    band,
    count_range,
    curve,
    evenly_spaced,
    numbers,
    told_apart,
)

MOST_BANDS = 8  # More would hide the curves.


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
    counts = count_range({len(sample.values) for sample in samples})
    caption = f"Every result is a point ({counts} a group). Boxes span the quartiles; dashes mark the mean."
    layout = axes(measure, "Group", y=rows) | {"showlegend": False}
    lines = sum(series.label.count("<br>") + 1.4 for series in groups)
    return Chart("distributions", "Every result", caption, "", traces, layout, height=round(5 + 1.2 * lines))


def overlaid(named: Sequence[tuple[Series, Curve]], layout: dict[str, Any]) -> Chart:
    bands, lines, drawn = [], [], Counter[int]()
    for order, (series, each) in enumerate(named):
        x, mean, low, high, _ = (column[evenly_spaced(len(column))] for column in each)
        bands.append(band(series, x, low, high) | {"uid": f"band-{order}"})
        lines.append(told_apart(curve(series, x, mean, uid=f"curve-{order}"), drawn[series.number]))
        drawn[series.number] += 1
    counts = count_range(
        {int(count) for _, each in named for count in (each.results.min(), each.results.max())}
    )
    caption = f"Means of {counts} results each; bands are 95% confidence intervals."
    if len(named) > MOST_BANDS:
        bands, caption = [], f"Means of {counts} results each. The CSV has their 95% confidence intervals."
    if any(len(each.x) > MOST_POINTS for _, each in named):
        caption += f" {MOST_POINTS} evenly spaced points are drawn; the CSV has all."
    height = 18 + sum(series.label.count("<br>") + 1 for series, _ in named) * 3 // 4
    return Chart(
        "curves", "While learning", caption, "", bands + lines, layout | {"showlegend": True}, height
    )


def _plain(text: str) -> str:
    """Plotly reads tags in labels, so users' words are escaped; and it wraps no lines by itself."""
    return "<br>".join(html.escape(line, quote=False) for line in textwrap.wrap(text, 26, max_lines=4))
