"""Whose turn it is, and storing what a turn made. The database is the truth about both."""

from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Min, Q, QuerySet
from django.db.models.functions import Now

from engine.studies.slices import LONGEST_SECONDS, Slice
from labsite.experiments import extensions
from labsite.experiments.models import ACTIVE, Checkpoint, Experiment, Run, Status, Worker
from labsite.experiments.rows import store_records

SHORTEST_SECONDS = 0.15
LEASE = timedelta(seconds=settings.LEASE_SECONDS)
# This many runs advance side by side: enough to see every curve rise, few enough to finish some early.
SIDE_BY_SIDE = 8


def claimable() -> QuerySet[Run]:
    """Runs that could take a slice now, including those whose worker has gone silent."""
    return Run.objects.filter(
        Q(lease_until=None) | Q(lease_until__lt=Now()), status__in=ACTIVE, waiting=False
    )


def queue() -> list[int]:
    """The unfinished experiments, in the order of their next turns.

    People take turns, so that many runs or many experiments gain nothing; then a person's experiments do.
    """
    active = Experiment.objects.filter(status__in=ACTIVE).values_list("last_turn", "pk", "owner")
    waiting = sorted((last.timestamp() if last else 0, pk, owner) for last, pk, owner in active)
    served = {owner: last for last, _, owner in waiting}
    earlier: Counter[int] = Counter()
    places = []
    for _, pk, owner in waiting:
        places.append((earlier[owner], served[owner], pk))
        earlier[owner] += 1
    return [pk for *_, pk in sorted(places)]


def claim_next(worker: str = "") -> Run | None:
    for experiment in queue():
        in_turn = (
            claimable()
            .filter(experiment=experiment)
            .order_by(F("position") / SIDE_BY_SIDE, "slices", "position")
        )
        while run := in_turn.first():
            unchanged = claimable().filter(pk=run.pk, claim=run.claim)
            run.claim, run.attempts, run.worker = run.claim + 1, run.attempts + 1, worker
            held = {
                "claim": run.claim,
                "attempts": run.attempts,
                "worker": worker,
                "lease_until": Now() + LEASE,
            }
            if unchanged.update(status=Status.RUNNING, **held):
                _active_experiment(run).update(status=Status.RUNNING, last_turn=Now())
                Worker.objects.filter(name=worker).update(busy=True)
                return run
    return None


def slice_seconds() -> float:
    """Short while any experiment is new, so that its curves start at once; then long, to save on storing."""
    active = Experiment.objects.filter(status__in=ACTIVE)
    youngest = active.aggregate(spent=Min("seconds", default=0.0))["spent"]
    return min(max(float(youngest) / 10, SHORTEST_SECONDS), LONGEST_SECONDS)


def keep_claim(run: Run) -> bool:
    """Renew the lease when it is due. False once the run is cancelled, deleted or given to another worker."""
    due = _still_claimed(run).filter(lease_until__lt=Now() + LEASE * 0.75)
    if due.exists():  # Even an update of no rows would wait for SQLite's write lock.
        due.update(lease_until=Now() + LEASE)
    return _still_claimed(run).exists()


def end_leases(worker: str) -> None:
    """Offer the run of a worker that is known to be gone, without waiting for its lease to end."""
    Run.objects.filter(status=Status.RUNNING, worker=worker, lease_until__gt=Now()).update(lease_until=None)


@transaction.atomic
def store_slice(run: Run, done: Slice) -> None:
    """Store rows and checkpoint together, unless the run was cancelled or given to another worker."""
    finished = done.progress >= 1
    seconds = F("seconds") + done.seconds
    status = Status.DONE if finished else Status.RUNNING
    if not _release(run, status=status, progress=done.progress, seconds=seconds, slices=F("slices") + 1):
        return
    store_records(run, done.records)
    Checkpoint(run=run, state=done.checkpoint).save()
    gained = (done.progress - run.progress) * run.cost / F("cost")
    _active_experiment(run).update(seconds=seconds, progress=F("progress") + gained)
    if finished:
        _dependants(run).update(waiting=False)
        _close_if_ended(run)


@transaction.atomic
def store_failure(run: Run, reason: str) -> None:
    if _release(run, status=Status.FAILED, error=reason):
        _dependants(run).update(status=Status.FAILED, error=f"It needs “{run.title}”, which failed.")
        _close_if_ended(run)


def _release(run: Run, **changes: object) -> bool:
    extensions.lock_extended(run.experiment_id)
    # Every writer locks the experiment before its runs, so that they cannot deadlock, and so that of
    # two runs that end together one sees the other.
    _active_experiment(run).update(status=Status.RUNNING)
    Worker.objects.filter(name=run.worker).update(busy=False)
    return bool(_still_claimed(run).update(lease_until=None, attempts=0, **changes))


def _close_if_ended(run: Run) -> None:
    statuses = set(
        Run.objects.filter(experiment=run.experiment_id)
        .order_by()
        .values_list("status", flat=True)
        .distinct()
    )
    if statuses.isdisjoint(ACTIVE):
        _active_experiment(run).update(status=Status.FAILED if Status.FAILED in statuses else Status.DONE)
        extensions.adopt_if_done(run.experiment_id)


def _still_claimed(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(pk=run.pk, claim=run.claim, status=Status.RUNNING)


def _active_experiment(run: Run) -> QuerySet[Experiment]:
    return Experiment.objects.filter(pk=run.experiment_id, status__in=ACTIVE)


def _dependants(run: Run) -> QuerySet[Run]:
    return run.siblings.filter(needs=run.key)
