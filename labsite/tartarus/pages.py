"""What the experiment and run pages show of a Tartarus study. The arena's runs have the same page."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from engine.agents.kinds import AgentKind
from engine.searches.contest import JUDGED_ON
from engine.studies.searching.study import SearchStudy
from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.statistics import Curve
from engine.studies.tartarus.config import TartarusConfig
from engine.studies.tartarus.runs import agent_of
from engine.studies.tartarus.study import TartarusStudy
from engine.studies.tartarus.teller import AGENTS, memory_takeover
from engine.words import figure
from labsite.experiments.charts import (
    MOST_POINTS,
    POINT,
    axes,
    evenly_spaced,
    published,
    published_key,
)
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Page, StudyPages
from labsite.tartarus.figures import MEASURES, POINTS, SERIES, USES_MEMORY, Figures

TELLER = "Teller (from his prose)"
BRED = {
    "best_fitness": "The best program of each generation, on that generation's {boards} boards.",
    "mean_fitness": "The whole population's average.",
    "memory_share": USES_MEMORY,
    "mean_size": "The population's mean size.",
}
SEARCHED = {
    "best_fitness": f"The leading contender, on a fixed sample of {JUDGED_ON:,} starts.",
    "mean_fitness": "The average of the contenders still in the search.",
    "memory_share": "Of the contenders still in the search.",
    "mean_size": "The contenders' mean size: nodes of a program, or states of a controller.",
}


def figures_for(config: TartarusConfig, agents: Iterable[AgentKind]) -> Figures:
    stars = [
        published(SERIES[agent], [config.generations], [his.value], TELLER)
        | {"hovertemplate": f"{his}<extra>{SERIES[agent].label}, {TELLER}</extra>"}
        for agent in agents
        if config.is_like_tellers() and (his := AGENTS[agent].published)
    ]
    parts = "" if config.breeds else f": the budget, in {config.generations} equal parts"
    stars += [published_key(TELLER)] if stars else []
    return Figures(SERIES, config.generations, f"Generation{parts}", POINTS, "boards", stars)


def experiment_page(scope: Scope, query: Mapping[str, Any]) -> Page:
    config, top = (study := cast(TartarusStudy, scope.study)).config, study.scale.top
    figures, champions = figures_for(config, config.agents), list(scope.rows.of(ChampionRecord))
    curves = {field: study.curves(scope.rows, field, evenly_spaced) for field in MEASURES}
    about = {
        field: (BRED if config.breeds else SEARCHED)[field].format(boards=config.boards) for field in curves
    }
    if figures.stars and "random" in config.agents:
        about["best_fitness"] += " Teller says only that Random stayed under its star."
    charts = [figures.mean_curves(curves[field], field, about[field]) for field in curves]
    charts.append(figures.champion_scores(champions, scope.url("individual", POINT, config.generations)))
    context = {
        "bred": config.breeds,
        "takeover": list(memory_takeover(curves["memory_share"])) if config.breeds else [],
        "agents": [(SERIES[agent], AGENTS[agent].about) for agent in config.agents],
        "run_notes": {run.key: f"true score {figure(best.true_score, top)}" for run, best in champions},
    }
    return Page(charts, context)


def run_context(scope: Scope) -> dict[str, Any]:
    assert scope.run
    figures = figures_for(scope.study.config, [agent_of(scope.run.spec)])
    return search_context(scope, figures) | {"unit": f" {POINTS.lower()}"}


def search_context(scope: Scope, figures: Figures) -> dict[str, Any]:
    assert scope.run
    is_long = figures.generations >= MOST_POINTS
    drawn = {"generation__in": evenly_spaced(figures.generations + 1)} if is_long else {}
    records = [record for _, record in scope.rows.of(GenerationRecord, **drawn)]
    lead, *others = figures.run_curves(scope.run.spec, records, scope.own_url("individual", POINT))
    champion = next((best for _, best in scope.rows.of(ChampionRecord)), None)
    return {
        "lead_chart": lead,
        "charts": others,
        "has_facts": bool(scope.study.agents_of(scope.run.spec).world.fact_labels),
        "latest": records[-1] if records else None,
        "champion": champion,
        # A sample has no margin either, if all its scores are the same.
        "is_sample": champion and champion.starts == scope.study.agents_of(scope.run.spec).world.test_size,
    }


def best_fitness(scope: Scope) -> dict[str, Curve]:
    return cast(SearchStudy[Any], scope.study).curves(scope.rows, "best_fitness")


PAGES = StudyPages(
    experiment_page,
    run_context,
    choice_labels={agent: about.label for agent, about in AGENTS.items()}
    | {"generational": "Generational GP", "annealing": "Annealing", "all": "All", "half": "Half"},
    curves=best_fitness,
    curve_axes=axes("Generation", "Best fitness"),
)
