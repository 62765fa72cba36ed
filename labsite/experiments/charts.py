"""Figures as plain Plotly dictionaries. static/charts.js draws them and fills in `var(--name)` colours."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.studies.statistics import Estimate

Trace = dict[str, Any]

DASHES = (
    "dot",
    "dashdot",
    "solid",
    "dash",
    "longdash",
    "longdashdot",
    "9px,3px,2px,3px,2px,3px",
    "5px,2px,5px,8px",
)
_SYMBOLS = ("square", "triangle-up", "circle", "diamond", "cross", "x", "triangle-down", "hourglass")
COLOURS = len(DASHES)
POINT = (
    "987654321"  # In place of a run's key or a number, which `reverse` takes it for. charts.js has it too.
)
MOST_POINTS = 400  # On one curve.


class Series(NamedTuple):
    """An agent type or learner. Its number fixes colour, dash and marker, so colour is never the only cue."""

    label: str
    number: int

    @property
    def colour(self) -> str:
        return f"var(--series-{self.number % COLOURS})"

    def trace(self, **fields: Any) -> Trace:
        style = self.number % COLOURS
        return {
            "type": "scatter",
            "name": self.label,
            "legendgroup": self.label,
            "line": {"color": self.colour, "dash": DASHES[style], "width": 2.2},
            "marker": {"color": self.colour, "symbol": _SYMBOLS[style], "size": 8},
        } | fields


class Chart(NamedTuple):
    """A figure with its words. `table` names the CSV that holds its numbers.

    A trace with `meta={"href": ADDRESS}` links each point, its `customdata` standing in for POINT there.
    """

    key: str
    title: str
    caption: str
    table: str
    traces: Sequence[Trace]
    layout: dict[str, Any]
    height: int = 0  # In rem, where the content needs more than the usual.

    def as_json(self) -> str:
        return json.dumps(
            {"data": self.traces, "layout": self.layout}, allow_nan=False, separators=(",", ":")
        )


def numbers(values: ArrayLike) -> list[Any]:
    """A short JSON list. Four decimals are finer than any pixel; the CSV has them all."""
    return list(np.round(np.asarray(values), 4).tolist())


def evenly_spaced(count: int) -> list[int]:
    """The places of the points to draw: all, or an even spread where a figure has no room for them."""
    return sorted({*np.linspace(0, count - 1, min(count, MOST_POINTS)).round().astype(int).tolist()})


def whiskers(means: Sequence[Estimate]) -> Trace:
    """Each mean's interval, which stops where its scale does."""
    ends = [(each.mean, *(each.interval or (each.mean, each.mean))) for each in means]
    above, below = [high - mean for mean, _, high in ends], [mean - low for mean, low, _ in ends]
    return {"symmetric": False, "array": numbers(above), "arrayminus": numbers(below), "thickness": 1.2}


def axes(x_title: str, y_title: str, x: Trace | None = None, y: Trace | None = None) -> dict[str, Any]:
    return {
        "xaxis": {"title": {"text": x_title}} | (x or {}),
        "yaxis": {"title": {"text": y_title}, "rangemode": "tozero"} | (y or {}),
    }


def curve(series: Series, x: ArrayLike, y: ArrayLike, **fields: Any) -> Trace:
    return series.trace(x=numbers(x), y=numbers(y), uid=f"curve-{series.number}", mode="lines") | fields


def band(series: Series, x: ArrayLike, low: ArrayLike, high: ArrayLike) -> Trace:
    """The area between `low` and `high`, where they are numbers."""
    known = ~np.isnan(np.asarray(low, np.float64))
    x, low, high = (np.asarray(each)[known] for each in (x, low, high))
    return series.trace(
        x=numbers(x) + numbers(x)[::-1],
        y=numbers(high) + numbers(low)[::-1],
        uid=f"band-{series.number}",
        mode="none",
        fill="toself",
        fillcolor=series.colour,
        opacity=0.16,
        showlegend=False,
        hoverinfo="skip",
    )


def told_apart(trace: Trace, repeat: int) -> Trace:
    """A later trace in a colour already used gets another marker, dash and width."""
    if repeat:
        trace["marker"]["symbol"] += ("-open", "-open-dot")[(repeat - 1) % 2]
        trace["line"]["dash"] = DASHES[(DASHES.index(trace["line"]["dash"]) + repeat) % COLOURS]
        trace["line"]["width"] = (1.2, 3.6)[(repeat - 1) % 2]
    return trace


def count_range(counts: set[int]) -> str:
    return " to ".join(f"{count:,}" for count in sorted({min(counts, default=0), max(counts, default=0)}))


def published(series: Series, x: ArrayLike, y: ArrayLike, source: str) -> Trace:
    """An author's values, as open stars in the colour of ours."""
    return series.trace(
        x=numbers(x),
        y=numbers(y),
        uid=f"published-{series.number}",
        mode="markers",
        marker=_star(series.colour),
        showlegend=False,
        cliponaxis=False,
        hovertemplate=f"%{{y}}<extra>{series.label}, {source}</extra>",
    )


def published_key(source: str) -> Trace:
    """The legend's one entry for all the stars."""
    return {
        "type": "scatter",
        "x": [None],
        "y": [None],
        "mode": "markers",
        "name": source,
        "marker": _star("var(--ink)"),
    }


def _star(colour: str) -> dict[str, Any]:
    return {"symbol": "star-open", "size": 13, "color": colour, "line": {"width": 1.6}}
