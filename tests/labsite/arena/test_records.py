"""The arena's guide and records, and the real runs that they are made from."""

import csv

import pytest

from engine.examples import read_table
from engine.examples.arena import PRESETS_RUN, example_matrix, example_seconds
from engine.studies.arena.published import POPGYM
from engine.studies.configs import make_study, preset_config, with_changes
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment
from tests.engine.studies.test_arena import finished
from tests.labsite.arena.test_matrix import TASKS
from tests.labsite.conftest import body, work


@pytest.mark.parametrize("preset", PRESETS_RUN)
def test_a_presets_table_has_every_run_of_the_preset(preset):
    kept = [each.run.key for row in example_matrix(preset) for own in row.standings for each in own.results]
    planned = make_study(preset_config(preset)).runs()
    assert sorted(kept) == sorted(run.key for run in planned)
    assert preset != "arena" or example_seconds().keys() == {run.seed for run in planned}
    assert preset != "popgym" or {row.task.world for row in example_matrix(preset)} == POPGYM.keys()


@pytest.mark.slow
def test_a_run_of_the_arenas_table_repeats():
    one = with_changes(preset_config("arena"), {"worlds": "counting", "learners": "gp", "replicates": 1})
    (again,) = finished(one)[1]
    (kept,) = (line for line in read_table("arena-results.csv") if line["seed"] == again["seed"])
    assert again.items() <= kept.items()


@pytest.mark.django_db
def test_the_guide_draws_the_presets_runs_and_offers_them(client):
    assert 'href="/guide/arena/"' in client.get("/").text
    guide = client.get("/guide/arena/")
    runs = csv.DictReader(body(client.get("/guide/arena/?part=arena")).decode().splitlines())
    scores = [float(run["score"]) for run in runs if (run["world"], run["learner"]) == ("tartarus", "gp")]
    assert f'<span class="score">{sum(scores) / len(scores):.2f}' in guide.text
    assert guide.context["horizons"] and "POPGym&#x27;s own baselines on 9 tasks" in guide.text
    assert client.get("/guide/arena/?part=teller").status_code == 404


def lines(client, world):
    return dict(client.get("/records/", {"world": world}).context["world"].tasks)


@pytest.mark.django_db
def test_records_label_the_best_possible_score_and_what_is_not_ours(client):
    hard = lines(client, "counting")["kinds=13 decks=4"]
    assert hard[0][:2] == (1, "Best possible")
    assert any("baseline" in line.tags for own in lines(client, "counting").values() for line in own)
    (published,) = (line for line in hard if "published" in line.tags)
    assert published.figure == "-0.470" and "second-hand" in published.note
    assert "Tit for tat" in [line.title for own in lines(client, "dilemma").values() for line in own]
    assert client.get("/records/?world=nowhere").status_code == 404


def test_records_list_a_learners_most_frugal_champion_to_those_who_may_see_it(member, signed_in, client):
    made = launch(member, "<Mine>", make_study(TASKS | {"ladder": True, "tmaze": {"length": 7}}))
    work()
    runs = csv.DictReader(body(signed_in.get(f"{made.get_absolute_url()}results.csv")).decode().splitlines())
    (own,) = (line for line in lines(signed_in, "tmaze")["length=7"] if line.url)
    assert own[2:5] == (
        ["this lab", "ladder"],
        min(int(run["steps"]) for run in runs),
        "From “<Mine>”, by Zoë.",
    )
    assert signed_in.get(own.url).status_code == 200
    assert "&lt;Mine&gt;" in signed_in.get("/records/?world=tmaze").text
    assert "length=7" not in lines(client, "tmaze")
    Experiment.objects.update(imported=True)
    assert "length=7" not in lines(signed_in, "tmaze")
