"""Every route, as each kind of visitor. A route with no rule here fails."""

import re

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from engine.agents.files import read_agent
from engine.studies.configs import make_study
from engine.tartarus.world import Tartarus
from labsite.accounts.models import ApiToken, Invitation
from labsite.course.lifecycle import Offered, hand_in, set_assignment
from labsite.course.models import Assignment
from labsite.experiments.lifecycle import launch
from tests.labsite.conftest import TINY, TINY_MAZES, body, work

# The author is a member, whose experiment the routes name. The guest holds a link to it.
OWNER, AUTHOR = {"lab owner"}, {"author"}
STEWARDS = OWNER | AUTHOR
READERS = STEWARDS | {"guest"}
MEMBERS = STEWARDS | {"other member"}
ANYONE = MEMBERS | {"guest", "stranger"}

SUBJECT = {"name": "memory-1", "agent": "reactive", "text": "(main 0)"}
ARENA = {"study": "arena", "worlds": "tmaze", "learners": "gp", "replicates": 1, "gp": {"generations": 1}}
RULES = {
    **dict.fromkeys(["home", "health", "sign-in", "join", "choose-password"], ANYONE),
    **dict.fromkeys(["experiments", "all-results", "new", "estimate", "launch-preset", "import"], MEMBERS),
    **dict.fromkeys(["status", "account", "make-token", "sign-out"], MEMBERS),
    **dict.fromkeys(["class", "invite", "withdraw", "reset-password", "reset-link", "set-access"], OWNER),
    **dict.fromkeys(["experiment", "run", "table", "config", "archive", "compare"], READERS),
    **dict.fromkeys(["individual", "champions", "analysed-agent", "history", "cell"], READERS),
    **dict.fromkeys(["analyse-individual", "analyse-champions", "analyse-history", "analyse-again"], AUTHOR),
    **dict.fromkeys(["example", "play", "records", "guide"], ANYONE),
    "workbench": MEMBERS,
    "extension-estimate": AUTHOR,
    **dict.fromkeys(["mazes-file", "maze", "maze-file", "maze-replay"], READERS),
    **dict.fromkeys(["rename", "delete", "share", "revoke", "resume", "extend", "revoke-token"], AUTHOR),
    **dict.fromkeys(["cancel", "compare-across"], STEWARDS),
    **dict.fromkeys(["openapi-json", "openapi-view", "list_presets", "launch", "list_experiments"], MEMBERS),
    **dict.fromkeys(["follow", "download_table", "download_archive"], STEWARDS),
    **dict.fromkeys(["assignments", "assignment", "baseline"], MEMBERS),
    **dict.fromkeys(["new-assignment", "edit-assignment", "delete-assignment"], OWNER),
    **dict.fromkeys(["score-again", "assignment-results"], OWNER),
    **dict.fromkeys(["hand-in-individual", "hand-in-analysed"], AUTHOR),
    "hand-in": STEWARDS,
    "api-root": set(),
}


def routes(patterns=None, prefix=""):
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield pattern.name, prefix + str(pattern.pattern)


def path_of(route, **parts):
    parts = {"run": "memory-1", "name": "results", "table": "results", "preset": "teller"} | parts
    parts |= {"example": "teller-memory", "paper": "tartarus"}
    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda part: str(parts.get(part[1], 1)), route)


def refused(client, path):
    """Whether both methods are turned away. Whatever they change is undone."""
    with transaction.atomic():
        cookies = {name: cookie.value for name, cookie in client.cookies.items()}
        answers = client.get(path), client.post(path)
        for answer in answers:
            assert not path.startswith("/shared/") or not re.search(rb"/experiments/\d", body(answer))
        transaction.set_rollback(True)
        client.cookies.load(cookies)
    return all(
        a.status_code in (401, 404, 405) or a.get("Location", "").startswith("/sign-in/") for a in answers
    )


def scoped_paths(scope, **parts):
    return [path_of(route, scope=scope, **parts) for _, route in routes() if "<scope:" in route]


def visitor(user):
    client = Client(headers={"Authorization": f"Bearer {ApiToken.issue(user, 'test')}"})
    client.force_login(user)
    return client


