"""The worker: do one slice for each message, and look for forgotten work in between."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from celery.signals import worker_init, worker_ready, worker_shutdown
from django import db
from django.db.models import Q
from django.db.models.functions import Now

from engine import RESULTS_VERSION
from engine.errors import InputError
from engine.studies.registry import STUDIES
from engine.studies.slices import Slice, do_slice
from labsite import storage
from labsite.celery import app
from labsite.experiments import turns
from labsite.experiments.hints import TASK, wake_workers
from labsite.experiments.models import Checkpoint, Experiment, Run, Worker
from labsite.experiments.rows import StoredRows
from labsite.experiments.timing import live_workers

MOST_ATTEMPTS = 5
SWEEP_SECONDS = 3

log = logging.getLogger(__name__)


@app.task(name=TASK)
def take_turn() -> None:
    with _outlasting_the_database():
        if run := turns.claim_next(_name()):
            wake_workers()
            try:
                _advance(run)
            except db.OperationalError as error:
                if not storage.is_full(error):
                    raise  # Not the run's fault: its lease ends, and the slice is done again.
                turns.store_failure(run, storage.FULL)
            wake_workers()


@contextmanager
def _outlasting_the_database() -> Iterator[None]:
    try:
        yield
    except db.Error as error:
        log.warning(
            "%s", storage.FULL if storage.is_full(error) else f"The database cannot be reached ({error})."
        )
        db.connection.close()


def _advance(run: Run) -> None:
    try:
        with _repeating(lambda: turns.renew_lease(run), turns.LEASE.total_seconds() / 4):
            done = _next_slice(run)
    except Experiment.DoesNotExist:
        pass  # Deleted since the claim.
    except InputError as error:
        turns.store_failure(run, str(error))
    except db.Error:
        raise
    except Exception as error:
        log.exception("Run %s of experiment %s failed", run.key, run.experiment_id)
        turns.store_failure(
            run, f"The lab met an error of its own ({type(error).__name__}); its log has details."
        )
    else:
        turns.store_slice(run, done)


def _next_slice(run: Run) -> Slice:
    experiment = run.experiment
    if run.attempts > MOST_ATTEMPTS:
        raise InputError(
            f"Its worker died {MOST_ATTEMPTS} times in a row. The machine may be short of memory."
        )
    if experiment.results_version != RESULTS_VERSION:
        raise InputError(
            "It was begun by another version of the engine. Clone the experiment to run it afresh."
        )
    checkpoint = Checkpoint.objects.filter(run=run).values_list("state", flat=True).first()
    needed = StoredRows(run.siblings.filter(key=run.needs))
    seconds = turns.slice_seconds()
    return do_slice(experiment.study, run.spec, needed, bytes(checkpoint) if checkpoint else None, seconds)


@worker_init.connect
def _load_kernels(**_: object) -> None:
    for study in STUDIES.values():
        study.warm_up()


@worker_ready.connect
def _start_sweeping(**_: object) -> None:
    with _outlasting_the_database():
        _sweep()
    _repeat(_sweep, SWEEP_SECONDS)


@worker_shutdown.connect
def _sign_off(**_: object) -> None:
    with _outlasting_the_database():
        Worker.objects.filter(Q(name=_name()) | ~Q(pk__in=live_workers())).delete()


def _sweep() -> None:
    """Report as alive, replace lost messages, and send new ones for runs whose lease has ended."""
    if not Worker.objects.filter(name=_name()).update(seen=Now()):
        Worker.objects.create(name=_name(), seen=Now())
    wake_workers()


def _name() -> str:
    return f"{socket.gethostname()}, process {os.getpid()}"


@contextmanager
def _repeating(action: Callable[[], None], seconds: float) -> Iterator[None]:
    stop = _repeat(action, seconds)
    try:
        yield
    finally:
        stop.set()


def _repeat(action: Callable[[], None], seconds: float) -> threading.Event:
    """Do `action` every so often in a thread, until the returned event is set."""
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(seconds):
            with _outlasting_the_database():
                action()
        db.connection.close()

    threading.Thread(target=loop, daemon=True).start()
    return stop
