"""`lab serve` and `lab worker`: supervised workers, with or without the web server in this process."""

import errno
import os
import signal
import socket
import sys
from typing import Any
from urllib.parse import unquote

lazy from django.conf import settings
lazy from waitress.server import create_server

from engine.errors import InputError
from labsite.cli.database import sign_in_link
from labsite.cli.supervisor import Supervisor
from labsite.cli.terminal import compile_if_needed, report_broken_plug_ins
from labsite.installation import COMMAND
lazy from engine.studies.registry import STUDIES
lazy from labsite.wsgi import application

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
    address = f"http://{socket.gethostname() if everywhere else name}:{listener.getsockname()[1]}"
    link = sign_in_link(address)

    compile_if_needed(STUDIES)
    report_broken_plug_ins()
    _exit_on_signals()
    with Supervisor(workers):
        options: dict[str, Any] = SERVER | (BEHIND_A_PROXY if settings.BEHIND_TLS else {})
        # Waitress takes the lab's path off a request that still has it. WSGI reads paths as Latin-1.
        path = unquote(settings.PUBLIC_PATH, "latin-1")
        server = create_server(application, sockets=[listener], url_prefix=path, **options)
        print(f"Mnemolab is running, with its data in {settings.DATA_FOLDER}. Ctrl-C stops it.")
        if settings.PUBLIC_URL:
            print(f"It listens at {address} for what is sent to {settings.PUBLIC_URL}/.")
        print(f"Open this link to sign in:\n\n    {link}\n", flush=True)
        server.run()


def serve_worker() -> None:
    """A worker's own error ends the command, with its status, for whatever started it to see."""
    _exit_on_signals()
    with Supervisor(1) as supervisor:
        sys.exit(supervisor.errors.get())


def _exit_on_signals() -> None:
    is_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for stop in (signal.SIGINT, signal.SIGTERM, *([] if is_under_nohup else [signal.SIGHUP])):
        signal.signal(stop, lambda *_: sys.exit())


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"port {port} is in use, perhaps by another lab. Try: {COMMAND} serve --port {port + 1}"
            ) from None
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
