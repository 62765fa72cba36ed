import pytest
from django.test import Client

from engine.studies.configs import make_study
from labsite.accounts.owner import lab_owner
from labsite.experiments.lifecycle import launch
from labsite.experiments.tasks import take_turn
from labsite.experiments.turns import claimable

TINY = {"study": "tartarus", "agents": "reactive,memory", "replicates": 2, "generations": 3, "population": 20}


def work():
    """Be the worker until nothing is left."""
    while claimable().exists():
        take_turn()


def body(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


@pytest.fixture
def owner(db):
    return lab_owner()


@pytest.fixture
def signed_in(owner):
    client = Client()
    client.force_login(owner)
    return client


@pytest.fixture
def queued(owner):
    return launch(owner, "Tiny", make_study(TINY))


@pytest.fixture
def finished(queued):
    work()
    queued.refresh_from_db()
    return queued
