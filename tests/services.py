"""Redis and PostgreSQL servers of a test's own, on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.conftest import missing
from tests.processes import free_port


@contextmanager
def _serving(command, ready, **options):
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    ) as server:
        try:
            next(line for line in server.stdout if ready in line)
            yield
        finally:
            server.send_signal(signal.SIGINT)


@contextmanager
def redis():
    if not shutil.which("redis-server"):
        missing("Redis (redis-server)")
    port = free_port()
    with _serving(
        ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""], "Ready to accept"
    ):
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def postgresql():
    if not (
        initdb := shutil.which("initdb")
        or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    ):
        missing("PostgreSQL (initdb)")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = ["--auth=trust", "--username=lab", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [initdb, "-D", folder, *options], user=user, cwd=folder, check=True, capture_output=True
        )
        server = [
            Path(initdb).with_name("postgres"),
            "-D",
            folder,
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            "",
        ]
        with _serving(server, "ready to accept", user=user, cwd=folder):
            yield f"postgres://lab@127.0.0.1:{port}/postgres"
