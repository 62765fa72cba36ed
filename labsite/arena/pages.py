"""What the experiment and run pages show of the arena."""

from collections.abc import Mapping
from typing import Any, cast

from engine.searches.registry import SEARCHES
from engine.studies.arena.runs import StepsRecord
from engine.studies.arena.study import ArenaStudy
from engine.studies.searching.work import ChampionRecord
from engine.words import figure
from engine.worlds.registry import WORLDS
from labsite.experiments.charts import POINT, Chart, Series, axes, evenly_spaced
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Page, StudyPages
from labsite.tartarus.figures import Figures
from labsite.tartarus.pages import best_fitness, search_context

CAPTION = "The best agent on its training episodes. Outside GP, generations are equal parts of the budget."


def _figures(study: ArenaStudy, keys: list[str]) -> Figures:
    learners = {key: study.pairs[key].learner for key in keys}
    series = {key: Series(each.label, study.groups[key].number) for key, each in learners.items()}
    last = max(each.report_count for each in learners.values()) - 1
    return Figures(series, last, "Generation", "Score an episode", "episodes")


def experiment_page(scope: Scope, query: Mapping[str, Any]) -> Page:
    study, champions = cast(ArenaStudy, scope.study), list(scope.rows.of(ChampionRecord))
    curves, learning, retested = study.curves(scope.rows, "best_fitness", evenly_spaced), [], []
    worlds = {task.key: task.label for task in study.tasks.values()}
    for name, title in worlds.items():
        figures = _figures(study, [key for key, task in study.tasks.items() if task.key == name])
        own = {key: curve for key, curve in curves.items() if key in figures.series}
        learning.append(_of_world(figures.mean_curves(own, "best_fitness", CAPTION), name, title))
        ours = [(run, best) for run, best in champions if run.treatment in figures.series]
        retested.append(_of_world(figures.champion_scores(ours, scope.url("run", POINT)), name, title))
    context = {
        "learning": learning,
        "retested": retested,
        "learners": [(series, study.pairs[key].learner.about) for key, series in figures.series.items()],
        "run_notes": {
            run.key: f"true score {figure(best.true_score, *study.agents_of(run).world.score_range)}"
            for run, best in champions
        },
    }
    return Page([*learning, *retested], context)


def _of_world(chart: Chart, name: str, title: str) -> Chart:
    return chart._replace(key=f"{name}-{chart.key}", title=f"{title}: {chart.title.lower()}")


def run_context(scope: Scope) -> dict[str, Any]:
    assert scope.run
    context = search_context(scope, _figures(cast(ArenaStudy, scope.study), [scope.run.spec.treatment]))
    return context | {"steps": next((record.steps for _, record in scope.rows.of(StepsRecord)), None)}


PAGES = StudyPages(
    experiment_page,
    run_context,
    choice_labels={name: each.title() for name, each in WORLDS.items()}
    | {name: each.label for name, each in SEARCHES.items()},
    curves=best_fitness,
    curve_axes=axes("Generation", "Best fitness"),
)
