"""What the experiment and run pages show of a Tartarus study."""

from collections.abc import Iterator
from typing import Any

from engine.studies.study import RunSpec
from engine.studies.tartarus import GenerationRecord, agent_of
from engine.studies.teller import AGENTS, ChampionRecord, memory_takeover
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import StudyPages
from labsite.tartarus import figures


def experiment_context(scope: Scope) -> dict[str, Any]:
    config = scope.study.config
    curves = figures.by_agent(_generations(scope))
    champions = list(scope.rows.of(ChampionRecord))
    lead, *others = (figures.mean_curves(config, curves, field) for field in figures.MEASURES)
    href = scope.url("individual", "KEY", config.generations).replace("/runs/KEY/", "/runs/{}/")
    share = GenerationRecord._fields.index("memory_share")
    return {
        "lead_chart": lead,
        "charts": [*others, figures.champion_scores(champions, href)],
        "takeover": memory_takeover({agent: rows[:, [0, share]] for agent, rows in curves.items()}),
        "agents": [(figures.SERIES[agent], AGENTS[agent].about) for agent in config.agents],
        "run_notes": {run.key: f"true score {best.true_score:.2f}" for run, best in champions},
    }


def run_context(scope: Scope) -> dict[str, Any]:
    assert scope.run
    records = [record for _, record in _generations(scope)]
    href = scope.own_url("individual", 0).removesuffix("0/") + "{}/"
    lead, *others = figures.run_curves(scope.study.config, agent_of(scope.run.spec), records, href)
    return {
        "lead_chart": lead,
        "charts": others,
        "latest": records[-1] if records else None,
        "champion": next((best for _, best in scope.rows.of(ChampionRecord)), None),
    }


def _generations(scope: Scope) -> Iterator[tuple[RunSpec, GenerationRecord]]:
    return scope.rows.of(GenerationRecord, generation__in=figures.drawn_generations(scope.study.config))


PAGES = StudyPages(experiment_context, run_context, {agent: about.label for agent, about in AGENTS.items()})
