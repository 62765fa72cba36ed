"""People do all sorts of things to a real lab, often at the same moment. No finished result is ever lost.

MNEMOLAB_WALK is the number of steps on each set-up, and MNEMOLAB_WALK_SEED picks another walk.
"""

import io
import json
import os
import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from operator import add, sub
from urllib.error import HTTPError
from urllib.request import Request
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from engine.studies.configs import make_study, read_config
from engine.studies.local import run_locally
from engine.studies.output import all_files
from tests.processes import Lab, lab_command, wait_until
from tests.services import postgresql, redis

pytestmark = pytest.mark.slow
STEPS, SEED = int(os.environ.get("MNEMOLAB_WALK", 40)), os.environ.get("MNEMOLAB_WALK_SEED", "1")
SMALL = {"study": "tartarus", "agents": "memory", "population": 30, "steps": 12, "memory_size": 3}
FIRST, MISTAKE = (1, 4), 5560  # Replicates and generations; and generations that nobody waits for.


@cache
def undisturbed(seed, replicates, generations):
    study = make_study(SMALL | {"seed": seed, "replicates": replicates, "generations": generations})
    return {name: "".join(text).encode() for name, text in all_files(study, run_locally(study))}


@dataclass
class Known:
    """What the walker knows of an experiment."""

    path: str
    seed: int
    asked: list  # Every pair of totals that it may have reached.
    finished: tuple | None = None  # The largest that it has been seen to finish with.
    analysed: set = field(default_factory=set)  # Pages that have shown an analysis.
    is_deleted: bool = False