def test_every_route_admits_those_it_should_and_nobody_else(owner, member):
    clients = {
        "author": visitor(member),
        "lab owner": visitor(owner),
        "guest": Client(),
        "stranger": Client(),
    }
    clients["other member"] = visitor(User.objects.create(username="other"))
    configs = TINY, TINY_MAZES, {"study": "analysis", "boards": 100, "steps": 5, "subjects": [SUBJECT]}, ARENA
    made = tartarus, mazes, analysis, arena = [
        launch(member, "Private", make_study(each)) for each in configs
    ]
    set_assignment(assignment := Assignment(title="Push"), owner, Tartarus())
    entry = hand_in(assignment.pk, member, Offered(read_agent("(main 0)", Tartarus()), "(main 0)", "Private"))
    work()
    links = {experiment: experiment.links.create() for experiment in made}
    invitation = Invitation.objects.create()

    def address(name, route, role):
        experiment, parts = tartarus, {"token": invitation.token, "number": member.pk}
        if name.startswith("maze"):
            run = mazes.runs.last() if name == "maze-replay" else mazes.runs.first()
            experiment, parts = mazes, {"run": run.key, "number": 0, "trial": 0}
        if name in ("analysed-agent", "analyse-again", "hand-in-analysed"):
            experiment = analysis
        if name == "cell":
            experiment, parts = arena, {"cell": "tmaze-gp"}
        if route.startswith("assignments/"):
            parts = {"number": assignment.pk, "hand_in": entry.pk, "key": "dice"}
        if name == "revoke-token":
            parts = {"number": member.apitoken_set.get().pk}
        scope = f"shared/{links[experiment].token}" if role == "guest" else f"experiments/{experiment.pk}"
        query = f"?experiment={experiment.pk}" if name == "compare-across" else ""
        return path_of(route, scope=scope, id=experiment.pk, **parts) + query

    assert {name for name, _ in routes()} == set(RULES)
    for name, route in routes():
        admitted = {
            role for role, client in clients.items() if not refused(client, address(name, route, role))
        }
        assert admitted == RULES[name], route
    for role in ("other member", "guest", "stranger"):
        for path in ("/", "/experiments/", "/experiments/all-results.csv", "/records/", "/api/experiments"):
            assert b"Private" not in body(clients[role].get(path))
    assert (
        clients["other member"].get(f"/experiments/new/?clone=experiments/{tartarus.pk}").status_code == 404
    )


def test_a_revoked_link_opens_nothing(finished, signed_in, client):
    signed_in.post(f"{finished.get_absolute_url()}share/")
    link = finished.links.get()
    assert client.get(link.get_absolute_url()).headers["Referrer-Policy"] == "same-origin"
    signed_in.post(f"{finished.get_absolute_url()}links/{link.pk}/revoke/")
    assert [path for path in scoped_paths(f"shared/{link.token}") if not refused(client, path)] == []


def test_a_link_to_a_run_of_a_sweep_shows_no_other_condition(owner, client):
    sweep = launch(owner, "Sweep", make_study(TINY | {"memory_size": [5, 10]}))
    work()
    shared = sweep.links.create(run=sweep.runs.get(condition=2, key="memory-1")).get_absolute_url()
    assert "memory_size = 10" in client.get(shared, follow=True).text
    assert len(body(client.get(f"{shared}results.csv")).splitlines()) == 2
    assert all(refused(client, path) for path in scoped_paths(f"{shared[1:]}conditions/1"))
    assert refused(client, f"{shared}archive.zip")
    assert refused(client, f"{shared}compare/")


def test_a_runs_link_shows_that_run_alone(finished, signed_in, client):
    signed_in.post(f"{finished.get_absolute_url()}runs/memory-1/share/")
    shared = f"shared/{finished.links.get().token}"
    assert "Memory, replicate 1" in client.get(f"/{shared}/", follow=True).text
    for table, rows in (("results", 1), ("generations", 4)):
        lines = body(client.get(f"/{shared}/{table}.csv")).splitlines()[1:]
        assert [line[:9] for line in lines] == [b"memory,1,"] * rows
    others = [path for path in scoped_paths(shared, run="memory-2") if "memory-2" in path]
    assert len(others) > 3
    assert all(refused(client, path) for path in others)


@pytest.mark.parametrize("path", ["/presets/teller/launch/", "/experiments/new/"])
def test_a_post_from_another_site_is_refused(owner, path):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    assert client.post(path).status_code == 403
