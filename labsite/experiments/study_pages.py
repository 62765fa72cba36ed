"""What a study's app adds to the common pages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple

from django.core import paginator
from django.http import HttpRequest

from engine.studies.statistics import Curve
from engine.studies.study import Summary
from labsite.experiments.charts import Chart
from labsite.experiments.models import Run
from labsite.experiments.scope import Scope

RUNS_A_PAGE = 60
IN_REPORT = "report"  # In the query of a page whose reader cannot choose a view, so that it draws them all.


class Page(NamedTuple):
    """An experiment's figures, the leading one first; and whatever else its template shows."""

    charts: Sequence[Chart]
    context: Mapping[str, Any]
    summary: Summary | None = None  # If making the figures has already made it.


class Learning(NamedTuple):
    """One kind of learning curve: how to read each group's, by its key, and the axes to draw them on."""

    title: str
    read: Callable[[Scope], Mapping[str, Curve]]
    axes: dict[str, Any]


@dataclass(frozen=True)
class StudyPages:
    """Declared as `PAGES` in labsite/STUDY/pages.py, for templates/STUDY/experiment.html and run.html."""

    experiment: Callable[[Scope, Mapping[str, Any]], Page]  # From the scope and the query in the address.
    run: Callable[[Scope], dict[str, Any]]  # Or {"redirect": the page that stands for the run}.
    # Names for the values of settings with choices: {"memory-adf": "Memory + ADF"}.
    choice_labels: Mapping[str, str] = field(default_factory=dict)
    curves: Mapping[str, Learning] = field(default_factory=dict)  # For comparisons, the most telling first.
    # A template for inputs that are not settings, and the config changes that they make (or ConfigError).
    form_extras: str = ""
    read_extras: Callable[[HttpRequest], Mapping[str, Any]] = lambda request: {}


def listed_runs(scope: Scope, query: Mapping[str, Any]) -> paginator.Page[Run]:
    return paginator.Paginator(scope.runs, RUNS_A_PAGE).get_page(query.get("page"))


def pages_for(study: str) -> StudyPages:
    pages: StudyPages = import_module(f"labsite.{study}.pages").PAGES
    return pages
