"""Redis and PostgreSQL servers of a test's own, on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.conftest import missing
from tests.processes import free_port, wait_until


class Server:
    def __init__(self, url, command, ready, **options):
        self.url, self._command, self._ready, self._options = url, command, ready, options

    def start(self):
        with tempfile.TemporaryFile("w+") as log:
            self._process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)
            wait_until(lambda: self._ready.encode() in os.pread(log.fileno(), 100_000, 0))

    @property
    def pid(self):
        return self._process.pid

    def stop(self, how=signal.SIGINT):
        self._process.send_signal(how)
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()


def redis():
    if not shutil.which("redis-server"):
        missing("Redis (redis-server)")
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    return Server(f"redis://127.0.0.1:{port}/0", command, "Ready to accept")


@contextmanager
def postgresql():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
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
        command = [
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
        url = f"postgres://lab@127.0.0.1:{port}/postgres"
        with Server(url, command, "ready to accept", user=user, cwd=folder) as server:
            yield server
