"""`lab serve`: the web server in this process, and workers that it keeps alive."""

import errno
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from engine.errors import InputError
from labsite.cli.terminal import compile_if_needed, naming

GRACE_SECONDS = 6  # Twice a slice, so that a stopping worker can store the one in hand.


def serve_lab(host: str, port: int, workers: int) -> None:
    listener = _listen(host, port)
    everywhere = listener.getsockname()[0] in ("0.0.0.0", "::")
    name = f"[{host}]" if ":" in host else host
    os.environ.setdefault("MNEMOLAB_HOSTS", "*" if everywhere else name)
    link = sign_in_link(f"http://{socket.gethostname() if everywhere else name}:{listener.getsockname()[1]}")

    from django.conf import settings
    from waitress.server import create_server

    from engine.studies.registry import STUDIES
    from labsite.wsgi import application

    compile_if_needed(STUDIES)
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit())
    with _supervised(workers):
        server = create_server(application, sockets=[listener], threads=8, ident="Mnemolab")
        print(f"Mnemolab is running, with its data in {settings.DATA_FOLDER}. Ctrl-C stops it.")
        print(f"Open this link to sign in:\n\n    {link}\n", flush=True)
        server.run()


def serve_worker() -> None:
    _set_up_django()
    from labsite.celery import app

    app.worker_main(["--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"])


def sign_in_link(address: str) -> str:
    _open_database()
    from django.conf import settings

    from labsite.accounts.owner import sign_in_path

    return f"{settings.PUBLIC_URL or address.rstrip('/')}{sign_in_path()}"


def owner_token() -> str:
    _open_database()
    from labsite.accounts.models import ApiToken
    from labsite.accounts.owner import lab_owner

    return ApiToken.issue(lab_owner(), "Made by lab token")


def _open_database() -> None:
    _set_up_django()
    from django.core.management import call_command
    from django.db import OperationalError

    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise InputError(f"the database cannot be opened: {error}") from None


def _set_up_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "labsite.settings"
    with naming("the data folder (MNEMOLAB_HOME)"):
        django.setup()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"port {port} is in use, perhaps by another lab. Try: ./lab serve --port {port + 1}"
            ) from None
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None


@contextmanager
def _supervised(count: int) -> Iterator[None]:
    """Run workers, replace those that die, and stop them all on the way out."""
    stopping = threading.Event()
    workers = [_start_worker() for _ in range(count)]

    def replace_the_dead() -> None:
        while not stopping.wait(2):
            for place, worker in enumerate(workers):
                if not worker.is_alive():
                    print(f"A worker ended with status {worker.exitcode}; starting another.", file=sys.stderr)
                    workers[place] = _start_worker()

    watcher = threading.Thread(target=replace_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        print("Stopping. Unfinished experiments go on at the next start.", flush=True)
        stopping.set()
        watcher.join()
        try:
            for worker in workers:
                worker.terminate()
            deadline = time.monotonic() + GRACE_SECONDS
            for worker in workers:
                worker.join(max(0, deadline - time.monotonic()))
        finally:  # A second Ctrl-C skips the wait.
            for worker in workers:
                worker.kill()


def _start_worker() -> BaseProcess:
    worker = multiprocessing.get_context("spawn").Process(target=_supervised_worker)
    worker.start()
    return worker


def _supervised_worker() -> None:
    # Ctrl-C goes to the supervisor alone, which then stops the workers in order. A session of their own would
    # do that too, but Linux shares the cores equally between sessions, however nice they are.
    os.setpgrp()
    os.nice(10)  # Pages stay quick while every core is busy.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    serve_worker()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
