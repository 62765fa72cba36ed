"""The worker's task: one slice for each message."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django import db

from engine.errors import InputError
from engine.studies.slices import Slice, do_slice
from engine.studies.stored import results_version
from labsite import storage
from labsite.celery import TASK, app
from labsite.experiments import extensions, scheduler
from labsite.experiments.models import Experiment, Run
from labsite.experiments.rows import StoredRows
from labsite.experiments.waking import wake_workers

MOST_ATTEMPTS = 5

log = logging.getLogger(__name__)


class Turn:
    """A slice being computed, as the worker's background threads see it."""

    current: Turn | None = None

    def __init__(self, run: Run) -> None:
        self.run = run
        self.dropped, self.ended = threading.Event(), threading.Event()

    def __enter__(self) -> Turn:
        Turn.current = self
        return self

    def __exit__(self, *error: object) -> None:
        Turn.current = None
        self.ended.set()


@app.task(name=TASK)
def take_turn() -> None:
    with outlasting_the_database():
        if run := scheduler.claim_next(worker_name()):
            wake_workers()
            try:
                _advance(run)
            except db.OperationalError as error:
                if not storage.is_full(error):
                    raise  # Not the run's fault: its lease ends, and the slice is done again.
                scheduler.store_failure(run, storage.FULL)
            wake_workers()


def worker_name(process: int | None = None) -> str:
    return f"{socket.gethostname()}, process {process or os.getpid()}"


@contextmanager
def outlasting_the_database() -> Iterator[None]:
    try:
        yield
    except db.Error as error:
        log.warning(
            "%s", storage.FULL if storage.is_full(error) else f"The database cannot be reached ({error})."
        )
        db.connection.close()


def _advance(run: Run) -> None:
    try:
        with Turn(run) as turn:
            done = _next_slice(run, turn.dropped.is_set)
    except Experiment.DoesNotExist:
        pass  # Deleted since the claim.
    except InputError as error:
        scheduler.store_failure(run, str(error))
    except db.Error:
        raise
    except Exception as error:
        log.exception("Run %s of experiment %s failed", run.key, run.experiment_id)
        scheduler.store_failure(
            run, f"The lab met an error of its own ({type(error).__name__}); its log has details."
        )
    else:
        scheduler.store_slice(run, done)


def _next_slice(run: Run, is_dropped: Callable[[], bool]) -> Slice:
    experiment = run.experiment
    if run.attempts > MOST_ATTEMPTS:
        raise InputError(
            f"Its worker died {MOST_ATTEMPTS} times in a row. The machine may be short of memory."
        )
    experiment.study.check_installed()
    if experiment.results_version != results_version(experiment.study):
        raise InputError(
            "It was begun by another version of the engine. Clone the experiment to run it afresh."
        )
    checkpoint, inherited = extensions.starting_point(run)
    needed = StoredRows(run.siblings.filter(key=run.needs))
    done = do_slice(experiment.study, run.spec, needed, checkpoint, scheduler.slice_seconds(), is_dropped)
    return done._replace(records=inherited + done.records)
