"""Figures of a metamaze experiment: pure functions from its results to charts."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from engine.metamaze.regimes import REGIMES, Regime
from engine.studies.metamaze.published import paper_figure
from engine.studies.metamaze.results import Averaging, Point, Results, Success
from engine.studies.metamaze.runs import Treatment
from engine.words import listing
from labsite.experiments.charts import Chart, Series, Trace, axes, band, curve, published, published_key

PORTEGYS = "Portegys (archived)"
PASSED = "Trials passed, %"
PERCENT = {"range": [-3, 104], "dtick": 20, "hoverformat": ".1f"}
FEWEST_MAZES = 3  # Fewer give an interval as tall as the figure.
AVERAGES: dict[Averaging, str] = {"pooled": "All trials pooled", "per-maze": "Means of each maze's success"}


def series_of(results: Results, learner: str) -> Series:
    return Series(results.config.label(learner), results.config.place("learners", learner))


def overview(results: Results, averaging: Averaging) -> Chart:
    """A bar for each learner in each regime, over all sizes."""
    config, traces, ticks, headings, counts = results.config, [], {}, [], []
    row = 0.0
    for regime in config.regimes:
        if not config.learners_in(regime):
            continue
        heading = {
            "text": f"<b>{REGIMES[regime]}</b>",
            "y": row,
            "x": 0,
            "xanchor": "left",
            "showarrow": False,
        }
        headings.append(heading)
        for learner in config.learners_in(regime):
            row += 1
            ticks[row] = results.config.learner(learner).label
            if not results.sizes_of(learner, regime):
                continue
            series, value = series_of(results, learner), results.success(learner, regime, averaging=averaging)
            counts.append(value.mazes)
            traces.append(bar(series.label, series.colour, row, value))
            if (authors := results.archived(learner, regime)) is not None:
                star = published(series, [authors], [row], PORTEGYS)
                star["marker"]["color"] = "var(--ink)"
                traces.append(
                    star | {"uid": f"star-{row:.0f}", "hovertemplate": f"%{{x}}<extra>{PORTEGYS}</extra>"}
                )
        row += 1.4
    rows = {"tickvals": list(ticks), "ticktext": list(ticks.values()), "range": [row - 0.6, -0.7]}
    layout = axes(
        PASSED, "Learner", PERCENT | {"range": [0, 104]}, rows | {"showgrid": False, "zeroline": False}
    )
    layout |= {"annotations": headings, "barmode": "overlay"}
    caption = averages_caption(averaging, counts, "bar", traces)
    return Chart("overview", "All sizes together", caption, "overall", _with_key(traces), layout)


def bar(label: str, colour: str, row: float, value: Success) -> Trace:
    return {
        "type": "bar",
        "orientation": "h",
        "uid": f"bar-{row:.0f}",
        "x": [value.success],
        "y": [row],
        "width": 0.72,
        "marker": {"color": colour, "opacity": 0.8},
        "error_x": _whiskers([value]) | {"color": "var(--ink)"},
        "showlegend": False,
        "hovertemplate": f"%{{x}}% over {value.mazes} mazes<extra>{label}</extra>",
    }


def comparison(results: Results, regime: Regime, doors: int, averaging: Averaging, href: str) -> Chart:
    """One of the paper's Figures 8 to 13, or success against delay. A point opens its first mazes' run."""
    config, traces, counts = results.config, [], []
    sizes = [size for size in config.sizes if size.doors == doors]
    rooms, learners = [size.rooms for size in sizes], config.learners_in(regime)
    span = max(rooms) - min(rooms) or 5
    apart = min(span / 45, *((high - low) / (len(learners) + 2) for low, high in pairwise([-span, *rooms])))
    for place, learner in enumerate(learners):
        series = series_of(results, learner)
        nudge = (place - (len(learners) - 1) / 2) * apart  # Keeps equal scores from hiding each other.
        done = [size for size in sizes if size in results.sizes_of(learner, regime)]
        values = [results.success(learner, regime, size, averaging) for size in done]
        counts += [value.mazes for value in values]
        traces.append(
            curve(
                series,
                [size.rooms + nudge for size in done],
                [value.success for value in values],
                mode="lines+markers",
                error_y=_whiskers(values) | {"color": series.colour},
                text=[
                    f"{size.rooms} rooms, {value.mazes} mazes"
                    for size, value in zip(done, values, strict=True)
                ],
                customdata=[Treatment(learner, regime, size).run_key(0) for size in done],
                meta={"href": href},
                hovertemplate="%{y}%, %{text}",
            )
        )
        authors = {size.rooms + nudge: results.archived(learner, regime, [size]) for size in sizes}
        if stars := {x: y for x, y in authors.items() if y is not None}:
            traces.insert(0, published(series, list(stars), list(stars.values()), PORTEGYS))
    figure = None if config.has_corridors else paper_figure(regime, doors)
    title = f"{REGIMES[regime]}, {doors} door{'s' * (doors > 1)}" + (f" (Figure {figure})" if figure else "")
    x = {"tickvals": rooms, "range": [min(rooms) - span / 8, max(rooms) + span / 8]}
    caption = averages_caption(averaging, counts, "point", traces) + " Click a point to see its trials."
    if config.has_corridors:
        x["range"] = ends = [0, max(rooms) + span / 20]
        traces.append(_guess(ends, doors))
    layout = axes("Delay, in rooms of corridor" if config.has_corridors else "Rooms", PASSED, x, PERCENT)
    return Chart(f"{regime}-{doors}", title, caption, "success", _with_key(traces), layout)


def _guess(ends: Sequence[float], doors: int) -> Trace:
    return {
        "type": "scatter",
        "uid": "guess",
        "name": "A guess at the exit",
        "x": list(ends),
        "y": [round(100 / doors, 3)] * 2,
        "mode": "lines",
        "line": {"color": "var(--muted)", "dash": "dot", "width": 1.2},
        "hoverinfo": "skip",
    }


def by_length(results: Results, regime: Regime) -> Chart:
    lines = {
        learner: [point for point in results.by_length(learner, regime) if point.value.mazes >= FEWEST_MAZES]
        for learner in results.tested(regime)
    }
    caption = (
        f"Trials of all sizes, pooled by the length of their path. Lengths met in under {FEWEST_MAZES} mazes "
        f"are in the CSV only. {_bands_caption(lines.values())}"
    )
    lengths = [point.at for points in lines.values() for point in points]
    span = max(lengths, default=0) - min(lengths, default=0)
    layout = axes(
        "Rooms in the path",
        PASSED,
        {"tickformat": "d", "tick0": 0, "dtick": max(1, math.ceil(span / 12))},
        PERCENT,
    )
    return Chart(
        f"length-{regime}",
        f"{REGIMES[regime]}, by path length",
        caption,
        "lengths",
        _banded(results, lines),
        layout,
    )


def learning_curves(results: Results, regime: Regime) -> Chart:
    lines = {learner: results.curve(learner, regime) for learner in results.tested(regime)}
    units: dict[str, list[str]] = {}
    for learner in lines or results.config.learners_in(regime):
        units.setdefault(results.config.learner(learner).unit, []).append(
            results.config.learner(learner).label
        )
    counted = ", and in ".join(f"{unit} for {listing(labels)}" for unit, labels in units.items())
    caption = f"The test, repeated as training goes on, in {counted}. {_bands_caption(lines.values())}"
    layout = axes(f"Training, in {' or '.join(units)}", PASSED, {"type": "log", "dtick": 1}, PERCENT)
    return Chart(
        f"curves-{regime}",
        f"{REGIMES[regime]}, while learning",
        caption,
        "curves",
        _banded(results, lines),
        layout,
    )


def _banded(results: Results, lines: dict[str, list[Point]]) -> list[Trace]:
    bands, curves = [], []
    for learner, points in lines.items():
        series = series_of(results, learner)
        if sure := [(at, value.low, value.high) for at, value in points if value.mazes >= FEWEST_MAZES]:
            bands.append(band(series, *zip(*sure, strict=True)))
        line = curve(
            series, [at for at, _ in points], [value.success for _, value in points], mode="lines+markers"
        )
        line["marker"]["size"] = 6
        hover = "%{y}% at %{x}, %{customdata} mazes"
        curves.append(line | {"customdata": [value.mazes for _, value in points], "hovertemplate": hover})
    return bands + curves


def _whiskers(values: Sequence[Success]) -> dict[str, Any]:
    def reach(value: Success, end: float | None) -> float | None:
        return None if end is None or value.mazes < FEWEST_MAZES else round(abs(end - value.success), 3)

    above, below = (
        [reach(value, value.high) for value in values],
        [reach(value, value.low) for value in values],
    )
    return {
        "type": "data",
        "symmetric": False,
        "array": above,
        "arrayminus": below,
        "thickness": 1.2,
        "width": 3,
    }


def _has_stars(traces: list[Trace]) -> bool:
    return any(trace.get("marker", {}).get("symbol") == "star-open" for trace in traces)


def _with_key(traces: list[Trace]) -> list[Trace]:
    return [*traces, published_key(PORTEGYS) | {"showlegend": True}] if _has_stars(traces) else traces


def _mazes(counts: Sequence[int]) -> str:
    fewest, most = min(counts), max(counts)
    return f"{fewest} to {most} mazes" if fewest < most else f"{most} maze{'s' * (most > 1)}"


def averages_caption(averaging: Averaging, counts: Sequence[int], mark: str, traces: list[Trace]) -> str:
    if not counts:
        return "Waiting for the first results."
    pooled = " Portegys' values are pooled." if averaging != "pooled" and _has_stars(traces) else ""
    return f"{AVERAGES[averaging]}, {_mazes(counts)} a {mark}; whiskers are 95% confidence intervals.{pooled}"


def _bands_caption(lines: Iterable[list[Point]]) -> str:
    counts = [point.value.mazes for points in lines for point in points]
    return f"Bands are 95% confidence intervals, over {_mazes(counts)} a point." if counts else ""
