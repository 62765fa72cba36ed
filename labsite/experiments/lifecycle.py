"""Launching, extending, stopping and deleting experiments."""

from collections.abc import Mapping
from itertools import starmap
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, Sum
from django.shortcuts import get_object_or_404

from engine.errors import InputError
from engine.studies.limits import counted_runs, planned_runs
from engine.studies.stored import results_version
from engine.studies.study import Study
from engine.studies.used import stored_config
from engine.studies.versions import versions
from labsite.accounts.models import Allowance
from labsite.experiments import extensions, removal
from labsite.experiments.models import ACTIVE, Experiment, Run, Status
from labsite.experiments.waking import wake_workers

MOST_ACTIVE_FOR_A_MEMBER = 50
STOPPED = (Status.FAILED, Status.CANCELLED)


@transaction.atomic
def launch(owner: User, name: str, study: Study[Any], parent: Experiment | None = None) -> Experiment:
    planned_runs(study)
    experiment = create(
        owner, name, study, parent=parent, results_version=results_version(study), versions=versions()
    )
    _admit(experiment)
    return experiment


def create(owner: User, name: str, study: Study[Any], **fields: Any) -> Experiment:
    return _create(owner, name, study, list(starmap(Run.planned, enumerate(counted_runs(study)))), **fields)


@transaction.atomic
def extend(experiment: Experiment, changes: Mapping[str, Any]) -> None:
    """Raise some settings of a finished experiment. It ends as if they had been so from the start."""
    hold(experiment)
    _check_can_go_on(experiment, Status.DONE)
    study, runs = extensions.plan(experiment, changes)
    inherited = {"results_version": experiment.results_version, "versions": experiment.versions}
    name = f"Extension of {experiment.name}"[:200]
    experiment.extension = _create(experiment.owner, name, study, runs, parent=experiment, **inherited)
    experiment.save(update_fields=["extension"])
    experiment.extension.total_up()
    _admit(experiment)


@transaction.atomic
def resume(experiment: Experiment) -> None:
    """Let failed and cancelled runs go on from their last checkpoints."""
    hold(experiment)
    _check_can_go_on(experiment, *STOPPED)
    Experiment.objects.filter(pk=experiment.work.pk).update(status=Status.QUEUED)
    experiment.work.runs.filter(status__in=STOPPED).update(status=Status.QUEUED, error="", attempts=0)
    _admit(experiment)


@transaction.atomic
def cancel(experiment: Experiment) -> None:
    """Stop the work and keep what is stored; an extension is dropped whole. Workers let go within seconds."""
    itself = Experiment.objects.select_for_update(no_key=True).filter(pk=experiment.pk)
    if stopped := extensions.lock_extended(experiment.pk) or itself.first():
        extensions.drop(stopped)
        removal.stop_work(stopped)


def delete(experiment: Experiment) -> None:
    removal.discard(experiment)


def hold(experiment: Experiment) -> None:
    """Keep others from changing or deleting it until the transaction ends. Http404 if it is gone already."""
    get_object_or_404(Experiment.objects.select_for_update(no_key=True).only("pk"), pk=experiment.pk)
    experiment.refresh_from_db()
    vars(experiment).pop("study", None)


def _create(owner: User, name: str, study: Study[Any], runs: list[Run], **fields: Any) -> Experiment:
    experiment = Experiment.objects.create(
        owner=owner,
        name=name,
        study_name=study.config.study,
        config=stored_config(study),
        run_count=len(runs),
        cost=sum(run.cost for run in runs),
        **fields,
    )
    for run in runs:
        run.experiment = experiment
    Run.objects.bulk_create(runs)
    return experiment


def _check_can_go_on(experiment: Experiment, *statuses: Status) -> None:
    experiment.study.check_installed()
    if experiment.imported:
        raise InputError("an imported experiment has no checkpoints to go on from; clone it instead")
    if experiment.results_version != results_version(experiment.study):
        raise InputError("another version of the engine made this experiment; clone it instead")
    if (status := experiment.work.status) not in statuses:
        now = f"its extension is {status}" if experiment.extension else f"it is {status}"
        raise InputError(f"this is for an experiment that is {' or '.join(statuses)}, and {now}")


def _admit(experiment: Experiment) -> None:
    """Wake the workers for new work, or undo it if it takes a member past the limits."""
    owner = User.objects.select_for_update(no_key=True).get(pk=experiment.owner_id)
    if not owner.is_superuser:
        active = Experiment.objects.filter(owner=owner, status__in=ACTIVE)
        load = active.aggregate(count=Count("pk"), seconds=Sum(F("cost") * (1 - F("progress"))))
        if (hours := load["seconds"] / 3600) > (allowed := Allowance.current().hours):
            raise InputError(
                f"this would make {hours:,.2f} CPU hours of your work unfinished, and a member's limit is "
                f"{allowed:g}. Ask for less, or let your other experiments finish"
            )
        if load["count"] > MOST_ACTIVE_FOR_A_MEMBER:
            raise InputError(
                f"you have {MOST_ACTIVE_FOR_A_MEMBER} unfinished experiments, which is the limit"
            )
    transaction.on_commit(wake_workers)
