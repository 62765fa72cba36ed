"""What the experiment and run pages show of a Tartarus study."""

from typing import Any

from engine.studies.statistics import Curve
from engine.studies.tartarus.runs import ChampionRecord, GenerationRecord, agent_of
from engine.studies.tartarus.teller import AGENTS, memory_takeover
from engine.tartarus.settings import AgentType
from labsite.experiments.charts import axes
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import StudyPages
from labsite.tartarus import figures
from labsite.tartarus.models import Totals


def experiment_context(scope: Scope) -> dict[str, Any]:
    config = scope.study.config
    curves = _curves(scope)
    champions = list(scope.rows.of(ChampionRecord))
    lead, *others = (figures.mean_curves(config, curves[field], field) for field in figures.MEASURES)
    href = scope.url("individual", "KEY", config.generations).replace("/runs/KEY/", "/runs/{}/")
    return {
        "lead_chart": lead,
        "charts": [*others, figures.champion_scores(champions, href)],
        "bred": (bred := any(map(config.is_bred, config.agents))),
        "takeover": list(memory_takeover(curves["memory_share"])) if bred else [],
        "agents": [(figures.SERIES[agent], AGENTS[agent].about) for agent in config.agents],
        "run_notes": {run.key: f"true score {best.true_score:.2f}" for run, best in champions},
    }


def run_context(scope: Scope) -> dict[str, Any]:
    assert scope.run
    drawn = figures.drawn_generations(scope.study.config)
    records = [record for _, record in scope.rows.of(GenerationRecord, generation__in=drawn)]
    href = scope.own_url("individual", 0).removesuffix("0/") + "{}/"
    lead, *others = figures.run_curves(scope.study.config, agent_of(scope.run.spec), records, href)
    return {
        "lead_chart": lead,
        "charts": others,
        "latest": records[-1] if records else None,
        "champion": next((best for _, best in scope.rows.of(ChampionRecord)), None),
    }


def _curves(scope: Scope) -> dict[str, dict[AgentType, Curve]]:
    """By field, then by agent."""
    stored = Totals.objects.filter(experiment=scope.experiment, condition=scope.condition)
    totals, drawn = {each.agent: each for each in stored}, figures.drawn_generations(scope.study.config)
    return {
        field: {agent: totals[agent].curve(field, drawn) for agent in AGENTS if agent in totals}
        for field in figures.MEASURES
    }


PAGES = StudyPages(
    experiment_context,
    run_context,
    choice_labels={agent: about.label for agent, about in AGENTS.items()}
    | {"generational": "Generational GP", "annealing": "Annealing", "all": "All", "half": "Half"},
    curves=lambda scope: _curves(scope)["best_fitness"],
    curve_axes=axes("Generation", "Best fitness"),
)
