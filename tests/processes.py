"""The real command, and a real lab with its workers, as child processes."""

import json
import os
import re
import signal
import socket
import ssl
import subprocess
import sys
import time
from functools import cached_property
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.owner_links import OwnerLinks

CHECKOUT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "labsite.cli"]


def lab_command(*arguments, **env):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=CHECKOUT,
        env=os.environ | env,
        capture_output=True,
        text=True,
        timeout=1800,  # In CI the engine's tests get only idle time.
    )


def path_with(folder):
    """A PYTHONPATH. Under ./lab the working folder is not on the path, so the checkout must be named."""
    return f"{folder}{os.pathsep}{CHECKOUT}"


def free_port(other_than=None):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        return free_port() if port == other_than else port


def wait_until(condition, seconds=240, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return result


def workers_of(supervisor):
    listed = subprocess.run(["pgrep", "-P", str(supervisor.pid), "-f", "cli.working"], capture_output=True)
    return [int(pid) for pid in listed.stdout.split()]


def kill_with_workers(supervisor):
    if supervisor.poll() is None:
        supervisor.send_signal(signal.SIGSTOP)  # Or it might start another meanwhile.
        for worker in workers_of(supervisor):
            os.kill(worker, signal.SIGKILL)
        supervisor.kill()
    supervisor.communicate()


class Visitor:
    """An HTTP client with cookies, which it first gets from `entrance`. Its paths go on from `url`."""

    def __init__(self, url, entrance, certificate=None):
        self.url, self.certificate, self._cookies = url, certificate, CookieJar()
        trusting = (
            [HTTPSHandler(context=ssl.create_default_context(cafile=certificate))] if certificate else []
        )
        self._http = build_opener(ProxyHandler({}), HTTPCookieProcessor(self._cookies), *trusting)
        self._http.addheaders.append(("Origin", urljoin(url, "/").removesuffix("/")))  # Needed over TLS.
        self.get(entrance)

    def get(self, path):
        with self._http.open(self.url + path, timeout=60) as response:
            return response.read()

    def post(self, path, **fields):
        """The path that the answer came from, after redirects."""
        token = next(cookie.value for cookie in self._cookies if "csrf" in cookie.name)
        body = urlencode(fields | {"csrfmiddlewaretoken": token}, doseq=True).encode()
        with self._http.open(self.url + path, body, timeout=60) as response:
            return response.url.removeprefix(self.url)

    def import_archive(self, path):
        token = next(cookie.value for cookie in self._cookies if "csrf" in cookie.name)
        with path.open("rb") as file:
            body = encode_multipart(BOUNDARY, {"archive": file, "csrfmiddlewaretoken": token})
        request = Request(f"{self.url}/experiments/import/", body, {"Content-Type": MULTIPART_CONTENT})
        with self._http.open(request, timeout=60) as response:
            return response.url.removeprefix(self.url)

    def status(self, experiment):
        return re.search(rb'class="status (\w+)"', self.get(experiment))[1].decode()

    def wait_for(self, experiment):
        wait_until(lambda: time.sleep(0.2) or self.status(experiment) not in ("queued", "running"))
        assert self.status(experiment) == "done"


class WorkerApart:
    """`lab worker`. It is killed at the end, since a test may have frozen it."""

    def __init__(self, home, command=COMMAND, folder=CHECKOUT, **env):
        env = os.environ | {"MNEMOLAB_HOME": str(home)} | env
        self.process = subprocess.Popen([*command, "worker"], cwd=folder, env=env)

    def workers(self):
        return workers_of(self.process)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        kill_with_workers(self.process)


class Lab(Visitor):
    """`lab serve` on a free port, with its owner signed in."""

    def __init__(self, home, workers=2, command=COMMAND, folder=CHECKOUT, port=0, certificate=None, **env):
        self.home, env = Path(home), os.environ | {"MNEMOLAB_HOME": str(home)} | env
        self.process = subprocess.Popen(
            [*command, "serve", "--port", str(port), "--workers", str(workers)],
            cwd=folder,
            env=env,
            stdout=subprocess.PIPE,
            text=True,
        )
        printed = next(line.strip() for line in self.process.stdout if "token=" in line)
        url = printed.partition("/sign-in/")[0]
        self._links, self._env = OwnerLinks(folder, env), env
        super().__init__(url, printed.removeprefix(url), certificate)

    @property
    def sign_in_link(self):
        """A new one each time, since each works once."""
        return urljoin(self.url, self._links.new_path())

    def workers(self):
        return workers_of(self.process)

    @cached_property
    def token(self):
        return lab_command("token", **self._env).stdout.strip()

    def launch(self, config):
        """Start an experiment through the API, and return its path."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = Request(f"{self.url}/api/experiments", json.dumps(config).encode(), headers)
        with self._http.open(request, timeout=60) as response:
            return f"/experiments/{json.load(response)['id']}/"

    def stop(self):
        self._links.close()
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=30)
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._links.close()
        if self.process.poll() is None:
            self.stop()
