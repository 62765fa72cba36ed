"""The pages of an experiment with unseen instances, padding and tuning."""

import pytest

from engine.studies.configs import make_study
from labsite.experiments import lifecycle
from labsite.experiments.models import ShareLink
from labsite.metamaze.models import TriedSettings, UnseenTest
from tests.labsite.conftest import TINY_MAZES, body, work
from tests.labsite.metamaze.test_replays import shown
from tests.labsite.test_archives import export, upload, zipped

RUN = "gru-plain-d3-r6-m0"
WALK = "mazes/0/trials/0/?unseen={}"
FAIR = TINY_MAZES | {
    "learners": "gru",
    "gru": {"epochs": 40, "rate": 0.002},  # Too slow, so that tuning has something to find.
    "regimes": "plain,modular",
    "rooms": "6",
    "discovery": {"mazes": 2, "candidates": 20},
    "unseen": 6,
    "padding": {"rooms": 3, "copies": 2},
    "tuning": {"candidates": 4, "mazes": 2},
}


@pytest.fixture
def experiment(owner):
    return lifecycle.launch(owner, "Fair", make_study(FAIR))


def test_the_page_has_its_sections_from_the_start_and_a_replay_shows_what_was_scored(experiment, signed_in):
    address = experiment.get_absolute_url()
    assert all(
        words in signed_in.get(address).text for words in ("unseen-modular", "No setting has been tried")
    )
    work()
    assert "rate = 0.002, hidden = 16" in signed_in.get(address).text
    link = ShareLink.objects.create(experiment=experiment, run=experiment.runs.get(key=RUN))
    assert WALK.format(0) in signed_in.get(link.get_absolute_url(), follow=True).text
    for maze, walks in UnseenTest.objects.filter(run__key=RUN).values_list("maze", "walks"):
        pages = (signed_in.get(f"{address}runs/{RUN}/mazes/{maze}/trials/0/?unseen={n}") for n in range(6))
        assert "".join(str(int("(tuned) reaches the goal" in page.text)) for page in pages) == walks
    for wrong in (6, "", "-1", "x"):
        assert signed_in.get(f"{address}runs/{RUN}/{WALK.format(wrong)}").status_code == 404


@pytest.mark.slow
@pytest.mark.parametrize("run", [RUN, "gru-modular-d3-r6-m0"])
def test_an_imported_experiment_replays_with_its_padding_and_tuned_settings(experiment, signed_in, run):
    work()
    imported = upload(signed_in, zipped(export(signed_in, experiment))).context["scope"].experiment
    addresses = [each.get_absolute_url() for each in (experiment, imported)]
    for name in ("results", "unseen", "tuning"):
        assert len({body(signed_in.get(f"{address}{name}.csv")) for address in addresses}) == 1
    walks = [f"{address}runs/{run}/{WALK.format(1)}" for address in addresses]
    assert "Waiting for a worker" in signed_in.get(walks[1]).text
    work()
    assert TriedSettings.objects.count() == 16  # It was not tuned again.
    assert shown(page := signed_in.get(walks[1])) == shown(signed_in.get(walks[0]))
    assert "not the learner" not in page.text
    assert run != RUN or page.text.count('"hidden unit ') != 16
