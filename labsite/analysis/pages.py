"""What the experiment and run pages show of an analysis."""

from collections import defaultdict
from typing import Any, cast

from engine.agents.kinds import AgentKind
from engine.inside.damage import DamageRecord
from engine.inside.mental_models import ModelRecord
from engine.playing.world import World
from engine.studies.analysis.summary import ScoreRecord, by_run, damage_finding, model_finding
from labsite.analysis import figures
from labsite.experiments.charts import Chart
from labsite.experiments.models import Run
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Page, StudyPages


def averaged(rows: StoredRows, world: World) -> list[Chart]:
    """Over the agents whose analysis has finished."""
    damage, models = by_run(rows, DamageRecord), by_run(rows, ModelRecord)
    keys = defaultdict(list)
    for run, status in rows.statuses():
        if status == "done":
            keys[cast(AgentKind, run.labels["agent"])].append(run.key)
    ranked, *others = figures.mean_damage(
        {agent: [damage[key] for key in keys[agent]] for agent in keys}, world
    )
    known = figures.mean_map({agent: [models[key] for key in keys[agent]] for agent in keys}, world)
    return [known, *others, ranked]


def own_results(run: Run, href: str) -> dict[str, Any]:
    """Of one agent's finished analysis. `href` is its replay, with POINT for a kind of damage."""
    rows = StoredRows(run.siblings.filter(pk=run.pk))
    damage = [record for _, record in rows.of(DamageRecord)]
    models = [record for _, record in rows.of(ModelRecord)]
    ((_, score),) = rows.of(ScoreRecord)
    config = run.experiment.study.config
    boards, anatomy = config.boards, config.anatomy(run.key)
    return {
        "damage_finding": damage_finding(damage, boards, anatomy),
        "damage_charts": figures.own_damage(damage, anatomy, score.intact, boards, href),
        "model_finding": model_finding(models, config.world),
        "model_chart": figures.model_map(models, config.world),
    }


def _run_context(scope: Scope) -> dict[str, Any]:
    return {"redirect": scope.own_url("analysed-agent")}


PAGES = StudyPages(
    lambda scope, query: Page(averaged(scope.rows, scope.study.config.world), {}), _run_context
)
