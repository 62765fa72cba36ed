import pytest
from django.contrib.auth.models import User
from django.test import Client

from engine.studies.configs import make_study
from engine.studies.output import all_files
from labsite.accounts.owner import lab_owner
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment
from labsite.experiments.rows import StoredRows
from labsite.experiments.scheduler import claimable
from labsite.experiments.tasks import take_turn

TINY = {"study": "tartarus", "agents": "reactive,memory", "replicates": 2, "generations": 3, "population": 20}
TINY_MAZES = {
    "study": "metamaze",
    "learners": "elman,qlearning",
    "regimes": "context",
    "rooms": "5",
    "doors": "3",
    "discovery": {"mazes": 6, "candidates": 20},
    "elman": {"epochs": 50},
}


def work():
    """Be the worker until nothing is left."""
    while claimable().exists():
        take_turn()


def files(experiment):
    """All that `lab run` would write."""
    stored = Experiment.objects.get(pk=experiment.pk)
    return {name: "".join(text) for name, text in all_files(stored.study, StoredRows(stored.runs.all()))}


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
def member(db):
    return User.objects.create_user("Zoë", password="right-horse")


@pytest.fixture
def queued(owner):
    return launch(owner, "Tiny", make_study(TINY))


@pytest.fixture
def finished(queued):
    work()
    queued.refresh_from_db()
    return queued
