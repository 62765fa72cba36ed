"""What the experiment and run pages show of an analysis."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from engine.inside.damage import DamageRecord
from engine.inside.mental_models import WHOLE, FactRecord
from engine.playing.agent import Anatomy
from engine.playing.world import World
from engine.studies.analysis.answers import Answer, answers, tallies, why_it_acts
from engine.studies.analysis.modelling import model_finding, of_whole_memory
from engine.studies.analysis.summary import ScoreRecord, an_episode, by_run, damage_finding
from labsite.analysis import figures, requests
from labsite.experiments.charts import Chart
from labsite.experiments.models import Run, Status
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Page, StudyPages


class FactShown(NamedTuple):
    """A fact and memory as a whole, or one cell of it. `trade` is the query of a replay, if a trade shows."""

    label: str
    record: FactRecord
    answers: list[Answer]
    follows: str
    trade: str
    cells: Sequence[FactShown] = ()  # Those with any yes.
    other_cells: int = 0

    @property
    def why_it_acts(self) -> str:
        return why_it_acts(self.record)


def averaged(rows: StoredRows, world: World) -> list[Chart]:
    """Over the agents whose analysis has finished."""
    damage, agents = by_run(rows, DamageRecord), defaultdict(list)
    for run, status in rows.statuses():
        if status == "done":
            agents[str(run.labels["agent"])].append(damage[run.key])
    ranked, *others = figures.mean_damage(agents, world)
    return [*others, ranked]


def counted_models(rows: StoredRows, world: World) -> dict[str, Any]:
    """For templates/analysis/tallies.html."""
    counts = tallies(rows, world)
    return {"tallies": [(figures.series_of(each.kind, [each.kind]).label, each) for each in counts]}


def own_results(run: Run, href: str, can_trade: bool) -> dict[str, Any]:
    """Of one agent's finished analysis. `href` is its replay, with POINT for a kind of damage."""
    config, rows = run.experiment.study.config, StoredRows(run.siblings.filter(pk=run.pk))
    if config.is_score_only:
        return {}
    damage = [record for _, record in rows.of(DamageRecord)]
    models = [record for _, record in rows.of(FactRecord)]
    ((_, score),) = rows.of(ScoreRecord)
    return results_context(
        damage, models, config.anatomy(run.key), config.world, score.intact, config.boards, href, can_trade
    )


def results_context(
    damage: Sequence[DamageRecord],
    models: Sequence[FactRecord],
    anatomy: Anatomy,
    world: World,
    intact: float,
    episodes: int,
    href: str,
    can_trade: bool,
) -> dict[str, Any]:
    """For templates/agents/analysis.html. With no `href`, the bars lead nowhere."""
    return {
        "damage_finding": damage_finding(damage, episodes, anatomy, an_episode(world)),
        "damage_charts": figures.own_damage(damage, anatomy, world, intact, episodes, href),
        "model_finding": model_finding(models, world),
        "facts": [_fact(each, models, world, can_trade) for each in of_whole_memory(models)],
        "is_withdrawn": bool(world.fact_labels and not models),
    }


def _fact(whole: FactRecord, records: Sequence[FactRecord], world: World, can_trade: bool) -> FactShown:
    def shown(record: FactRecord, **query: str) -> FactShown:
        label, follows = (world.fact_labels.get(each, each) for each in (record.fact, record.follows))
        trade = urlencode({"trade": record.fact, **query}) if can_trade and record.change else ""
        return FactShown(label, record, answers(record), follows, trade)

    cells = [each for each in records if each.fact == whole.fact and each.holder != WHOLE]
    keeping = sorted((it for it in cells if it.knows or it.acts), key=lambda it: -it.knowledge)
    return shown(whole)._replace(
        cells=[shown(each, cell=each.holder) for each in keeping], other_cells=len(cells) - len(keeping)
    )


def _experiment_page(scope: Scope, query: Mapping[str, Any]) -> Page:
    """An agent that is alone has its own figures, since there is nothing to average."""
    config, renewals = scope.study.config, requests.renewals(scope)
    renewed = {key: run for key, run in renewals.items() if run.status == Status.DONE}
    runs = [renewed.get(run.key, run) for run in scope.runs]
    rows = requests.GatheredRows(runs) if renewed else scope.rows
    # The page has tables in place of the remarks.
    summary = scope.study.summary(rows)._replace(remarks=[])
    context: dict[str, Any] = {
        "withdrawn": len(requests.withdrawn(scope).keys() - renewals.keys()),
        "is_renewing": len(renewed) < len(renewals),
        "is_renewed": bool(renewed),
    }
    if len(config.subjects) == 1 and runs[0].status == Status.DONE:
        is_live = not config.subjects[0].is_recorded
        own = own_results(runs[0], "", is_live)
        context |= {"only_agent": runs[0].key, "facts": own.get("facts")}
        return Page(own.get("damage_charts", []), context, summary)
    return Page(averaged(rows, config.world), context | counted_models(rows, config.world), summary)


def _run_context(scope: Scope) -> dict[str, Any]:
    return {"redirect": scope.own_url("analysed-agent")}


PAGES = StudyPages(_experiment_page, _run_context)
