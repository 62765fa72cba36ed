"""`lab serve`: the web server in this process, and workers that it keeps alive."""

import errno
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any

from engine.errors import InputError
from engine.processes import end_with_parent
from labsite.cli.keeping import set_up_django, sign_in_link
from labsite.cli.terminal import compile_if_needed

GRACE_SECONDS = 6  # Twice a slice, so that a stopping worker can store the one in hand.
SERVER: dict[str, Any] = {
    "ident": "Mnemolab",
    "threads": 8,
    "connection_limit": 600,  # A browser keeps up to six open.
    "max_request_body_size": 210 * 10**6,
    "max_request_header_size": 10**6,  # A link to the form can hold a whole program.
}
BEHIND_A_PROXY: dict[str, Any] = {
    "url_scheme": "https",
    "trusted_proxy": "127.0.0.1",
    "trusted_proxy_headers": "x-forwarded-for",
}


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
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit())
    with _supervised(workers):
        options: dict[str, Any] = SERVER | (BEHIND_A_PROXY if settings.BEHIND_TLS else {})
        server = create_server(application, sockets=[listener], **options)
        print(f"Mnemolab is running, with its data in {settings.DATA_FOLDER}. Ctrl-C stops it.")
        print(f"Open this link to sign in:\n\n    {link}\n", flush=True)
        server.run()


def serve_worker() -> None:
    set_up_django()
    from celery.exceptions import SecurityWarning

    from labsite.celery import app

    warnings.simplefilter("ignore", SecurityWarning)  # About root and pickled messages; ours are empty JSON.
    app.worker_main(["--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"])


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
    end_with_parent()
    serve_worker()
