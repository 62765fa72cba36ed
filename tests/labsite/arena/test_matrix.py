"""The matrix, its cells and the horizon: live, shared, archived and through the API."""

import csv
import io
import re
from zipfile import ZipFile

import plotly.io
import pytest
from django.test import Client

from engine.studies.configs import make_study
from labsite.accounts.models import ApiToken
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment, Status
from tests.labsite.conftest import body, work

TASKS = {
    "study": "arena",
    "worlds": "tmaze",
    "learners": "gp",
    "replicates": 2,
    "tmaze": {"length": [1, 4]},
    "gp": {"generations": 30, "population": 300},
}


@pytest.fixture
def tasks(owner):
    return launch(owner, "Tasks", make_study(TASKS))


def cells(page):
    return {cell.key: cell for row in page.context["matrix"] for cell in row.cells}


def results(client, url):
    return list(csv.DictReader(body(client.get(f"{url}results.csv")).decode().splitlines()))


def test_the_matrix_and_a_cell_fill_in_while_runs_finish(tasks, signed_in):
    url = tasks.get_absolute_url()
    cell = f"{url}matrix/tmaze-4-gp/"
    assert [(each.score, each.note) for each in cells(signed_in.get(url)).values()] == [("", "queued")] * 2
    waiting = signed_in.get(cell).text
    assert "No run has finished yet." in waiting and f'hx-get="{cell}"' in waiting
    tasks.runs.filter(key="tmaze-4-gp-1").update(status=Status.FAILED, error="It diverged.")
    work()
    page = signed_in.get(url)
    assert [(each.score, each.note, each.share) for each in cells(page).values()] == [
        ("1.00", "", 1),
        ("1.00", "1 failed", 1),
    ]
    assert signed_in.get(cell).url == f"{cell}2/"
    finished = signed_in.get(f"{cell}2/").text
    live_parts = re.compile(r'id="([-\w]+)" hx-swap-oob')
    assert "It diverged." in finished and live_parts.findall(finished) == live_parts.findall(waiting)
    for wrong in ("tmaze-4-gp/1/", "tmaze-4-gp/3/", "tmaze-5-gp/", "tmaze-4/"):
        assert signed_in.get(f"{url}matrix/{wrong}").status_code == 404


def test_curves_end_at_what_the_runs_took_though_they_stopped_early(tasks, signed_in):
    work()
    url = tasks.get_absolute_url()
    steps = [int(row["steps"]) for row in results(signed_in, url) if row["task"] == "length=4"]
    times = [
        row
        for row in csv.DictReader(io.StringIO(body(signed_in.get(f"{url}times.csv")).decode()))
        if row["task"] == "length=4"
    ]
    assert len(times) < 2 * 31
    page = signed_in.get(url, {"task": "tmaze-4"}).context
    by_steps, by_time = (chart.traces[-1] for chart in page["learning"])
    assert (by_steps["x"][-1], by_steps["y"][-1], by_steps["customdata"][-1]) == (max(steps), 1, 2)
    assert by_time["x"][-1] == pytest.approx(max(float(row["cpu_seconds"]) for row in times), abs=1e-4)
    (horizon,) = page["horizons"]
    assert plotly.io.from_json(horizon.as_json()).layout.xaxis.type == "log"
    assert [(each["x"], each["y"]) for each in horizon.traces if "meta" in each] == [([1, 4], [1, 1])]
    own = signed_in.get(f"{url}matrix/tmaze-4-gp/", follow=True).context
    assert [trace["x"][-1] for trace in own["learning"][0].traces] == steps
    assert own["replicate"] == 1 + steps.index(min(steps))


def test_a_guest_opens_a_cell_and_its_champion_unless_the_link_is_to_one_run(tasks, client):
    work()
    whole, one = (tasks.links.create(run=run).get_absolute_url() for run in (None, tasks.runs.first()))
    assert f'href="{whole}matrix/tmaze-4-gp/"' in client.get(whole).text
    cell = client.get(f"{whole}matrix/tmaze-4-gp/", follow=True)
    assert "/experiments/1" not in cell.text and "Only the experiment's author can start one" in cell.text
    assert len(cell.context["replay"]["games"][0]["actions"]) > 4
    assert b"(main" in body(client.get(f"{whole}matrix/tmaze-4-gp/1/?part=file"))
    assert [client.get(f"{one}matrix/tmaze-1-gp/{rest}").status_code for rest in ("", "1/")] == [404, 404]
    assert "/matrix/" not in client.get(one, follow=True).text


def test_a_link_to_another_learners_run_does_not_give_away_the_founder(owner, client):
    founded = launch(
        owner, "Own", make_study(TASKS | {"learners": "gp,dice", "gp": {"founder": "(main 17)"}})
    )
    for learner in ("gp", "dice"):
        run = founded.runs.get(key=f"tmaze-1-{learner}-1")
        settings = body(client.get(f"{founded.links.create(run=run).get_absolute_url()}experiment.toml"))
        assert (
            (b"(main 17)" in settings) == founded.study.agents_of(run.spec).has_founder == (learner == "gp")
        )


def test_a_report_has_the_matrix_the_horizon_and_every_tasks_curves_without_links(tasks, signed_in):
    work()
    archive = ZipFile(io.BytesIO(body(signed_in.get(f"{tasks.get_absolute_url()}archive.zip"))))
    report = archive.read("report.html").decode()
    assert report.count('<div class="cell mastered"') == 2 and "/matrix/" not in report
    assert re.findall(r'<figure class="chart[^"]*" data-chart="([-\w]+)"', report) == [
        "horizon-tmaze-1",
        *(f"tmaze-{length}-{effort}" for length in (1, 4) for effort in ("steps", "seconds")),
    ]


def test_the_api_sweeps_the_ladder_over_tasks_and_each_condition_says_which_it_is(owner, signed_in):
    api = Client(headers={"Authorization": f"Bearer {ApiToken.issue(owner, 'test')}"})
    config = TASKS | {"replicates": 1, "ladder": [False, True]}
    made = api.post("/api/experiments", config, content_type="application/json").json()
    work()
    url = Experiment.objects.get(pk=made["id"]).get_absolute_url()
    rows = results(api, f"/api/experiments/{made['id']}/")
    assert [(row["tmaze.length"], row["swept_ladder"], row["ladder"]) for row in rows] == [
        ("1", "false", "false"),
        ("4", "false", "false"),
        ("1", "true", "false"),  # Nothing is easier.
        ("4", "true", "true"),
    ]
    assert signed_in.get(url).status_code == signed_in.get(f"{url}compare/").status_code == 200
    for number, count in ((1, 0), (2, 1)):
        condition = f"{url}conditions/{number}/"
        assert signed_in.get(condition).text.count('<span class="tag">ladder</span>') == count
        assert ("with a ladder" in signed_in.get(f"{condition}matrix/tmaze-4-gp/1/").text) == count


@pytest.mark.slow
def test_champions_are_analysed_a_task_at_a_time_and_a_cell_shows_the_damage(tasks, signed_in):
    work()
    url = tasks.get_absolute_url()
    page = signed_in.post(f"{url}champions/analyse/?world=tmaze-4").url
    work()
    assert [line[0] for line in signed_in.get(page).context["summary"].rows] == [
        "tmaze-4-gp-1",
        "tmaze-4-gp-2",
    ]
    assert "Sensor damage" in signed_in.get(f"{url}matrix/tmaze-4-gp/1/").text
    assert "Analyse this agent" in signed_in.get(f"{url}matrix/tmaze-1-gp/1/").text
