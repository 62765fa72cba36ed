"""Removing experiments: out of sight at once, and out of the database in batches that keep nobody waiting."""

import time
from collections.abc import Iterator
from math import inf
from typing import Any

from django.db import models, transaction
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Now

from labsite import storage
from labsite.experiments.models import ACTIVE, Experiment, Run, ShareLink, Status, StoredRecord

HOLD_SECONDS = 0.1  # Of deleting in one transaction, and then of leaving the database to others.
SMALL_ROWS, LARGE_ROWS = 2000, 40  # In one statement.


def stop_work(experiment: Experiment) -> None:
    """Its lock on the experiment keeps a worker from adding rows meanwhile."""
    Experiment.with_hidden.filter(pk=experiment.pk, status__in=ACTIVE).update(status=Status.CANCELLED)
    active = experiment.runs.filter(status__in=ACTIVE)
    active.update(status=Status.CANCELLED, lease_until=None, claim=F("claim") + 1)


@transaction.atomic
def discard(experiment: Experiment) -> None:
    """Hide an experiment and its children for good, and begin to clear them away. Workers do the rest."""
    Experiment.with_hidden.filter(pk=experiment.pk).update(expires=Now(), extension=None)
    family = Experiment.with_hidden.filter(Q(pk=experiment.pk) | Q(parent=experiment))
    for each in family.only("pk").order_by("pk"):
        stop_work(each)
    family.update(expires=Now())
    ShareLink.objects.filter(experiment__in=family).delete()
    clear_away(seconds=0)


def clear_away(seconds: float = inf) -> None:
    """Delete the rows of expired experiments, and give their space back. It stops soon after `seconds`."""
    children = Experiment.with_hidden.filter(parent=OuterRef("pk"))
    expired = Experiment.with_hidden.filter(~Exists(children), expires__lte=Now()).only("pk")
    deadline = time.monotonic() + seconds
    if not expired.exists():
        return
    while True:
        with transaction.atomic():
            pause = time.monotonic() + HOLD_SECONDS
            in_time = all(time.monotonic() < pause for _ in _deleting(expired))
        if in_time or time.monotonic() > deadline:
            break
        time.sleep(HOLD_SECONDS)
    transaction.on_commit(storage.shrink, robust=True)


def _deleting(expired: models.QuerySet[Experiment]) -> Iterator[None]:
    """Yields after each statement that deleted something."""
    while experiment := expired.select_for_update(skip_locked=True).first():
        for rows in _rows_of(experiment):
            fields = rows.model._meta.fields
            is_large = any(isinstance(field, models.TextField | models.BinaryField) for field in fields)
            batch = rows.order_by().values("pk")[: LARGE_ROWS if is_large else SMALL_ROWS]
            while rows.model._default_manager.filter(pk__in=batch).delete()[0]:
                yield
        experiment.delete()


def _rows_of(experiment: Experiment) -> Iterator[models.QuerySet[Any]]:
    """Records come first, since they may point to other rows of their run."""
    relations = Run._meta.get_fields(include_hidden=True)
    of_runs = [each.related_model for each in relations if isinstance(each, models.ManyToOneRel)]
    for model in sorted(of_runs, key=lambda model: not issubclass(model, StoredRecord)):
        yield model._default_manager.filter(run__experiment=experiment)
    yield experiment.runs.all()
