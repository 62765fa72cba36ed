"""Launching, cancelling and deleting experiments."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from engine import RESULTS_VERSION
from engine.studies.configs import planned_runs
from engine.studies.study import Study
from engine.studies.versions import versions
from labsite.experiments.hints import wake_workers
from labsite.experiments.models import ACTIVE, Experiment, Run, Status


@transaction.atomic
def launch(owner: User, name: str, study: Study[Any], parent: Experiment | None = None) -> Experiment:
    specs = planned_runs(study)
    experiment = Experiment.objects.create(
        owner=owner,
        parent=parent,
        name=name,
        study_name=study.config.study,
        config=study.as_dict(),
        results_version=RESULTS_VERSION,
        versions=versions(),
        run_count=len(specs),
        cost=sum(spec.cost for spec in specs),
    )
    Run.objects.bulk_create(
        Run(
            experiment=experiment,
            position=position,
            waiting=bool(spec.needs),
            **spec._replace(needs=spec.needs or "")._asdict(),
        )
        for position, spec in enumerate(specs)
    )
    transaction.on_commit(wake_workers)
    return experiment


@transaction.atomic
def cancel(experiment: Experiment) -> None:
    """Stop the work and keep what is stored. A slice under way is dropped when it ends."""
    Experiment.objects.filter(pk=experiment.pk, status__in=ACTIVE).update(status=Status.CANCELLED)
    experiment.runs.filter(status__in=ACTIVE).update(status=Status.CANCELLED, lease_until=None)


@transaction.atomic
def delete(experiment: Experiment) -> None:
    cancel(experiment)  # Its lock keeps a worker from adding rows meanwhile.
    experiment.delete()
