"""Asking a real lab through its API."""

import json
from urllib.request import ProxyHandler, Request, build_opener

from tests.processes import Lab, wait_until


def api(lab: Lab, path: str) -> bytes:
    request = Request(f"{lab.url}/api{path}", headers={"Authorization": f"Bearer {lab.token}"})
    with build_opener(ProxyHandler({})).open(request) as response:
        return response.read()


def finished(lab: Lab, experiment: str) -> str:
    """Its path, once it is done. Asking for its page so often would take a core from the workers."""

    def status() -> str:
        return json.loads(api(lab, experiment.rstrip("/")))["status"]

    wait_until(lambda: status() not in ("queued", "running"), seconds=900, pause=0.2)
    assert status() == "done"
    return experiment
