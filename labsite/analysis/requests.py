"""Asking for an analysis, and finding it again."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from engine.studies.analysis.study import MOST_AGENTS
from engine.studies.configs import make_study
from engine.studies.tartarus.runs import ChampionRecord
from engine.tartarus.settings import WorldSettings
from labsite.experiments import lifecycle
from labsite.experiments.models import ACTIVE, Experiment, Status
from labsite.experiments.scope import Scope

Subjects = Sequence[dict[str, Any]]


def analysis_of(world: WorldSettings, subjects: Subjects) -> dict[str, Any]:
    return {"study": "analysis", **world.world.model_dump(), "subjects": list(subjects)}


def champions(scope: Scope) -> Subjects:
    """The first ones, if there are more than one analysis may have. Runs are interleaved by kind of agent."""
    found = zip(range(MOST_AGENTS), scope.rows.of(ChampionRecord), strict=False)
    return [{"name": run.key, "agent": run.labels["agent"], "text": best.program} for _, (run, best) in found]


def stored(scope: Scope, subjects: Subjects) -> Experiment | None:
    """It is known by what it analyses, so one made before an experiment was extended is not mistaken."""
    return scope.experiment.children.filter(fingerprint=_fingerprint(scope, subjects)).first()


@transaction.atomic
def ask_for(scope: Scope, subjects: Subjects) -> None:
    if not (earlier := stored(scope, subjects)):
        study, parent = make_study(analysis_of(scope.study.config, subjects)), scope.experiment
        made = lifecycle.launch(parent.owner, f"Analysis of {parent.name}"[:200], study, parent)
        Experiment.objects.filter(pk=made.pk).update(fingerprint=_fingerprint(scope, subjects))
    elif earlier.status not in (*ACTIVE, Status.DONE):
        lifecycle.resume(earlier)


def _fingerprint(scope: Scope, subjects: Subjects) -> str:
    return hashlib.sha256(json.dumps(analysis_of(scope.study.config, subjects)).encode()).hexdigest()
