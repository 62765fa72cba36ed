"""Replays of imported experiments, and of a try that fails."""

import json
import re

import pytest
from django.test import Client

from engine.learners.registry import LEARNERS
from engine.studies.configs import make_study
from labsite.accounts.models import Allowance
from labsite.experiments import lifecycle
from labsite.experiments.models import ACTIVE, Experiment, ShareLink
from labsite.metamaze import retraining, tries
from labsite.metamaze.models import Training
from tests.labsite.conftest import TINY_MAZES, work
from tests.labsite.test_archives import export, upload, zipped
from tests.released.test_format_1 import FROZEN

REPLAY = "runs/elman-plain-d3-r5-m0/mazes/{}/trials/0/"
POLL = {"HX-Request": "true"}


def shown(page):
    return re.search(r'<div id="games">.*?</script>', page.text, re.DOTALL)[0]


@pytest.fixture
def author(member):
    client = Client()
    client.force_login(member)
    return client


@pytest.fixture
def imported(author):
    """From an archive of version 0.1.0."""
    upload(author, (FROZEN / "mazes.zip").read_bytes())
    return Experiment.objects.get()


@pytest.fixture
def shared(imported):
    return ShareLink.objects.create(experiment=imported).get_absolute_url()


def test_a_worker_trains_the_learner_again_and_the_replay_is_the_originals(owner, signed_in, monkeypatch):
    original = lifecycle.launch(owner, "Mazes", make_study(TINY_MAZES | {"seed": "1,2"}))
    work()
    imported = upload(signed_in, zipped(export(signed_in, original))).context["scope"].experiment
    replay = "conditions/2/runs/elman-context-d3-r5-m0/mazes/4/trials/1/"
    address = imported.get_absolute_url() + replay
    with monkeypatch.context() as in_pages:
        in_pages.setattr(LEARNERS["elman"], "train", None)
        assert all("Waiting for a worker" in signed_in.get(address).text for _ in range(3))
    assert imported.children.count() == 1
    work()
    assert signed_in.get(address, headers=POLL).headers["HX-Refresh"] == "true"
    assert shown(page := signed_in.get(address)) == shown(signed_in.get(original.get_absolute_url() + replay))
    assert "not the learner" not in page.text


def test_a_learner_that_comes_out_differently_is_not_passed_off(imported, author):
    address = imported.get_absolute_url() + REPLAY.format(0)
    author.get(address)
    work()
    assert "not the learner" not in author.get(address).text
    Training.objects.filter(run__experiment=imported).update(correct=77, total=99)
    assert "the archive records 77 of 99" in author.get(address).text


def test_guests_start_little_at_once_and_little_in_a_day(imported, shared, author, member, monkeypatch):
    monkeypatch.setattr(retraining, "MOST_AT_ONCE", 1)
    monkeypatch.setattr(retraining, "MOST_A_DAY", 2)
    for finished in (0, 1):
        assert {Client().get(shared + REPLAY.format(maze)).status_code for maze in range(finished, 3)} == {
            202
        }
        assert imported.children.filter(owner=member, status__in=ACTIVE).count() == 1
        work()
    assert "Come back tomorrow" in Client().get(shared + REPLAY.format(2)).text
    author.get(imported.get_absolute_url() + REPLAY.format(2))
    work()
    assert shown(Client().get(shared + REPLAY.format(2)))


def test_it_counts_against_the_importers_allowance(imported, shared):
    Allowance(pk=1, hours=0).save()
    assert "CPU hours" in Client().get(shared + REPLAY.format(0)).text
    assert not imported.children.exists()


def test_cancelled_training_goes_on_only_when_its_author_returns(imported, shared, author):
    author.get(address := imported.get_absolute_url() + REPLAY.format(0))
    lifecycle.cancel(imported.children.get())
    assert "was cancelled" in Client().get(shared + REPLAY.format(0)).text
    assert "was cancelled" in author.get(address, headers=POLL).text
    assert "Waiting for a worker" in author.get(address).text


@pytest.mark.parametrize(
    ("learner", "rooms", "doors", "mazes"),
    [("qlearning", 5, 3, 6), pytest.param("mona", 15, 5, 2, marks=pytest.mark.slow)],
)
def test_a_link_to_a_failed_try_opens_one_wherever_the_test_had_one(
    owner, signed_in, monkeypatch, learner, rooms, doors, mazes
):
    config = TINY_MAZES | {"learners": learner, "regimes": "plain", "mona": {"response": "sampled"}}
    config |= {"rooms": rooms, "doors": doors, "discovery": {"mazes": mazes, "candidates": 20}}
    experiment = lifecycle.launch(owner, "Draws", make_study(config))
    work()
    mixed = [
        f"{experiment.get_absolute_url()}runs/{training.run.key}/mazes/{training.maze}/trials/{trial}/"
        for training in Training.objects.all()
        for trial, (_, correct, total) in enumerate(json.loads(training.trials))
        if 0 < correct < total
    ]
    pages = {address: signed_in.get(f"{address}?try=failed") for address in mixed}
    assert all("That fails the trial" in page.text for page in pages.values())
    address = max(pages, key=lambda address: pages[address].context["next_try"])
    number = pages[address].context["next_try"] - 1
    assert number, "Its first try passes."
    assert shown(signed_in.get(f"{address}?try={number}")) == shown(pages[address])
    monkeypatch.setattr(tries, "MOST_TRIES", number)
    assert f"?try=failed&amp;from={number}" in signed_in.get(f"{address}?try=failed").text
    assert shown(signed_in.get(f"{address}?try=failed&from={number}")) == shown(pages[address])
