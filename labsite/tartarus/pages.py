"""What the experiment and run pages show of a Tartarus study. The arena's runs have the same page."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, cast

from engine.agents.kinds import AgentKind
from engine.searches.contest import JUDGED_ON
from engine.studies.searching.judging import HELD_OUT
from engine.studies.searching.study import SearchStudy
from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.statistics import Curve
from engine.studies.tartarus.config import TartarusConfig
from engine.studies.tartarus.runs import agent_of
from engine.studies.tartarus.study import TartarusStudy
from engine.studies.tartarus.teller import AGENTS, memory_takeover
from engine.studies.used import selections
from engine.words import counted, figure
from labsite.experiments.charts import (
    MOST_POINTS,
    POINT,
    axes,
    evenly_spaced,
    published,
    published_key,
)
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Learning, Page, StudyPages, listed_runs
from labsite.tartarus.figures import DIVERSITY, MEASURES, POINTS, SERIES, USES_MEMORY, Figures

TELLER = "Teller (from his prose)"
BRED = {
    "held_out_score": "The best program of each generation, on {held_out}.",
    "best_fitness": "The best program of each generation, on the {boards} that picked it, which flatters it.",
    "diversity": DIVERSITY.format(episodes="boards"),
    "mean_fitness": "The whole population's average.",
    "memory_share": USES_MEMORY,
    "mean_size": "The population's mean size.",
}
SEARCHED = {
    "held_out_score": "The leading contender, on {held_out}.",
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
    champions, about = list(scope.rows.of(ChampionRecord)), _captions(config)
    curves = {field: study.curves(scope.rows, field, evenly_spaced) for field in MEASURES if field in about}
    is_open = scope.experiment.is_active or not curves["best_fitness"]
    fields = [field for field in curves if curves[field] or is_open]  # Version 0.1.0 measured fewer.
    takeover = list(memory_takeover(curves["memory_share"])) if config.breeds else []
    figures = figures_for(config, config.agents)
    has_effort = is_open or bool(study.curves(scope.rows, "evaluations", evenly_spaced))
    if has_effort and query.get("against") == "evaluations":
        figures = figures._replace(against="evaluations", stars=[])
        curves = {field: study.curves(scope.rows, field, evenly_spaced, "evaluations") for field in fields}
    if figures.stars and "random" in config.agents:
        about["best_fitness"] += " Teller says only that Random stayed under its star."
    charts = [figures.mean_curves(curves[field], field, about[field]) for field in fields]
    # A champion that validation chose may be of any generation, which its run's page knows.
    href = (
        scope.url("run", POINT) if config.validation else scope.url("individual", POINT, config.generations)
    )
    listed = {run.key for run in listed_runs(scope, query)}
    context = {
        "bred": config.breeds,
        "has_effort": has_effort,
        "takeover": takeover,
        "agents": [(SERIES[agent], AGENTS[agent].about) for agent in config.agents],
        "run_notes": {
            run.key: f"true score {figure(best.true_score, top)}"
            for run, best in champions
            if run.key in listed
        },
    }
    return Page([*charts, figures.champion_scores(champions, href)], context, study.summary_of(champions))


def _captions(config: TartarusConfig) -> dict[str, str]:
    held_out = f"{HELD_OUT} boards that each run sets apart to measure it"
    if config.test_boards:
        held_out = f"the {counted(len(config.test_boards.split()), 'test board')} placed by hand"
    elif "controller" in config.agents and config.controller.training == "all":
        held_out += "; a controller trains on every start, and so on these too"
    words = {"boards": counted(config.boards_played, "board"), "held_out": held_out}
    return {field: text.format(**words) for field, text in (BRED if config.breeds else SEARCHED).items()}


def run_context(scope: Scope) -> dict[str, Any]:
    assert scope.run
    figures = figures_for(scope.study.config, [agent_of(scope.run.spec)])
    return search_context(scope, figures) | {"unit": f" {POINTS.lower()}"}


def search_context(scope: Scope, figures: Figures) -> dict[str, Any]:
    assert scope.run
    is_long = figures.generations >= MOST_POINTS
    drawn = {"generation__in": evenly_spaced(figures.generations + 1)} if is_long else {}
    records = [record for _, record in scope.rows.of(GenerationRecord, **drawn)]
    fields = [field for field in MEASURES if any(getattr(each, field) is not None for each in records)]
    if not records:  # The figures are filled in as it goes.
        fields = [field for field in MEASURES if field != "diversity" or selections(scope.study.config)]
    has_effort = not records or records[-1].evaluations is not None
    href = scope.own_url("individual", POINT)
    by_axis = {
        against: figures._replace(against=against).run_curves(scope.run.spec, records, fields, href)
        for against in ("generation", "evaluations")[: 1 + has_effort]
    }
    champion = next((best for _, best in scope.rows.of(ChampionRecord)), None)
    return {
        "by_axis": by_axis,
        "has_effort": has_effort,
        "has_facts": bool(scope.study.agents_of(scope.run.spec).world.fact_labels),
        "latest": records[-1] if records else None,
        "champion": champion,
        # A sample has no margin either, if all its scores are the same.
        "is_sample": champion and champion.starts == scope.study.agents_of(scope.run.spec).world.test_size,
    }


def mean_curves(field: str, scope: Scope) -> dict[str, Curve]:
    return cast(SearchStudy[Any], scope.study).curves(scope.rows, field)


PAGES = StudyPages(
    experiment_page,
    run_context,
    choice_labels={agent: about.label for agent, about in AGENTS.items()}
    | {"generational": "Generational GP", "annealing": "Annealing", "all": "All", "half": "Half"},
    curves={
        field: Learning(title, partial(mean_curves, field), axes("Generation", axis or title, y=y))
        for field, (title, axis, y) in MEASURES.items()
    },
)
