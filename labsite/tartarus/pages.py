"""What the experiment and run pages show of a Tartarus study."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.agents.kinds import AgentKind
from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.statistics import Curve
from engine.studies.tartarus.runs import agent_of
from engine.studies.tartarus.teller import AGENTS, memory_takeover
from engine.words import figure
from labsite.experiments.charts import POINT, axes
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Page, StudyPages
from labsite.tartarus import figures
from labsite.tartarus.models import Totals


def experiment_page(scope: Scope, query: Mapping[str, Any]) -> Page:
    config, top = scope.study.config, scope.study.scale.top
    curves = _curves(scope, figures.drawn_generations(config))
    champions = list(scope.rows.of(ChampionRecord))
    charts = [figures.mean_curves(config, curves[field], field) for field in figures.MEASURES]
    charts.append(figures.champion_scores(champions, scope.url("individual", POINT, config.generations)))
    context = {
        "bred": (bred := any(map(config.is_bred, config.agents))),
        "takeover": list(memory_takeover(curves["memory_share"])) if bred else [],
        "agents": [(figures.SERIES[agent], AGENTS[agent].about) for agent in config.agents],
        "run_notes": {run.key: f"true score {figure(best.true_score, top)}" for run, best in champions},
    }
    return Page(charts, context)


def run_context(scope: Scope) -> dict[str, Any]:
    assert scope.run
    drawn = figures.drawn_generations(scope.study.config)
    records = [record for _, record in scope.rows.of(GenerationRecord, generation__in=drawn)]
    href = scope.own_url("individual", POINT)
    lead, *others = figures.run_curves(scope.study.config, agent_of(scope.run.spec), records, href)
    return {
        "lead_chart": lead,
        "charts": others,
        "latest": records[-1] if records else None,
        "champion": next((best for _, best in scope.rows.of(ChampionRecord)), None),
    }


def _curves(scope: Scope, generations: Sequence[int]) -> dict[str, dict[AgentKind, Curve]]:
    """By field, then by agent."""
    stored = Totals.objects.filter(experiment=scope.experiment, condition=scope.condition)
    totals = {each.agent: each for each in stored}
    return {
        field: {agent: totals[agent].curve(field, generations) for agent in AGENTS if agent in totals}
        for field in figures.MEASURES
    }


PAGES = StudyPages(
    experiment_page,
    run_context,
    choice_labels={agent: about.label for agent, about in AGENTS.items()}
    | {"generational": "Generational GP", "annealing": "Annealing", "all": "All", "half": "Half"},
    curves=lambda scope: _curves(scope, range(scope.study.config.generations + 1))["best_fitness"],
    curve_axes=axes("Generation", "Best fitness"),
)
