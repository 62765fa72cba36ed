import csv
import html
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from engine.studies import hidden
from labsite.course.models import Assignment
from tests.labsite.conftest import body

TERMS = {"title": "Hold the cue", "time_zone": "UTC", "most_hand_ins": 5}
CORRIDOR = {"world": "tmaze", "tmaze.length": 4, "tmaze.distractors": 1}
LATCH = "(world tmaze) (main (SUB (IF-T-E (Read 0) (Read 0) (Write Sign 0)) 1))"
LEFT, RIGHT = "(world tmaze) (main 0)", "(world tmaze) (main 1)"


@pytest.fixture(autouse=True)
def no_searches(monkeypatch):
    """The baselines that must be searched for take seconds, and have tests of their own."""
    monkeypatch.setattr(hidden, "MOST_SEARCH_SECONDS", 0)


@pytest.fixture
def set_assignment(signed_in):
    def set_one(task=CORRIDOR, **terms):
        assert signed_in.post("/assignments/new/", TERMS | task | terms).status_code == 302
        return Assignment.objects.latest("pk")

    return set_one


@pytest.fixture
def assignment(set_assignment):
    return set_assignment()


def student(name):
    client = Client()
    client.force_login(user := User.objects.create(username=name))
    client.user = user
    return client


def hand_in(client, assignment, text, world=CORRIDOR):
    return client.post("/workbench/", world | {"text": text, "assignment": assignment.pk})


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())


def board(client, assignment, query=""):
    """The leaderboard's rows: place, name and score."""
    page = client.get(assignment.get_absolute_url() + query).text
    rows = re.findall(r"<tr class=.*?</tr>", page, re.DOTALL)
    cells = (re.findall(r"<t[dh][ >].*?</t[dh]>", row, re.DOTALL)[:3] for row in rows)
    return [tuple(words(cell).partition(" baseline")[0] for cell in row) for row in cells]


def results(client, assignment):
    text = body(client.get(f"{assignment.get_absolute_url()}results.csv")).decode("utf-8-sig")
    return {row["name"]: row for row in csv.DictReader(text.splitlines())}
