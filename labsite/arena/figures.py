"""The arena's figures: pure functions from results to charts."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from engine.studies.arena.curves import mean_curve
from engine.studies.arena.horizon import Course
from engine.studies.arena.matrix import Standing, TaskRow, ceiling_of
from engine.words import figure
from labsite.arena.histories import Learning
from labsite.experiments.charts import Chart, Series, Trace, axes, band, count_range, curve, numbers

SCORE = "Held-out score"
MOST_BANDS = 3  # A run often succeeds or sticks, so bands are wide, and more would hide the curves.


class Effort(NamedTuple):
    field: str  # Of Learning.
    name: str
    axis: str
    table: str
    note: str

    @property
    def axes(self) -> dict[str, Any]:
        log = {"type": "log", "dtick": 1, "tickformat": "~s" if self.field == "steps" else "~f"}
        return axes(f"{self.axis} (log scale)", SCORE, log, {"hoverformat": ".2f", "rangemode": "normal"})


STEPS = Effort("steps", "world steps", "World steps in training", "generations", "")
SECONDS = Effort(
    "seconds", "CPU time", "CPU seconds", "times", " Times are measured, and depend on the machine."
)
EFFORTS = STEPS, SECONDS


def series_of(standing: Standing) -> Series:
    return Series(standing.learner.label, standing.group.number)


def learners_curves(row: TaskRow, learning: Mapping[str, Sequence[Learning]], effort: Effort) -> Chart:
    """`learning` is by each standing's key."""
    bands, lines, counts = [], [], set()
    for standing in row.standings:
        if histories := [getattr(each, effort.field) for each in learning[standing.group.key]]:
            x, mean, low, high, runs = mean_curve(histories, standing.scale.least, standing.scale.most)
            bands.append(band(series_of(standing), x, low, high))
            hover = {"customdata": runs.tolist(), "hovertemplate": "%{y} (%{customdata} runs)"}
            lines.append(curve(series_of(standing), x, mean, **hover))
            counts |= set(runs.tolist())
    caption = "No run has reported yet."
    if counts:
        caption = f"Means over {count_range(counts)} run{'s' * (counts != {1})} each"
        if len(row.standings) > MOST_BANDS:
            bands, caption = [], f"{caption}; a cell of the matrix shows how its runs differ."
        else:
            caption += "; bands are 95% confidence intervals." if max(counts) >= 3 else "; bands need three."
        caption += " A run that has ended keeps its last score."
    return _against(effort, row, caption, bands + lines)._replace(
        key=f"{row.task.key}-{effort.field}", title=f"{row.task.label}, by {effort.name}", height=25
    )


def runs_curves(row: TaskRow, standing: Standing, learning: Sequence[Learning], effort: Effort) -> Chart:
    traces = [
        curve(series_of(standing), history.efforts, history.scores, uid=f"run-{each.replicate}", opacity=0.7)
        | {"name": f"Replicate {each.replicate}", "showlegend": False}
        for each in learning
        for history in [getattr(each, effort.field)]
    ]
    return _against(effort, row, f"A line for each run ({len(learning)}).", traces)


def _against(effort: Effort, row: TaskRow, caption: str, traces: list[Trace]) -> Chart:
    # A run that was perfect at its first report has one point, which a line would not show.
    traces = [each | {"mode": "markers"} if len(each["x"]) == 1 else each for each in traces]
    caption += " Learners climbed a ladder, but are scored on the task itself." * row.used_ladder
    levels = [(ceiling.label, ceiling.score)] if (ceiling := ceiling_of(row.task.world)) else []
    shapes = [_level(*each) for each in levels] + [_level(*each, "end") for each in yardsticks(row)[:1]]
    layout: dict[str, Any] = effort.axes | {"shapes": shapes}
    layout["xaxis"] |= _ticks([x for trace in traces for x in trace["x"]])
    return Chart(effort.field, f"By {effort.name}", caption + effort.note, effort.table, traces, layout)


def _ticks(x: Sequence[float]) -> dict[str, Any]:
    """A short log axis needs more than the powers of ten, and Plotly's own choice overlaps on a phone."""
    low, high = math.log10(min(x, default=1)), math.log10(max(x, default=1))
    digits = (1, 2, 5) if high - low < 1.2 else (1, 3) if high - low < 2.2 else (1,)
    powers = range(math.floor(low) - 1, math.ceil(high) + 1)
    return {
        "tickmode": "array",
        "tickvals": [float(f"{digit}e{power}") for power in powers for digit in digits],
    }


def yardsticks(row: TaskRow) -> list[tuple[str, float]]:
    """Scores from elsewhere to set ours beside, the most notable first."""
    published = [("POPGym's best baseline", row.published.score)] if row.published else []
    return [*published, *row.task.world.yardsticks.items()]


def _level(label: str, score: float, place: str = "start") -> dict[str, Any]:
    font = {"size": 11, "color": "var(--muted)"}
    return {
        **{"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": score, "y1": score, "layer": "below"},
        "line": {"color": "var(--muted)", "width": 1, "dash": "dot"},
        "label": {"text": f"{label}: {figure(score)}", "textposition": place, "yanchor": "top", "font": font},
    }


def horizon_chart(course: Course, href: str = "") -> Chart:
    """With `href`, a point of a line opens its cell."""
    dots, lines, rings = [], [], []
    for column, horizon in zip(course.columns, course.horizons, strict=True):
        series = series_of(column[0])
        known = {value: each for value, each in zip(course.values, column, strict=True) if each.results}
        runs = sorted({(value, result.score) for value, each in known.items() for result in each.results})
        aside = {"mode": "markers", "showlegend": False, "hoverinfo": "skip"}
        dots.append(curve(series, [x for x, _ in runs], [y for _, y in runs], **aside, opacity=0.35))
        dots[-1] |= {"uid": f"runs-{series.number}", "marker": dots[-1]["marker"] | {"size": 5}}
        linked = {"customdata": [each.group.key for each in known.values()], "meta": {"href": href}}
        lines.append(
            curve(
                series, list(known), [each.middle for each in known.values()], mode="lines+markers", **linked
            )
        )
        if (at := horizon.breaks_at) is not None:
            ring = {"symbol": "circle-open", "size": 19, "color": series.colour, "line": {"width": 2}}
            rings.append(
                series.trace(x=[at], y=numbers([known[at].middle]), uid=f"break-{series.number}", marker=ring)
                | aside
            )
    counts = count_range({len(each.results) for column in course.columns for each in column if each.results})
    caption = (
        f"{course.in_full()} Lines join each learner's middle run, of {counts}; "
        "small points are single runs. A ring marks its breaking point."
    ) + " Click a point to open its runs." * bool(href)
    is_log = min(course.values) > 0
    x_axis = {"type": "log" if is_log else "linear", "tickvals": course.values}
    y_axis = {"hoverformat": ".2f", "rangemode": "normal"}
    layout = axes(course.knob.capitalize() + " (log scale)" * is_log, "True score", x_axis, y_axis)
    layout |= {"shapes": [_level("Mastery", course.rows[0].mastery_mark or 0)] * _has_one_mark(course)}
    key, title = f"horizon-{course.rows[0].task.key}", f"Memory horizon: {course.title}"
    return Chart(key, title, caption, "results", dots + lines + rings, layout | {"showlegend": True}, 25)


def _has_one_mark(course: Course) -> bool:
    return len({row.mastery_mark for row in course.rows}) == 1
