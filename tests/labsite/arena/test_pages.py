import csv

import plotly.io
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from engine.studies.analysis.config import BOARDS, MOST_SLOW_BOARDS
from engine.studies.configs import make_study
from engine.worlds.opponents import OPPONENTS
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment, ShareLink
from tests.labsite.conftest import body, files, work

TINY = {
    "study": "arena",
    "worlds": "tartarus,metamaze",
    "learners": "gp",
    "replicates": 2,
    "tartarus": {"board_size": 4, "steps": 10},
    "metamaze": {"rooms": 4},
    "gp": {"generations": 3, "population": 20},
}


def finish(owner, **changes):
    experiment = launch(owner, "Tiny", make_study(TINY | changes))
    work()
    return Experiment.objects.get(pk=experiment.pk)


def test_a_guest_reaches_each_worlds_figures_runs_and_champions(owner, client):
    url = ShareLink.objects.create(experiment=finish(owner)).get_absolute_url()
    charts = [
        chart
        for task in ("tartarus", "metamaze")
        for chart in client.get(url, {"task": task}).context["learning"]
    ]
    assert len({chart.key for chart in charts}) == 4
    assert all(plotly.io.from_json(chart.as_json()).data for chart in charts)
    for row in csv.DictReader(body(client.get(f"{url}results.csv")).decode().splitlines()):
        run = f"{url}runs/{row['world']}-gp-{row['replicate']}/"
        assert f"{int(row['steps']):,} steps" in client.get(run).text
        text = body(client.get(f"{run}generations/3/?part=file")).decode()
        assert ("(world metamaze" in text) == (row["world"] == "metamaze")


def test_extending_gives_what_one_experiment_would_and_an_archive_keeps_it(owner, signed_in):
    first, whole = finish(owner), finish(owner, replicates=3)
    signed_in.post(f"{first.get_absolute_url()}extend/", {"replicates": 3})
    work()
    assert files(first) | {"times.csv": ""} == files(whole) | {"times.csv": ""}
    archive = SimpleUploadedFile("a.zip", body(signed_in.get(f"{first.get_absolute_url()}archive.zip")))
    signed_in.post("/experiments/import/", {"archive": archive})
    imported = Experiment.objects.get(imported=True)
    assert files(imported) == files(first)
    drawn = [
        signed_in.get(each.get_absolute_url()).context["lead_chart"] for each in (first, whole, imported)
    ]
    assert drawn[0].traces == drawn[1].traces == drawn[2].traces


@pytest.mark.slow
def test_champions_are_analysed_in_their_own_world_and_archived_with_that(owner, signed_in):
    url = finish(owner, replicates=1).get_absolute_url()
    signed_in.post(f"{url}champions/analyse/?world=metamaze")
    work()
    page = signed_in.get(f"{url}champions/?world=metamaze").context
    assert [(row[0], generation) for row, generation in page["lines"]] == [("metamaze-gp-1", 3)]
    assert signed_in.get(f"{url}champions/").context["lacking"] == 1
    archive = SimpleUploadedFile("a.zip", body(signed_in.get(f"{url}archive.zip")))
    imported = signed_in.post("/experiments/import/", {"archive": archive}).url
    assert signed_in.get(f"{imported}champions/?world=metamaze").context["lacking"] == 0


@pytest.mark.slow
def test_a_network_among_the_champions_takes_no_episodes_from_a_program(owner, signed_in):
    network = {"hidden": 4, "steps": 10_000, "reports": 1}
    experiment = finish(owner, worlds="tmaze", learners="gp,elman", replicates=1, elman=network)
    url = experiment.get_absolute_url()
    signed_in.post(f"{url}champions/analyse/")
    configs = [child.study.config for child in experiment.children.all()]
    episodes = {subject.agent: config.boards for config in configs for subject in config.subjects}
    assert episodes == {"gp": BOARDS, "elman": MOST_SLOW_BOARDS}
    work()
    assert len(signed_in.get(f"{url}champions/").context["lines"]) == 2


def test_sweeps_and_comparisons_test_only_within_a_world(owner, signed_in):
    url = finish(owner, gp={"generations": 3, "population": [4, 20]}).get_absolute_url()
    assert len(signed_in.get(url).context["lead_chart"].traces) == 2
    lines = signed_in.get(f"{url}compare/").context["comparison"].lines
    tested = [line for line in lines if line.difference]
    assert {line.entry.parts["World"] for line in tested} == {"Tartarus", "Metamaze"}
    assert all(line.entry.parts["World"] == line.reference.parts["World"] for line in tested)
    forced = signed_in.get(f"{url}compare/", {"reference": lines[0].entry.key})
    assert forced.text.count("Not tested: another world") == 2


@pytest.mark.parametrize("view", ["/experiments/new/", "/experiments/new/estimate/"])
def test_the_form_refuses_a_pair_that_cannot_work(signed_in, view):
    form = {"name": "No", "worlds": "metamaze", "learners": "gp", "gp.memory_size": 4}
    form["dilemma.opponents"] = OPPONENTS  # A form sends every box that is ticked.
    assert (
        "Genetic programming cannot learn metamaze" in signed_in.post(f"{view}?preset=arena-quick", form).text
    )
    assert not Experiment.objects.exists()
