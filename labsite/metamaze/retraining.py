"""An archive holds no trained learners. For a replay, a worker trains one again, in a child experiment."""

import json
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import Now

from engine.errors import InputError
from engine.learners.learner import Learner
from engine.metamaze.maze import Maze
from engine.studies.metamaze.runs import TrainingRecord, treatment_of
from engine.studies.stored import reopened_study
from engine.studies.used import stored_config
from labsite.experiments import lifecycle
from labsite.experiments.models import ACTIVE, Experiment
from labsite.experiments.scope import Scope

MOST_AT_ONCE = 2  # For one experiment, so that visitors cannot use up its author's allowance.
# Only the author can ask for more than this in a day.
MOST_A_DAY, MOST_SECONDS_A_DAY = 200, 600


def retraining_of(scope: Scope, number: int) -> Experiment | None:
    return _retrainings(scope).filter(fingerprint=_fingerprint(scope, number)).first()


def ask_for(scope: Scope, maze: Maze, number: int, learner: Learner[Any]) -> Experiment | None:
    """None while others are in its way. It is the author's work, whoever asks."""
    if not _has_room(scope):  # So that those who wait, or are refused, take no lock.
        return None
    with transaction.atomic():
        lifecycle.hold(parent := scope.experiment)
        if (begun := retraining_of(scope, number)) or not _has_room(scope):
            return begun
        assert scope.run
        name, regime, _ = treatment_of(scope.run.spec)
        alone: dict[str, Any] = {"maze_files": [maze], "learners": [name], "regimes": [regime]}
        alone |= {name: learner.settings.model_dump(mode="json"), "tuning": {}}  # Any tuning is done.
        study = reopened_study(stored_config(scope.study) | alone, int)
        made = lifecycle.launch(parent.owner, f"A learner for a replay of {parent.name}"[:200], study, parent)
        Experiment.objects.filter(pk=made.pk).update(fingerprint=_fingerprint(scope, number))
        return made


def is_same_training(recorded: TrainingRecord, again: TrainingRecord) -> bool:
    first, second = (
        (each.correct, each.total, json.loads(each.trials), json.loads(each.curve))
        for each in (recorded, again)
    )
    return first == second


def _has_room(scope: Scope) -> bool:
    if not scope.can_edit:
        recent = _retrainings(scope).filter(created__gt=Now() - timedelta(days=1))
        spent = recent.aggregate(count=Count("pk"), seconds=Sum("seconds", default=0.0))
        if spent["count"] >= MOST_A_DAY or spent["seconds"] >= MOST_SECONDS_A_DAY:
            raise InputError(
                "visitors have had a day's worth of this experiment's learners trained again. "
                "Come back tomorrow, or ask its author to open this replay once"
            )
        if not scope.experiment.owner.is_active:
            raise InputError("its author is suspended, so no work is done for it")
    return _retrainings(scope).filter(status__in=ACTIVE).count() < MOST_AT_ONCE


def _retrainings(scope: Scope) -> QuerySet[Experiment]:
    return scope.experiment.children.filter(study_name="metamaze").defer("config")


def _fingerprint(scope: Scope, number: int) -> str:
    assert scope.run
    return f"run {scope.run.position}, maze {number}"
