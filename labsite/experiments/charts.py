"""Figures as plain Plotly dictionaries. static/charts.js draws them and fills in `var(--name)` colours."""

import html
import json
import zlib
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.studies.statistics import Estimate

Trace = dict[str, Any]

# By a Series' number: its colour in base.css, and its marker. Those that share a colour are in two studies.
_LOOKS = (
    *((0, "square"), (1, "triangle-up"), (2, "circle"), (3, "diamond")),
    *((4, "cross"), (5, "x"), (6, "triangle-down"), (7, "hourglass")),
    *((6, "triangle-left"), (7, "bowtie"), (8, "star-diamond"), (9, "triangle-right")),
    *((3, "diamond-tall"), (4, "star-triangle-up"), (5, "star-square")),
    *((10, "diamond-wide"), (11, "hexagram"), (4, "triangle-sw")),
)
_STOUT = ("square", "circle", "diamond", "hourglass", "bowtie")  # The others look small at the same size.
_FILLS = ("", "-open", "-open-dot")
DASHES = (
    "solid",
    "7px,4px",
    "2px,3px",
    "9px,3px,2px,3px",
    "17px,5px",
    "2px,8px",
    "9px,3px,2px,3px,2px,3px",
    "5px,2px,5px,9px",
)
POINT = (
    "987654321"  # In place of a run's key or a number, which `reverse` takes it for. charts.js has it too.
)
MOST_POINTS = 400  # On one curve.
MARKERS_A_LINE = 6
MOST_IN_ONE_COLOUR = 4  # Where a figure has no other colour.


class Series(NamedTuple):
    """An agent or learner, whose number fixes colour and marker, so that colour is never the only cue.

    `variant` counts the experiments or conditions that it is drawn in. It fixes the dash, and every other
    one has open markers.
    """

    label: str
    number: int
    variant: int = 0

    @property
    def colour(self) -> str:
        return f"var(--series-{_LOOKS[self.number % len(_LOOKS)][0]})"

    @property
    def uid(self) -> str:
        return f"{self.number}-{self.variant}"

    def trace(self, **fields: Any) -> Trace:
        lap, place = divmod(self.number, len(_LOOKS))
        symbol = _LOOKS[place][1] + _FILLS[(lap + self.variant % 2) % len(_FILLS)]
        size = 8 if symbol.split("-open")[0] in _STOUT else 10
        return {
            "type": "scatter",
            "name": self.label,
            "legendgroup": f"{self.label} {self.uid}",
            "line": {"color": self.colour, "dash": DASHES[self.variant % len(DASHES)], "width": 2},
            "marker": {"color": self.colour, "symbol": symbol, "size": size, "line": {"color": self.colour}},
        } | fields


def told_apart(groups: Sequence[tuple[str, int, Hashable]]) -> list[Series]:
    """From each group's label, its agent's number, and its experiment or condition. No two look alike.

    Where dashes alone would have to tell too many apart, each group has a colour and marker of its own.
    """
    variants = list(dict.fromkeys(variant for _, _, variant in groups))
    series = [Series(plain(label), number, variants.index(variant)) for label, number, variant in groups]
    most = len(DASHES) if len({each.number for each in series}) > 1 else MOST_IN_ONE_COLOUR
    if len(variants) <= most and len({each.uid for each in series}) == len(series):
        return series
    return [each._replace(number=order) for order, each in enumerate(series)]


def plain(text: str) -> str:
    """Users' words as a label. Plotly would read tags in them, and fill in %{...}."""
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def name_key(label: str) -> str:
    """Under this, an address holds a group's new name. It is short, however long the label."""
    return f"name-{zlib.crc32(label.encode()):x}"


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
        rows = self.layout.get("yaxis", {}).get("ticktext", [])
        named = [trace["name"] for trace in self.traces if "name" in trace and trace.get("showlegend", True)]
        names = {name: name_key(name) for name in (*rows, *named)}
        figure = {"data": list(map(_marked, self.traces)), "layout": self.layout, "names": names}
        return json.dumps(figure, allow_nan=False, separators=(",", ":"))


def _marked(trace: Trace) -> Trace:
    """A bare line in a series' colour gets a few of its markers."""
    marker = trace.get("marker")
    if (
        trace.get("mode") != "lines"
        or not marker
        or marker.get("color") != trace.get("line", {}).get("color")
    ):
        return trace
    return trace | {"mode": "lines+markers", "marker": marker | {"maxdisplayed": MARKERS_A_LINE}}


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
    return series.trace(x=numbers(x), y=numbers(y), uid=f"curve-{series.uid}", mode="lines") | fields


def band(series: Series, x: ArrayLike, low: ArrayLike, high: ArrayLike) -> Trace:
    """The area between `low` and `high`, where they are numbers."""
    known = ~np.isnan(np.asarray(low, np.float64))
    x, low, high = (np.asarray(each)[known] for each in (x, low, high))
    return series.trace(
        x=numbers(x) + numbers(x)[::-1],
        y=numbers(high) + numbers(low)[::-1],
        uid=f"band-{series.uid}",
        mode="none",
        fill="toself",
        fillcolor=series.colour,
        opacity=0.16,
        showlegend=False,
        hoverinfo="skip",
    )


def count_range(counts: set[int]) -> str:
    return " to ".join(f"{count:,}" for count in sorted({min(counts, default=0), max(counts, default=0)}))


def published(series: Series, x: ArrayLike, y: ArrayLike, source: str) -> Trace:
    """An author's values, as open stars in the colour of ours."""
    return series.trace(
        x=numbers(x),
        y=numbers(y),
        uid=f"published-{series.uid}",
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
