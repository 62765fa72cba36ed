"""The archive's report: one HTML file with the pages' own findings, figures, styles and scripts."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from engine.errors import InputError
from engine.studies.study import Summary
from labsite.archives.inlining import import_map, static_text
from labsite.archives.replay import replay_context
from labsite.comparison.shown import conditions
from labsite.experiments.charts import Chart
from labsite.experiments.form_layout import sections
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import IN_REPORT, Page, pages_for
from labsite.experiments.views.results import page_of, status_counts

STYLES = (
    "css/base.css",
    "css/controls.css",
    "css/results.css",
    "agents/agents.css",
    "agents/maze.css",
    "arena/arena.css",
)
MOST_DRAWN_CONDITIONS = 12  # A browser slows down with more than some dozens of figures.


class ReportPart(NamedTuple):
    title: str
    summary: Summary
    charts: list[Chart]
    context: Mapping[str, Any]


def report_parts(scope: Scope) -> list[ReportPart]:
    parts = []
    for part in [scope, *conditions(scope)] if scope.is_sweep else [scope]:
        page = page_of(part, {IN_REPORT: ""}) if part.condition <= MOST_DRAWN_CONDITIONS else Page([], {})
        summary = page.summary or part.study.summary(part.rows)
        parts.append(
            ReportPart(part.condition_name, summary, list(map(_unlinked, page.charts)), page.context)
        )
    return parts


def report_html(scope: Scope, analyses: Mapping[str, Scope], is_embedded: bool = False) -> str:
    """One that is embedded in a notebook has no files beside it."""
    parts, replay = report_parts(scope), {}
    with suppress(InputError):  # Its world may be a plug-in that has been removed.
        replay = replay_context(scope)
    context = {
        "experiment": scope.experiment,
        "notes": scope.notes,
        "analyses": {folder: each.study.summary(each.rows) for folder, each in analyses.items()},
        "counts": status_counts(scope),
        "parts": parts,
        "is_embedded": is_embedded,
        "sections": sections(scope.study, pages_for(scope.experiment.study_name).choice_labels),
        "styles": "".join(map(static_text, STYLES)),
        "plotly": static_text("plotly/plotly.min.js") if any(part.charts for part in parts) else "",
        "modules": import_map("charts.js", "agents/replay.js"),
        **replay,
    }
    return render_to_string("experiments/report.html", context)


def _unlinked(chart: Chart) -> Chart:
    """Links lead nowhere offline, and may hold a share token."""
    traces = [{name: value for name, value in trace.items() if name != "meta"} for trace in chart.traces]
    return chart._replace(traces=traces, caption=chart.caption.partition(" Click ")[0])