class Walker:
    def __init__(self, lab, token):
        self.lab, self.token, self.known, self.done = lab, token, [], Counter()
        self.csrf = next(cookie.value for cookie in lab._cookies if "csrf" in cookie.name)

    def send(self, path, fields=None):
        """The answer's status, last path and body. A download that breaks off raises an error."""
        request = Request(self.lab.url + path, headers={"Authorization": f"Bearer {self.token}"})
        if fields is not None:
            request.data = encode_multipart(BOUNDARY, fields | {"csrfmiddlewaretoken": self.csrf})
            request.add_header("Content-Type", MULTIPART_CONTENT)
        try:
            with self.lab._http.open(request, timeout=60) as answer:
                return answer.status, answer.url.removeprefix(self.lab.url), answer.read()
        except HTTPError as error:
            if error.code not in (404, 422):
                pytest.fail(f"{path} answered {error.code}")
            return error.code, path, error.read()

    def act(self, one, action, **fields):
        status, _, page = self.send(one.path + action, fields)
        assert status != 404 or one.is_deleted or "/generations/" in f"/{action}"
        self.done[action.rstrip("/").rpartition("/")[2]] += status == 200
        return page

    def status(self, one):
        found = re.search(rb'class="status (\w+)"', self.send(one.path)[2])
        return found and found[1].decode()

    def totals_of(self, one, table, least, base=None):
        """A table must be whole, and be that of one pair of totals: no smaller than any seen before."""
        status, _, got = self.send(f"{base or one.path}{table}")
        if status == 404:
            assert one.is_deleted
        elif least:
            later = (
                each for each in sorted(one.asked, key=max) if min(map(sub, each, least, strict=True)) >= 0
            )
            totals = next((each for each in later if undisturbed(one.seed, *each)[table] == got), None)
            assert totals, f"{one.path}{table} had finished with {least}, and is now:\n{got.decode()[:500]}"
            return totals
        return None

    def check(self, one):
        if one.is_deleted:
            assert self.send(one.path)[0] == 404
        elif least := one.finished or (self.status(one) == "done" and one.asked[0]):
            self.totals_of(one, "results.csv", least)
            assert self.status(one) in ("done", "queued", "running")
            one.finished = self.totals_of(one, "generations.csv", least)
            self.done["extensions seen finished"] += one.finished != least
            page = f"{one.path}runs/memory-1/generations/{one.finished[1]}/?part=analysis"
            one.analysed |= {page} if b"Sensor damage" in self.send(page)[2] else set()

    def launch(self, one, chance):
        seed = chance.randrange(3)
        config = SMALL | {"seed": seed, "replicates": FIRST[0], "generations": FIRST[1]}
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = Request(f"{self.lab.url}/api/experiments", json.dumps(config).encode(), headers)
        with self.lab._http.open(request, timeout=60) as answer:
            self.known.append(new := Known(f"/experiments/{json.load(answer)['id']}/", seed, [FIRST]))
        if chance.random() < 0.5:
            self.send(f"/api{new.path}cancel", {})
            if chance.random() < 0.5:
                self.resume(new, chance)

    def extend(self, one, chance):
        more = chance.choice([(1, 0), (0, 3), (0, 30), (1, 3)])
        self._extend_to(one, tuple(map(add, one.finished or FIRST, more, strict=True)))

    def extend_by_mistake(self, one, chance):
        self._extend_to(one, ((one.finished or FIRST)[0], MISTAKE))
        time.sleep(chance.random() / 2)
        self.look(one, chance)
        self.cancel(one, chance)

    def _extend_to(self, one, totals):
        one.asked.append(totals)
        self.act(one, "extend/", replicates=totals[0], generations=totals[1])

    def cancel(self, one, chance):
        if chance.random() < 0.5:
            self.act(one, "cancel/")
        else:
            self.send(f"/api{one.path}cancel", {})
        self.totals_of(one, "results.csv", one.finished)

    def resume(self, one, chance):
        self.act(one, "resume/")

    def rename(self, one, chance):
        self.act(one, "rename/", name=f"Walk {chance.random()}", notes="")

    def analyse(self, one, chance):
        self.act(one, chance.choice(["champions/analyse/", "runs/memory-1/generations/4/analyse/"]))

    def share(self, one, chance):
        if link := re.search(rb"/shared/[-\w]+/", self.act(one, "share/")):
            self.totals_of(one, "results.csv", one.finished, link[0].decode())
        self.act(one, "runs/memory-1/share/")

    def archive_and_import(self, one, chance):
        had_finished = one.finished
        status, _, archive = self.send(f"{one.path}archive.zip")
        if status != 200:
            assert one.is_deleted or not had_finished
            return
        with ZipFile(io.BytesIO(archive)) as files:
            if json.loads(files.read("manifest.json"))["status"] != "done":
                return
            config = read_config(files.read("experiment.toml").decode())
            totals = config["replicates"], config["generations"]
            assert all(files.read(name) == data for name, data in undisturbed(one.seed, *totals).items())
        status, path, _ = self.send("/experiments/import/", {"archive": ContentFile(archive, "walk.zip")})
        assert status == 200
        self.known.append(Known(path, one.seed, [totals], totals))
        self.done["import"] += 1

    def look(self, one, chance):
        own = ["", "champions/", "compare/", "runs/memory-1/", "runs/memory-1/generations/4/"]
        shared = ["/", "/experiments/", "/experiments/all-results.csv", "/records/", "/status/", "/class/"]
        others = [f"/api{one.path[:-1]}", f"/experiments/new/?clone={one.path.strip('/')}"]
        for page in chance.sample([one.path + each for each in own] + shared + others, 3):
            assert self.send(page)[0] == 200 or one.is_deleted or not one.finished
        self.totals_of(one, chance.choice(["results.csv", "generations.csv"]), one.finished)

    def delete(self, one, chance):
        one.is_deleted = True
        time.sleep(chance.random() / 20)  # So that it falls at any point of the other requests.
        self.act(one, "delete/")

    def step(self, chance, threads):
        while len(living := [one for one in self.known if not one.is_deleted]) < 3:
            self.launch(None, chance)
        one = chance.choice(living[-6:] if chance.random() < 0.5 else living[:2])
        actions = chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=chance.choice([1, 2, 4]))
        if Walker.delete in actions:
            actions += chance.sample(list(WEIGHTS), 3)
        chances = [random.Random(chance.random()) for _ in actions]
        list(threads.map(lambda action, chance: action(self, one, chance), actions, chances))
        self.check(one)

    def finish(self, one):
        if not one.is_deleted:
            self.act(one, "resume/")
            wait_until(lambda: time.sleep(0.1) or self.status(one) not in ("queued", "running"))
            assert self.status(one) == "done"
            assert all(b"Sensor damage" in self.send(page)[2] for page in one.analysed)
        self.check(one)


WEIGHTS = {
    **{Walker.launch: 2, Walker.extend: 5, Walker.extend_by_mistake: 2, Walker.cancel: 2, Walker.resume: 2},
    **{Walker.rename: 1, Walker.analyse: 2, Walker.share: 2, Walker.archive_and_import: 1},
    **{Walker.look: 3, Walker.delete: 2},
}


@pytest.mark.parametrize("at_scale", [False, True], ids=["SQLite and folder", "PostgreSQL and Redis"])
def test_no_walk_meets_an_error_or_loses_a_finished_result(tmp_path, capfd, at_scale):
    with ExitStack() as stack:
        services = {}
        if at_scale:
            database, broker = stack.enter_context(postgresql()), stack.enter_context(redis())
            services = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        lab = stack.enter_context(Lab(tmp_path, workers=2, **services))
        walker = Walker(lab, lab_command("token", MNEMOLAB_HOME=str(tmp_path), **services).stdout.strip())
        threads = stack.enter_context(ThreadPoolExecutor(8))
        walker.launch(None, random.Random(SEED))
        walker.finish(walker.known[0])  # The workers are up.
        for step in range(STEPS):
            walker.step(random.Random(f"{SEED} {step}"), threads)
        for one in walker.known:
            walker.finish(one)
    assert not re.search("Traceback|deadlock", log := capfd.readouterr().err), log
    print(f"{len(walker.known)} experiments", dict(walker.done))
    assert all(walker.done[each] for each in ("extend", "resume", "analyse", "share", "import", "delete"))
