"""Whatever is sent, the answer is a page or a refusal, never a 500."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from engine.studies.configs import make_study
from labsite.experiments.lifecycle import launch
from tests.labsite.conftest import TINY, TINY_MAZES, body, work
from tests.labsite.experiments.test_access import SUBJECT, path_of, routes, visitor
from tests.processes import Lab, Visitor, lab_command
from tests.services import postgresql, redis

ANALYSIS = {"study": "analysis", "boards": 100, "steps": 5, "subjects": [SUBJECT]}
HUGE = [2**31, 10**30, "9" * 5000]
ODD = [
    *(None, True, -1, 0, 0.5, 2**63, 10**30, 10**400, 1e308, float("nan"), float("inf")),
    *("", " ", ",", "auto", "1,2", "²", "9" * 5000, "{}"),
    *("\0", "\ud800", "(main 0) ; \0", "(main 0) ; \udfff"),
    *([], [None], [[1]], [1, "\0"], [{}], {}, {"": 1}, {"\0": 1}, {"a.b": {"\ud800": 1}}),
    json.loads("[" * 500 + "]" * 500),
]
QUERIES = ["limit", "offset", "page", "step", "try", "instance", "board", "beside", "damage", "experiment"]


def odd_bodies(count):
    """Legal bodies, each with one odd value somewhere in it."""
    chance = random.Random(1)
    legal = [make_study(config).as_dict() | {"name": "A"} for config in (TINY, TINY_MAZES, ANALYSIS)]
    legal += [
        ANALYSIS,
        {"preset": "teller-quick", "set": {"replicates": 1, "controller.states": 2}, "name": "A"},
    ]
    for _ in range(count):
        whole = holder = json.loads(json.dumps(chance.choice(legal)))
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list) and chance.random() < 0.7):
                break
            holder = holder[key]
        holder[key] = chance.choice(ODD)
        yield json.dumps(whole)


def test_the_api_answers_any_body(owner):
    client = visitor(owner)
    answers = {
        client.post("/api/experiments", sent, "application/json").status_code for sent in odd_bodies(300)
    }
    assert answers == {201, 422}
    for sent in *map(json.dumps, ODD), "[" * 100_000, b"\xff", "":
        assert client.post("/api/experiments", sent, "application/json").status_code in (400, 422)


@pytest.mark.slow
def test_every_route_answers_a_huge_number_anywhere(owner):
    client, answers = visitor(owner), set()
    tartarus, mazes = (launch(owner, "Tiny", make_study(config)) for config in (TINY, TINY_MAZES))
    work()
    for name, route in routes():
        experiment, run = (
            (mazes, mazes.runs.last().key) if name.startswith("maze") else (tartarus, "memory-1")
        )
        usual = {"scope": f"experiments/{experiment.pk}", "id": experiment.pk, "run": run, "number": 0}
        for number in HUGE:
            changes = [{part: number} for part in re.findall(r"<int:(\w+)>", route)]
            if "<scope:" in route:
                scopes = f"experiments/{number}", f"{usual['scope']}/conditions/{number}"
                changes += [{"scope": scope} for scope in scopes]
            for change in changes:
                path = path_of(route, **usual | change)
                answers |= {client.get(path).status_code, client.post(path).status_code}
            for query in QUERIES:
                body(answer := client.get(path_of(route, **usual), {query: number}))
                answers.add(answer.status_code)
    assert {200, 404, 422} <= answers
    assert max(answers) < 500


@pytest.mark.slow
def test_on_postgresql_odd_bodies_are_refused_and_one_of_many_namesakes_joins(tmp_path):
    with postgresql() as database, redis() as broker:
        services = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        token = lab_command("token", MNEMOLAB_HOME=str(tmp_path), **services).stdout.strip()

        def status(path, sent=None):
            asked = Request(lab.url + path, sent and sent.encode(), {"Authorization": f"Bearer {token}"})
            try:
                return build_opener(ProxyHandler({})).open(asked).status
            except HTTPError as refusal:
                return refusal.code

        def join(name):
            passwords = {"password1": "right-horse", "password2": "right-horse"}
            return Visitor(lab.url, invitation).post(invitation, username=name, **passwords)

        with Lab(tmp_path, workers=0, **services) as lab:
            assert {status("/api/experiments", sent) for sent in odd_bodies(600)} == {201, 422}
            for number in HUGE:
                assert status(f"/api/experiments?offset={number}") == 422
                assert status(f"/api/experiments/{number}") == 404
            lab.post("/class/invitations/")
            invitation = re.search(r"/join/[-\w]+/", lab.get("/class/").decode())[0]
            with ThreadPoolExecutor(6) as pool:
                assert list(pool.map(join, ["Émile", "émile", "ÉMILE"] * 2)).count("/") == 1
