"""A worker process, as the supervisor starts it. Its argument is the process that it replaces."""

import os
import select
import signal
import sys
import threading
import warnings

lazy from celery.exceptions import SecurityWarning
lazy from celery.signals import worker_ready

from engine.processes import collect_garbage_rarely
from labsite.cli.database import set_up_django
from labsite.cli.supervisor import DROPPED_A_STEP, PING
from labsite.cli.terminal import refusing_bad_input
lazy from labsite.celery import app
lazy from labsite.experiments import background

LINE = 0  # Standard input, a socket to the supervisor.


def main(predecessor: int) -> int:
    # Celery would answer it by running its command line again. What a hang-up means is for the supervisor.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    _answer_pings()
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    collect_garbage_rarely()
    set_up_django()

    warnings.simplefilter("ignore", SecurityWarning)  # About root and pickled messages; ours are empty JSON.
    background.stuck.connect(lambda **_: os._exit(DROPPED_A_STEP), weak=False)
    worker_ready.connect(lambda **_: background.succeed(predecessor), weak=False)
    worker_ready.connect(lambda **_: os.nice(10), weak=False)  # Pages stay quick while every core is busy.
    worker = app.Worker(quiet=True, without_gossip=True, without_mingle=True, without_heartbeat=True)
    worker.start()
    return worker.exitcode or 0


def _answer_pings() -> None:
    """Python's own C handler writes the answer, so it comes even during a long call that holds the GIL."""
    os.set_blocking(LINE, False)
    signal.set_wakeup_fd(LINE, warn_on_full_buffer=False)
    signal.signal(PING, lambda *_: None)
    signal.siginterrupt(PING, False)


def _end_with_supervisor() -> None:
    select.select([LINE], [], [])  # It sends nothing, so this is the socket closing.
    os.dup2(os.open(os.devnull, os.O_WRONLY), LINE)  # Python complains if it cannot answer a signal.
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    with refusing_bad_input():
        sys.exit(main(int(sys.argv[1])))
