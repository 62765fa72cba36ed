"""What the experiment and run pages show of an analysis."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from engine.inside.damage import DamageRecord
from engine.inside.mental_models import FactRecord
from engine.playing.agent import Anatomy
from engine.playing.world import World
from engine.studies.analysis.modelling import model_finding
from engine.studies.analysis.summary import ScoreRecord, an_episode, by_run, damage_finding
from labsite.analysis import figures
from labsite.experiments.charts import Chart
from labsite.experiments.models import Run, Status
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Page, StudyPages


def averaged(rows: StoredRows, world: World) -> list[Chart]:
    """Over the agents whose analysis has finished."""
    damage, models = by_run(rows, DamageRecord), by_run(rows, FactRecord)
    keys = defaultdict(list)
    for run, status in rows.statuses():
        if status == "done":
            keys[str(run.labels["agent"])].append(run.key)
    ranked, *others = figures.mean_damage(
        {agent: [damage[key] for key in keys[agent]] for agent in keys}, world
    )
    known = {agent: [models[key] for key in keys[agent]] for agent in keys}
    return [*([figures.mean_map(known, world)] if world.fact_labels else []), *others, ranked]


def own_results(run: Run, href: str) -> dict[str, Any]:
    """Of one agent's finished analysis. `href` is its replay, with POINT for a kind of damage."""
    config, rows = run.experiment.study.config, StoredRows(run.siblings.filter(pk=run.pk))
    if config.is_score_only:
        return {}
    damage = [record for _, record in rows.of(DamageRecord)]
    models = [record for _, record in rows.of(FactRecord)]
    ((_, score),) = rows.of(ScoreRecord)
    return results_context(
        damage, models, config.anatomy(run.key), config.world, score.intact, config.boards, href
    )


def results_context(
    damage: Sequence[DamageRecord],
    models: Sequence[FactRecord],
    anatomy: Anatomy,
    world: World,
    intact: float,
    episodes: int,
    href: str,
) -> dict[str, Any]:
    """For templates/agents/analysis.html. With no `href`, the bars lead nowhere."""
    return {
        "damage_finding": damage_finding(damage, episodes, anatomy, an_episode(world)),
        "damage_charts": figures.own_damage(damage, anatomy, world, intact, episodes, href),
        "model_finding": model_finding(models, world),
        "model_chart": figures.model_map(models, world) if models else None,
    }


def _experiment_page(scope: Scope, query: Mapping[str, Any]) -> Page:
    """An agent that is alone has its own figures, since there is nothing to average."""
    config = scope.study.config
    if len(config.subjects) == 1 and (run := scope.runs.filter(status=Status.DONE).first()):
        own = own_results(run, "")
        charts = [chart for chart in (*own.get("damage_charts", ()), own.get("model_chart")) if chart]
        return Page(charts, {"only_agent": run.key})
    return Page(averaged(scope.rows, config.world), {})


def _run_context(scope: Scope) -> dict[str, Any]:
    return {"redirect": scope.own_url("analysed-agent")}


PAGES = StudyPages(_experiment_page, _run_context)
