"""Launching, extending, stopping and deleting experiments."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, Sum
from django.shortcuts import get_object_or_404

from engine.errors import InputError
from engine.studies.configs import ConfigError, make_study, with_changes
from engine.studies.limits import counted_runs, planned_runs
from engine.studies.registry import STUDIES
from engine.studies.stored import results_version
from engine.studies.study import RunSpec, Study
from engine.studies.versions import versions
from labsite.accounts.models import Allowance
from labsite.experiments import extensions, removal
from labsite.experiments.hints import wake_workers
from labsite.experiments.models import ACTIVE, Experiment, Run, Status
from labsite.experiments.rows import model_for

MOST_ACTIVE_FOR_A_MEMBER = 50


@transaction.atomic
def launch(owner: User, name: str, study: Study[Any], parent: Experiment | None = None) -> Experiment:
    planned_runs(study)
    experiment = create(
        owner, name, study, parent=parent, results_version=results_version(study), versions=versions()
    )
    _admit(experiment)
    return experiment


def create(owner: User, name: str, study: Study[Any], **fields: Any) -> Experiment:
    specs = counted_runs(study)
    experiment = Experiment.objects.create(
        owner=owner,
        name=name,
        study_name=study.config.study,
        config=study.as_dict(),
        run_count=len(specs),
        cost=sum(spec.cost for spec in specs),
        **fields,
    )
    Run.objects.bulk_create(_new_run(experiment, position, spec) for position, spec in enumerate(specs))
    return experiment


def extendable(experiment: Experiment) -> dict[str, int]:
    """The settings that can be raised, with their values."""
    return {name: experiment.config[name] for name in experiment.study.extendable()}


@transaction.atomic
def extend(experiment: Experiment, changes: Mapping[str, Any]) -> None:
    """Raise some settings of a finished experiment. It ends as if they had been so from the start."""
    _reopen(experiment, Status.DONE)
    before, study = extendable(experiment), make_study(with_changes(experiment.config, changes))
    after = study.as_dict()
    for name in changes:
        if not isinstance(after[name], int) or after[name] < before[name]:
            raise ConfigError({name: f"should be one number, at least the present {before[name]}"})
    if after == experiment.config:
        raise InputError(f"raise {' or '.join(before)} to extend the experiment")
    specs = planned_runs(study)
    for position, (run, spec) in enumerate(zip(experiment.runs.all(), specs, strict=False)):
        assert (position, run.spec.name) == (run.position, spec.name), "New runs must come last."
        if spec.cost > run.cost:
            for kind in STUDIES[experiment.study_name].closing_records:
                model_for(kind)._default_manager.filter(run=run).delete()
            Run.objects.filter(pk=run.pk).update(
                status=Status.QUEUED, progress=run.cost / spec.cost, cost=spec.cost
            )
    Run.objects.bulk_create(
        _new_run(experiment, at, specs[at]) for at in range(experiment.run_count, len(specs))
    )
    Experiment.objects.filter(pk=experiment.pk).update(config=after)
    experiment.total_up()
    _admit(experiment)


@transaction.atomic
def resume(experiment: Experiment) -> None:
    """Let failed and cancelled runs go on from their last checkpoints."""
    _reopen(experiment, Status.FAILED, Status.CANCELLED)
    stopped = experiment.runs.filter(status__in=(Status.FAILED, Status.CANCELLED))
    stopped.update(status=Status.QUEUED, error="", attempts=0)
    _admit(experiment)


@transaction.atomic
def cancel(experiment: Experiment) -> None:
    """Stop the work and keep what is stored; an extension is dropped whole. Workers let go within seconds."""
    extended = extensions.lock_extended(experiment.pk)
    if (
        stopped := extended
        or Experiment.objects.select_for_update(no_key=True).filter(pk=experiment.pk).first()
    ):
        extensions.drop(stopped)
        removal.stop_work(stopped)


def delete(experiment: Experiment) -> None:
    removal.discard(experiment)


def hold(experiment: Experiment) -> None:
    """Keep others from changing or deleting it until the transaction ends. Http404 if it is gone already."""
    get_object_or_404(Experiment.objects.select_for_update(no_key=True).only("pk"), pk=experiment.pk)
    experiment.refresh_from_db()
    vars(experiment).pop("study", None)


def total_up(experiment: Experiment) -> None:
    experiment.total_up()


def _new_run(experiment: Experiment, position: int, spec: RunSpec) -> Run:
    fields = spec._replace(needs=spec.needs or "")._asdict()
    return Run(experiment=experiment, position=position, waiting=bool(spec.needs), **fields)


def _reopen(experiment: Experiment, *statuses: Status) -> None:
    if experiment.imported:
        raise InputError("an imported experiment has no checkpoints to go on from; clone it instead")
    if experiment.results_version != results_version(experiment.study):
        raise InputError("another version of the engine made this experiment; clone it instead")
    if not Experiment.objects.filter(pk=experiment.pk, status__in=statuses).update(status=Status.QUEUED):
        raise InputError(f"this is for an experiment that is {' or '.join(statuses)}")
    experiment.refresh_from_db()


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
