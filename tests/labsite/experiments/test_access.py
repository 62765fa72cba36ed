"""Every route, as each kind of visitor."""

import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver

from labsite.accounts import owner as owner_module
from labsite.experiments.models import Experiment
from tests.labsite.conftest import body

PUBLIC = {"", "healthz", "sign-in/"}


def routes(patterns=None, prefix=""):
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def path_of(route, **parts):
    parts = {"run": "memory-1", "name": "results", "preset": "teller"} | parts
    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda part: parts.get(part[1], "1"), route)


def refused(client, path):
    answers = client.get(path), client.post(path)
    return all(a.status_code in (404, 405) or a.get("Location", "").startswith("/sign-in/") for a in answers)


def scoped_paths(scope, **parts):
    return [path_of(route, scope=scope, **parts) for route in routes() if "<scope:" in route]


def test_a_stranger_gets_only_the_public_pages(finished, client):
    paths = {route: path_of(route, scope=f"experiments/{finished.pk}") for route in routes()}
    assert {route for route, path in paths.items() if not refused(client, path)} == PUBLIC
    assert "Tiny" not in client.get("/").text


def test_another_user_finds_nothing(finished, client):
    client.force_login(User.objects.create(username="other"))
    assert [path for path in scoped_paths(f"experiments/{finished.pk}") if not refused(client, path)] == []
    assert client.get(f"/experiments/new/?clone={finished.pk}").status_code == 404
    assert "Tiny" not in client.get("/experiments/").text


def test_a_link_shows_what_the_owner_sees_changes_nothing_and_can_be_revoked(finished, signed_in, client):
    own = f"experiments/{finished.pk}"
    signed_in.post(f"/{own}/share/")
    link = finished.links.get()
    shared = f"shared/{link.token}"
    for own_path, path in zip(scoped_paths(own), scoped_paths(shared), strict=True):
        answer = client.get(path)
        assert answer.status_code == signed_in.get(own_path).status_code
        assert f"/{own}/".encode() not in body(answer)
        assert client.post(path, {"name": "Taken"}).status_code in (404, 405)
    assert client.get(f"/{shared}/").headers["Referrer-Policy"] == "same-origin"
    assert Experiment.objects.get(name="Tiny").links.count() == 1
    signed_in.post(f"/{own}/links/{link.pk}/revoke/")
    assert [path for path in scoped_paths(shared) if not refused(client, path)] == []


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


def test_the_printed_link_signs_in_until_it_expires(db, client, monkeypatch):
    path = owner_module.sign_in_path()
    assert client.get(path[:-1]).status_code == 403
    client.get(path)
    assert client.get("/experiments/").status_code == 200
    monkeypatch.setattr(owner_module, "LINK_LIFETIME", -1)
    assert Client().get(path).status_code == 403


@pytest.mark.parametrize("path", ["/presets/teller/launch/", "/experiments/new/"])
def test_a_post_from_another_site_is_refused(owner, path):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    assert client.post(path).status_code == 403
