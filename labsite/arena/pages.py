"""What the experiment and run pages show of the arena."""

from collections.abc import Mapping
from typing import Any, cast

from engine.searches.registry import SEARCHES
from engine.studies.arena.curves import mean_curve
from engine.studies.arena.horizon import courses
from engine.studies.arena.matrix import TaskRow
from engine.studies.arena.runs import StepsRecord
from engine.studies.arena.study import ArenaStudy
from engine.studies.arena.summary import summarise
from engine.studies.statistics import Curve
from engine.words import figure
from engine.worlds.registry import WORLDS
from labsite.arena.figures import EFFORTS, STEPS, horizon_chart, learners_curves, series_of
from labsite.arena.histories import learning_of
from labsite.arena.matrix import drawn
from labsite.experiments.charts import POINT, Chart, Series
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import IN_REPORT, Learning, Page, StudyPages
from labsite.tartarus.figures import Figures
from labsite.tartarus.pages import search_context

MOST_REPORTED_TASKS = 12  # Whose curves a report draws. A page draws those of one.


def matrix_of(scope: Scope) -> list[TaskRow]:
    study = cast(ArenaStudy, scope.study)
    return study.matrix(study.results(scope.rows))


def experiment_page(scope: Scope, query: Mapping[str, Any]) -> Page:
    matrix = matrix_of(scope)
    chosen = next((row for row in matrix if row.task.key == query.get("task")), matrix[0])
    horizons = [horizon_chart(course, scope.url("cell", POINT)) for course in courses(matrix)]
    shown = matrix[:MOST_REPORTED_TASKS] if IN_REPORT in query else [chosen]
    learning = [chart for row in shown for chart in _learning(scope, row)]
    context = {
        "matrix": drawn(matrix, scope.rows.statuses()),
        "horizons": horizons,
        "task": chosen.task,
        "learning": learning,
        "learners": [(series_of(each), each.learner.about) for each in chosen.standings],
        "run_notes": {
            result.run.key: f"true score {figure(result.score, each.scale.least, each.scale.most)}"
            for row in matrix
            for each in row.standings
            for result in each.results
        },
    }
    return Page([*horizons, *learning], context, summarise(matrix))


def _learning(scope: Scope, row: TaskRow) -> list[Chart]:
    learning = {each.group.key: learning_of(scope, each) for each in row.standings}
    return [learners_curves(row, learning, effort) for effort in EFFORTS]


def run_context(scope: Scope) -> dict[str, Any]:
    assert scope.run
    study, key = cast(ArenaStudy, scope.study), scope.run.spec.treatment
    pair = study.pairs[key]
    series = {key: Series(pair.learner.label, study.groups[key].number)}
    figures = Figures(series, pair.learner.report_count - 1, "Generation", "Score an episode", "episodes")
    training = next((record for _, record in scope.rows.of(StepsRecord)), None)
    return search_context(scope, figures) | {"training": training, "group": study.groups[key]}


def held_out_curves(scope: Scope) -> dict[str, Curve]:
    return {
        each.group.key: mean_curve(histories, each.scale.least, each.scale.most)
        for row in cast(ArenaStudy, scope.study).matrix([])
        for each in row.standings
        if (histories := [run.steps for run in learning_of(scope, each)])
    }


PAGES = StudyPages(
    experiment_page,
    run_context,
    choice_labels={name: each.title() for name, each in WORLDS.items()}
    | {name: each.label for name, each in SEARCHES.items()},
    curves={"held_out_score": Learning("Held-out score", held_out_curves, STEPS.axes)},
)
