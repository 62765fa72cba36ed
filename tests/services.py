"""Redis, PostgreSQL and nginx servers of a test's own, on loopback."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.conftest import missing
from tests.processes import CHECKOUT, Lab, free_port, wait_until

LAB_PATH = "/labs/mnemolab"
# What a system's nginx.conf would put around a site's file.
NGINX_FRAME = """
daemon off; pid nginx.pid; error_log stderr notice; {user}
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    {site}
}}
"""


class Server:
    def __init__(self, url, command, ready, **options):
        self.url, self._command, self._ready, self._options = url, command, ready, options

    def start(self):
        with tempfile.TemporaryFile("w+") as log:
            self._process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)

            def is_ready():
                logged = os.pread(log.fileno(), 100_000, 0).decode()
                assert self._process.poll() is None, logged
                return self._ready in logged

            wait_until(is_ready)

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


def nginx(folder, lab_port):
    """Configured as in docs/deployment.md, but for its ports and its certificate, folder/cert.pem."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program or not shutil.which("openssl"):
        missing("nginx or openssl")
    signing = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *signing.split(), *names], cwd=folder, check=True, capture_output=True)
    port = free_port(other_than=lab_port)
    (site,) = re.findall(r"```nginx\n(.*?)```", (CHECKOUT / "docs/deployment.md").read_text(), re.DOTALL)
    for printed, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8800;": f"http://127.0.0.1:{lab_port};",
        "/etc/ssl/lab/": f"{folder}/",
    }.items():
        assert printed in site
        site = site.replace(printed, ours)
    user = "user root;" if os.geteuid() == 0 else ""  # Else its workers could not write to the folder.
    (folder / "nginx.conf").write_text(NGINX_FRAME.format(site=site, user=user))
    command = [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    return Server(f"https://127.0.0.1:{port}{LAB_PATH}", command, "start worker process")


@contextmanager
def published_lab(folder, workers=2):
    """A lab as a department runs it: behind nginx with TLS, under a path, on PostgreSQL and Redis.

    Its `url` ends in LAB_PATH. Another client is `Visitor(lab.url, "/sign-in/", lab.certificate)`.
    """
    with redis() as broker, postgresql() as database:
        port = free_port()
        with nginx(folder, port) as proxy:
            env = {"MNEMOLAB_URL": proxy.url, "DATABASE_URL": database.url, "REDIS_URL": broker.url}
            with Lab(folder / "home", workers, port=port, certificate=folder / "cert.pem", **env) as lab:
                yield lab
