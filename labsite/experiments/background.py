"""What a worker does besides its slices: report as alive, look for forgotten work, and mind its claim."""

import logging
import os
import threading
import time
from collections.abc import Callable

from celery.signals import worker_init, worker_ready, worker_shutdown
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.models import Q
from django.db.models.functions import Now
from django.dispatch import Signal

from engine.studies import installed
from engine.studies.registry import STUDIES
from labsite.experiments import removal, scheduler
from labsite.experiments.models import Worker
from labsite.experiments.tasks import Turn, outlasting_the_database, worker_name
from labsite.experiments.timing import live_workers
from labsite.experiments.waking import wake_workers

SWEEP_SECONDS = min(3, scheduler.LEASE.total_seconds() / 4)
WATCH_SECONDS = 0.25
DROP_SECONDS = 1  # For an unwanted step to end by itself. Starting a worker afresh takes about as long.
IDLE_TRANSACTION_SECONDS = scheduler.LEASE.total_seconds() / 2

stuck = Signal()  # The worker is in a long step that no one wants, and compiled code cannot be interrupted.


def succeed(process: int) -> None:
    """Clear up after a worker on this machine that has ended."""
    if process:
        with outlasting_the_database():
            scheduler.end_leases(worker_name(process))
            Worker.objects.filter(name=worker_name(process)).delete()
            wake_workers()


@worker_init.connect
def _prepare(**_: object) -> None:
    connection_created.connect(_limit_idle_transactions)
    for study in STUDIES.values():
        study.warm_up()
    for problem in installed.problems():
        logging.getLogger(__name__).warning("%s", problem)


def _limit_idle_transactions(connection: BaseDatabaseWrapper, **_: object) -> None:
    """A worker's machine may freeze or drop off the network, supervisor and all, while it holds locks."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET idle_in_transaction_session_timeout = %s", [f"{IDLE_TRANSACTION_SECONDS}s"])
            cursor.execute("SET application_name = %s", [f"mnemolab worker {os.getpid()}"])


@worker_ready.connect
def _start_threads(**_: object) -> None:
    with outlasting_the_database():
        _report()
    _repeat(_sweep, SWEEP_SECONDS)
    _repeat(_mind_the_claim, WATCH_SECONDS)


@worker_shutdown.connect
def _sign_off(**_: object) -> None:
    with outlasting_the_database():
        Worker.objects.filter(Q(name=worker_name()) | ~Q(pk__in=live_workers())).delete()


def _sweep() -> None:
    _report()
    # One worker only, since several would fill the pauses that it leaves for other writers.
    if live_workers().values_list("name", flat=True).first() == worker_name():
        removal.clear_away(seconds=2)


def _report() -> None:
    """Report as alive, replace lost messages, and send new ones for runs whose lease has ended."""
    idle = {} if Turn.current else {"busy": False}  # A turn that ends in an error cannot say so itself.
    if not Worker.objects.filter(name=worker_name()).update(seen=Now(), **idle):
        Worker.objects.create(name=worker_name(), seen=Now())
    wake_workers()


def _mind_the_claim() -> None:
    """Renew the lease for as long as the slice in hand is wanted, and drop the slice once it is not."""
    if (turn := Turn.current) and not scheduler.keep_claim(turn.run):
        turn.dropped.set()
        if not turn.ended.wait(DROP_SECONDS):
            stuck.send(turn)


def _repeat(action: Callable[[], None], seconds: float) -> None:
    def loop() -> None:
        while True:
            time.sleep(seconds)
            with outlasting_the_database():
                action()

    threading.Thread(target=loop, daemon=True).start()
