"""What the experiment and run pages show of an analysis."""

from collections import defaultdict
from typing import Any, cast

from engine.studies.analysis.summary import ScoreRecord, by_run, damage_finding, model_finding
from engine.tartarus.inside.damage import DamageRecord
from engine.tartarus.inside.mental_models import ModelRecord
from engine.tartarus.settings import AgentType
from labsite.analysis import figures
from labsite.experiments.models import Run
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import StudyPages


def averaged(rows: StoredRows) -> dict[str, Any]:
    """Over the agents whose analysis has finished."""
    damage, models = by_run(rows, DamageRecord), by_run(rows, ModelRecord)
    keys = defaultdict(list)
    for run, status in rows.statuses():
        if status == "done":
            keys[cast(AgentType, run.labels["agent"])].append(run.key)
    ranked, *others = figures.mean_damage({agent: [damage[key] for key in keys[agent]] for agent in keys})
    known = figures.mean_map({agent: [models[key] for key in keys[agent]] for agent in keys})
    return {"lead_chart": known, "charts": [*others, ranked]}


def own_results(run: Run, href: str) -> dict[str, Any]:
    """Of one agent's finished analysis. `href` is its replay, with braces for a kind of damage."""
    rows = StoredRows(run.siblings.filter(pk=run.pk))
    damage = [record for _, record in rows.of(DamageRecord)]
    models = [record for _, record in rows.of(ModelRecord)]
    ((_, score),) = rows.of(ScoreRecord)
    boards = run.experiment.config["boards"]
    return {
        "damage_finding": damage_finding(damage, boards, run.labels["agent"] != "controller"),
        "damage_charts": figures.own_damage(damage, score.intact, boards, href),
        "model_finding": model_finding(models),
        "model_chart": figures.model_map(models),
    }


def _run_context(scope: Scope) -> dict[str, Any]:
    return {"redirect": scope.own_url("analysed-agent")}


PAGES = StudyPages(lambda scope: averaged(scope.rows), _run_context)
