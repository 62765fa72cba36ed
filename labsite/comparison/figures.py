"""Figures that set groups side by side."""

import html
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from engine.studies.comparing import Sample
from engine.studies.statistics import Curve, estimate
from engine.studies.study import Group
from engine.studies.sweep import Sweep, as_typed
from labsite.experiments.charts import Chart, Series, Trace, axes, band, curve, numbers


def against_setting(sweep: Sweep, name: str, title: str, samples: Mapping[int, Sequence[Sample]]) -> Chart:
    """Each group's mean at each value of one swept setting."""
    values = sweep.values(name)
    numeric = all(type(value) in (int, float) for value in values)
    pooled: dict[Group, dict[Any, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, study in sweep.conditions().items():
        for sample in samples[number]:
            pooled[sample.group][study.config.value_of(name)] += sample.values
    traces, counts = [], set()
    for order, (group, by_value) in enumerate(pooled.items()):
        at = sorted(by_value) if numeric else list(by_value)
        means = [estimate(by_value[value]) for value in at]
        counts |= {len(each) for each in by_value.values()}
        trace = Series(group.label, group.number).trace(
            uid=group.key,
            x=at if numeric else list(map(as_typed, at)),
            y=numbers([each.mean for each in means]),
            error_y={"array": numbers([each.margin or 0 for each in means]), "thickness": 1.2},
            mode="lines+markers" if numeric else "markers",
        )
        traces.append(_told_apart(trace, sum(other.number == group.number for other in list(pooled)[:order])))
    caption = f"Means of {_span(counts)} results each, with 95% confidence intervals." if counts else ""
    if others := [other for other in sweep.swept if other != name]:
        caption += f" Each pools all values of {', '.join(others)}; the table keeps them apart."
    x_axis: Trace = (
        {"tickvals": values} if numeric and len(values) < 12 else {} if numeric else {"type": "category"}
    )
    measure = sweep.studies[0].measure
    layout = axes(title, measure, x_axis) | {"showlegend": True}
    return Chart(name.replace(".", "-"), f"{measure} against {title}", caption, "results", traces, layout)


def series_for(named: Sequence[tuple[str, Group]]) -> list[Series]:
    """An agent keeps its colour unless it is here twice: then colours must tell the groups apart."""
    repeated = len({group.number for _, group in named}) < len(named)
    return [
        Series(_plain(name), order if repeated else group.number) for order, (name, group) in enumerate(named)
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
    return Chart("distributions", "Every result", caption, "", traces, layout)


def overlaid(named: Sequence[tuple[Series, Curve]], layout: dict[str, Any]) -> Chart:
    bands, lines = [], []
    for order, (series, each) in enumerate(named):
        bands.append(band(series, each.x, each.low, each.high))
        lines.append(_told_apart(curve(series, each.x, each.mean), order // 6))
    counts = _span({int(count) for _, each in named for count in (each.results.min(), each.results.max())})
    caption = f"Means of {counts} results each; bands are 95% confidence intervals."
    return Chart("curves", "While learning", caption, "", bands + lines, layout | {"showlegend": True})


def _told_apart(trace: Trace, repeat: int) -> Trace:
    """A later trace in a colour already used gets another marker and width."""
    if repeat:
        trace["marker"]["symbol"] += ("-open", "-open-dot")[(repeat - 1) % 2]
        trace["line"]["width"] = (1.2, 3.6)[(repeat - 1) % 2]
    return trace


def _plain(text: str) -> str:
    """Plotly reads tags in labels, so users' words are escaped; and it wraps no lines by itself."""
    return "<br>".join(html.escape(line, quote=False) for line in textwrap.wrap(text, 28, max_lines=4))


def _span(counts: set[int]) -> str:
    return " to ".join(f"{count:,}" for count in sorted({min(counts, default=0), max(counts, default=0)}))
