"""Asking for an analysis, and finding it again."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from engine.playing.world import World
from engine.studies.analysis.config import MOST_AGENTS, AnalysisConfig, analysis_of
from engine.studies.arena.config import ArenaConfig
from engine.studies.configs import make_study
from engine.studies.searching.work import ChampionRecord
from engine.studies.study import Record, RunSpec
from labsite.analysis.models import FactTest, ModelTest
from labsite.experiments import lifecycle
from labsite.experiments.models import Experiment, Run, Status
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope

Subjects = Sequence[dict[str, Any]]


def worlds_of(scope: Scope) -> dict[str, World]:
    """Those that its runs play in, by name; or by the key of a task, since a world may have several."""
    if isinstance(config := scope.study.config, ArenaConfig):
        return {task.key: task.world for task in config.tasks}
    worlds = (scope.study.agents_of(run).world for run, _ in scope.rows.statuses())
    return {world.name: world for world in worlds}


def champions(scope: Scope, world: World) -> list[tuple[dict[str, Any], int]]:
    """As subjects, each with its generation: the first ones, if there are more than one analysis may have."""
    found = ((run, best, scope.study.agents_of(run)) for run, best in scope.rows.of(ChampionRecord))
    own = (
        ({"name": run.key, "agent": agents.kind, "text": best.program}, best.generation)
        for run, best, agents in found
        if agents.world == world
    )
    return list(islice(own, MOST_AGENTS))


def _world_of(scope: Scope, subjects: Subjects) -> World:
    """They are named after their runs, and are all of one world."""
    if isinstance(config := scope.study.config, AnalysisConfig):
        return config.world
    return scope.study.agents_of(scope.siblings.get(key=subjects[0]["name"]).spec).world


def as_subject(scope: Scope, text: str) -> dict[str, Any]:
    """An agent that the scope's run found."""
    assert scope.run
    return {"name": scope.run.key, "agent": scope.study.agents_of(scope.run.spec).kind, "text": text}


def _keeper(scope: Scope) -> Experiment:
    """The parent of new analyses. A child has no children."""
    return scope.experiment.parent or scope.experiment


def _withdrawn_among(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Those that version 0.1.0 finished."""
    old, new = (Exists(each.objects.filter(run=OuterRef("pk"))) for each in (ModelTest, FactTest))
    return runs.filter(old, ~new, status=Status.DONE)


def current(runs: Sequence[Run]) -> list[Run]:
    """Those that are under way, or are finished and not withdrawn."""
    old = set(_withdrawn_among(Run.objects.filter(pk__in=[run.pk for run in runs])))
    return [run for run in runs if run.is_active or (run.status == Status.DONE and run not in old)]


def stored(scope: Scope, subjects: Subjects) -> list[Run]:
    """The best analysis of each that has one. It is known by its agent and world alone."""
    if not subjects:
        return []
    world = _world_of(scope, subjects)
    wanted = [fingerprint(world, subject) for subject in subjects]
    runs = list(Run.objects.filter(experiment__in=_keeper(scope).children.all(), fingerprint__in=wanted))
    serving = set(current(runs))
    ranked = sorted(runs, key=lambda run: (run in serving, run.status == Status.DONE, run.pk))
    best = {run.fingerprint: run for run in ranked}
    return [best[each] for each in wanted if each in best]


def lacking(subjects: Subjects, runs: Sequence[Run]) -> Subjects:
    """Those with no current analysis."""
    served = {run.key for run in current(runs)}
    return [subject for subject in subjects if subject["name"] not in served]


def withdrawn(scope: Scope) -> dict[str, dict[str, Any]]:
    """The subjects of an analysis whose verdicts are withdrawn, by name."""
    return {run.key: scope.study.config.subject(run.key).model_dump() for run in _withdrawn_among(scope.runs)}


def renewals(scope: Scope) -> dict[str, Run]:
    """The current analyses of those, by name."""
    return {run.key: run for run in current(stored(scope, list(withdrawn(scope).values())))}


@transaction.atomic
def ask_for(scope: Scope, subjects: Subjects) -> None:
    """An analysis that is made again keeps its episodes, and so its results on damage."""
    lifecycle.hold(parent := _keeper(scope))
    if wanted := lacking(subjects, stored(scope, subjects)):
        if (world := _world_of(scope, wanted)).name in (config := scope.study.config).stand_ins:
            scope.study.check_installed()
        kept = {"boards": config.boards, "seed": config.seed} if isinstance(config, AnalysisConfig) else {}
        for batch in [wanted] if kept else _by_episodes(world, wanted):
            study = make_study(analysis_of(world, batch) | kept)
            index(lifecycle.launch(parent.owner, f"Analysis of {parent.name}"[:200], study, parent))


def _by_episodes(world: World, subjects: Subjects) -> Iterable[Subjects]:
    """An analysis plays as few episodes as its slowest agent affords, so only equals share one."""
    batches = defaultdict(list)
    for subject in subjects:
        batches[analysis_of(world, [subject]).get("boards")].append(subject)
    return batches.values()


def index(analysis: Experiment) -> None:
    """Let `stored` find the runs of a new child."""
    config, runs = analysis.study.config, list(analysis.runs.all())
    for run in runs:
        run.fingerprint = fingerprint(config.world, config.subject(run.key).model_dump())
    Run.objects.bulk_update(runs, ["fingerprint"])


def fingerprint(world: World, subject: Mapping[str, Any]) -> str:
    """It is stored, so a change to it needs a migration."""
    settings = world.model_dump(mode="json", exclude_defaults=True)
    known_by = settings if world.is_default else [world.name, settings], subject["name"], subject["text"]
    return hashlib.sha256(json.dumps(known_by, sort_keys=True).encode()).hexdigest()


class GatheredRows(StoredRows):
    """The records of runs from several analyses, as if one had made them in this order."""

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(Run.objects.filter(pk__in=[run.pk for run in runs]))
        self._places = {run.key: place for place, run in enumerate(runs)}
        self._analyses = {run.experiment_id for run in runs}

    def of[RecordT: Record](self, kind: type[RecordT], **filters: Any) -> Iterator[tuple[RunSpec, RecordT]]:
        parts = (StoredRows(self.runs.filter(experiment=each)).of(kind, **filters) for each in self._analyses)
        return iter(sorted(chain(*parts), key=lambda pair: self._places[pair[0].key]))

    def statuses(self) -> Iterable[tuple[RunSpec, str]]:
        return sorted(super().statuses(), key=lambda pair: self._places[pair[0].key])
