"""Figures that set groups side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.studies.comparing import Sample
from engine.studies.statistics import Curve
from labsite.experiments.charts import (
    MOST_POINTS,
    Chart,
    Series,
    Trace,
    axes,
    band,
    count_range,
    curve,
    evenly_spaced,
    numbers,
    plain,
)

ALL_BANDS_OPACITY = 0.45  # Where they all overlap, the lines must still show in grey.
MOST_BANDS = 8  # More would hide the curves.


def distributions(measure: str, groups: Sequence[Series], samples: Sequence[Sample]) -> Chart:
    traces = []
    for row, (series, sample) in enumerate(zip(groups, samples, strict=True)):
        trace = series.trace(type="box", uid=str(row), y0=row, orientation="h")
        trace |= _box(sample.values) | {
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
    title, caption = "Every result", f"Every result is a point ({counts} a group)."
    if any(len(sample.values) > MOST_POINTS for sample in samples):
        title = "The spread of results"
        caption = (
            f"Of {counts} results a group, at most {MOST_POINTS} are points, evenly spaced by rank from the "
            "lowest to the highest. The boxes and the CSV have all."
        )
    caption += " Boxes span the quartiles; dashes mark the mean."
    layout = axes(plain(measure), "", y=rows) | {"showlegend": False}
    return Chart("distributions", title, caption, "", traces, layout)


def _box(values: Sequence[float]) -> Trace:
    """Plotly makes a box from its points. If some are left out, it is given the box that all would make."""
    if len(values) <= MOST_POINTS:
        return {"x": numbers(values)}
    ranked = np.sort(values)
    low, median, high = np.quantile(ranked, [0.25, 0.5, 0.75], method="hazen")
    near = ranked[(low - 1.5 * (high - low) <= ranked) & (ranked <= high + 1.5 * (high - low))]
    box = {"lowerfence": min(near[0], low), "q1": low, "median": median, "q3": high}
    box |= {"upperfence": max(near[-1], high), "mean": ranked.mean()}
    points = numbers(ranked[evenly_spaced(len(ranked))])
    return {name: numbers([value]) for name, value in box.items()} | {"x": [points]}


def overlaid(named: Sequence[tuple[Series, Curve]], layout: dict[str, Any]) -> Chart:
    bands, lines = [], []
    for series, each in named:
        x, mean, low, high, _ = (column[evenly_spaced(len(column))] for column in each)
        bands.append(band(series, x, low, high) | {"opacity": min(0.16, ALL_BANDS_OPACITY / len(named))})
        lines.append(curve(series, x, mean))
    counts = count_range(
        {int(count) for _, each in named for count in (each.results.min(), each.results.max())}
    )
    caption = f"Means of {counts} results each; bands are 95% confidence intervals."
    if len(named) > MOST_BANDS:
        bands, caption = [], f"Means of {counts} results each. The CSV has their 95% confidence intervals."
    if any(len(each.x) > MOST_POINTS for _, each in named):
        caption += f" {MOST_POINTS} evenly spaced points are drawn; the CSV has all."
    return Chart("curves", "While learning", caption, "", bands + lines, layout | {"showlegend": True})
