"""The archive's report: one HTML file with the pages' own findings, figures, styles and scripts."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from engine.studies.study import Summary
from labsite.comparison.groups import conditions
from labsite.experiments.charts import Chart
from labsite.experiments.form_layout import sections
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Page, pages_for
from labsite.experiments.views.results import page_of, status_counts

MOST_DRAWN_CONDITIONS = 12  # A browser slows down with more than some dozens of figures.


class ReportPart(NamedTuple):
    title: str
    summary: Summary
    charts: list[Chart]


def report_parts(scope: Scope) -> list[ReportPart]:
    parts = []
    for part in [scope, *conditions(scope)] if scope.is_sweep else [scope]:
        page = page_of(part, {}) if part.condition <= MOST_DRAWN_CONDITIONS else Page([], {})
        summary = page.summary or part.study.summary(part.rows)
        parts.append(ReportPart(part.condition_name, summary, list(map(_unlinked, page.charts))))
    return parts


def report_html(scope: Scope, analyses: Mapping[str, Scope]) -> str:
    context = {
        "experiment": scope.experiment,
        "notes": scope.notes,
        "analyses": {folder: each.study.summary(each.rows) for folder, each in analyses.items()},
        "counts": status_counts(scope),
        "parts": report_parts(scope),
        "sections": sections(scope.study, pages_for(scope.experiment.study_name).choice_labels),
        "styles": "".join(_static(f"css/{name}.css") for name in ("base", "controls", "results")),
        "plotly": _static("plotly/plotly.min.js"),
        "drawing": _static("charts.js"),
    }
    return render_to_string("experiments/report.html", context)


def _unlinked(chart: Chart) -> Chart:
    """Links lead nowhere offline, and may hold a share token."""
    traces = [{name: value for name, value in trace.items() if name != "meta"} for trace in chart.traces]
    return chart._replace(traces=traces, caption=chart.caption.partition(" Click ")[0])


def _static(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")
