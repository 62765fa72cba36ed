"""An extension's work is a hidden experiment of its own, so that the finished one loses nothing if it stops.

It has a run for each that is new or goes on. When all are done, they take their places in one transaction.
"""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Now

from engine.errors import ConfigError, InputError
from engine.studies.configs import make_study, with_changes
from engine.studies.limits import planned_runs
from engine.studies.study import Record, Study
from labsite.experiments.models import Checkpoint, Experiment, Run, ShareLink, Status, StoredRecord
from labsite.experiments.removal import discard
from labsite.experiments.rows import StoredRows


def extendable(experiment: Experiment) -> dict[str, int]:
    """The settings that can be raised, with their values."""
    return {name: experiment.config[name] for name in experiment.study.extendable()}


def plan(experiment: Experiment, changes: Mapping[str, Any]) -> tuple[Study[Any], list[Run]]:
    """The study with its settings raised, and the unsaved runs that have work to do."""
    experiment.study.check_installed()
    before, study = extendable(experiment), make_study(with_changes(experiment.study.as_dict(), changes))
    after = study.as_dict()
    for name in changes:
        if not isinstance(after[name], int) or after[name] < before[name]:
            raise ConfigError({name: f"should be one number, at least the present {before[name]}"})
    # Stored costs may be an older version's estimates, so both are worked out afresh.
    finished, spent = experiment.study.runs(), list(experiment.runs.values_list("seconds", flat=True))
    runs = []
    for position, spec in enumerate(planned_runs(study)):
        if position >= len(finished):
            runs.append(Run.planned(position, spec))
            continue
        assert spec.name == finished[position].name, "New runs must come last."
        if (share := finished[position].cost / spec.cost) < 1:
            runs.append(Run.planned(position, spec, progress=share, seconds=spent[position]))
    if not runs:
        raise InputError(f"raise {' or '.join(before) or 'a setting'} to extend the experiment")
    return study, runs


def starting_point(run: Run) -> tuple[bytes | None, list[Record]]:
    """The checkpoint that a slice starts from, and the records that must be stored before the slice's own.

    A run that goes on from a finished one inherits both from it, in its first slice.
    """
    earlier = Run.objects.filter(experiment__extension=run.experiment_id, position=run.position)
    inherits = not run.slices and earlier.exists()
    saved = Checkpoint.objects.filter(run__in=earlier if inherits else [run])
    state = saved.values_list("state", flat=True).first()
    return bytes(state) if state else None, _lasting_records(run, earlier) if inherits else []


def lock_extended(work: int) -> Experiment | None:
    """The experiment that this one extends, if any. Every writer locks it before its extension."""
    return Experiment.objects.select_for_update(no_key=True).filter(extension=work).first()


def adopt_if_done(work: int) -> None:
    """If this is an extension and it has finished, make its results those of the experiment."""
    experiment = lock_extended(work)
    if not (experiment and (extension := experiment.extension) and extension.status == Status.DONE):
        return
    replaced = experiment.runs.filter(position__in=extension.runs.values("position"))
    for model in StoredRecord.__subclasses__():
        model.before_adopting(experiment, extension, replaces_runs=replaced.exists())
    for link in ShareLink.objects.filter(run__in=replaced):
        link.run = extension.runs.get(position=link.run.position) if link.run else None
        link.save(update_fields=["run"])
    replaced.update(experiment=_expired_copy(extension))
    extension.runs.update(experiment=experiment)
    Experiment.objects.filter(pk=experiment.pk).update(config=extension.config)
    experiment.total_up()
    drop(experiment)


def drop(experiment: Experiment) -> None:
    """Forget an experiment's extension. The caller has locked the experiment."""
    if extension := Experiment.objects.filter(extended=experiment).first():
        Experiment.objects.filter(pk=experiment.pk).update(extension=None)
        discard(extension)


def _lasting_records(run: Run, earlier: QuerySet[Run]) -> list[Record]:
    rows, closing = StoredRows(earlier), run.experiment.study.conditions()[run.condition].closing_records
    kinds = (model.kind for model in StoredRecord.__subclasses__() if model.kind not in closing)
    return [record for kind in kinds for _, record in rows.of(kind)]


def _expired_copy(experiment: Experiment) -> Experiment:
    """To hold runs until they are cleared away."""
    kept = ("owner_id", "name", "study_name", "config", "results_version", "versions", "status")
    fields = {name: getattr(experiment, name) for name in kept}
    return Experiment.objects.create(**fields, cost=0, run_count=0, expires=Now())
