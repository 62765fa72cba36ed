import io
import re
from zipfile import ZipFile

import pytest
from django.urls import reverse

from engine.studies.configs import make_study
from engine.studies.searching.work import SearchWork
from labsite.accounts.models import ApiToken
from labsite.experiments import lifecycle, removal, scheduler, tasks
from labsite.experiments.models import Experiment, Run
from labsite.tartarus.models import Champion
from tests.labsite.conftest import TINY, body, files, work

MORE = {"replicates": 3, "generations": 5}


def everything(client, experiment):
    """Its archive's files, and what the pages that rest on its results say."""
    path = experiment.get_absolute_url()
    with ZipFile(io.BytesIO(body(client.get(f"{path}archive.zip")))) as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    page = client.get(path).context
    return found | {
        "page": [page[part] for part in ("summary", "lead_chart", "charts")],
        "records": client.get("/records/").context["tables"],
        "champion": client.get(f"{path}runs/memory-1/").context["champion"],
        "later generation": client.get(f"{path}runs/memory-1/generations/4/").status_code,
        "later run": client.get(f"{path}runs/memory-3/").status_code,
    }


def extend_halfway(experiment, monkeypatch):
    """Until some of the new work has finished, and some has not."""
    with monkeypatch.context() as patch:
        patch.setattr(scheduler, "LONGEST_SECONDS", 0)
        lifecycle.extend(experiment, MORE)
        while not experiment.extension.runs.filter(status="done").exists():
            tasks.take_turn()
    assert scheduler.claimable().exists()


@pytest.fixture
def direct(owner):
    experiment = lifecycle.launch(owner, "Direct", make_study(TINY | MORE))
    work()
    return files(experiment)


def test_a_stopped_extension_leaves_every_byte_and_can_be_asked_for_again(
    member, signed_in, direct, monkeypatch
):
    experiment = lifecycle.launch(member, "Theirs", make_study(TINY))
    work()
    path, before, runs = experiment.get_absolute_url(), everything(signed_in, experiment), Run.objects.count()
    token = {"Authorization": f"Bearer {ApiToken.issue(member, 'test')}"}
    for stop in (
        lambda: signed_in.post(f"{path}cancel/"),
        lambda: signed_in.post(f"/api{path}cancel", headers=token),
        lambda: signed_in.post(reverse("set-access", args=[member.pk])),
    ):
        extend_halfway(experiment, monkeypatch)
        assert everything(signed_in, experiment) == before
        assert 'class="status running"' in signed_in.get(path).text
        under_way = scheduler.claim_next()
        done = tasks._next_slice(under_way, lambda: False)
        stop()
        scheduler.store_slice(under_way, done)
        assert everything(signed_in, experiment) == before
        assert 'class="status done"' in signed_in.get(path).text
        assert not scheduler.claimable().exists()
    removal.clear_away()
    assert Run.objects.count() == runs
    lifecycle.extend(experiment, MORE)
    work()
    assert files(experiment) == direct


def test_a_failed_extension_loses_nothing_and_can_be_retried(finished, signed_in, direct, monkeypatch):
    path, before = finished.get_absolute_url(), everything(signed_in, finished)
    extend_halfway(finished, monkeypatch)
    with monkeypatch.context() as patch:
        patch.setattr(SearchWork, "advance", lambda self: 1 / 0)
        work()
    page = signed_in.get(path).text
    assert all(words in page for words in ("ZeroDivisionError", "Retry", "Cancel the extension"))
    assert everything(signed_in, finished) == before
    assert signed_in.post(f"{path}extend/", MORE).status_code == 422
    signed_in.post(f"{path}resume/")
    work()
    assert files(finished) == direct


def test_lists_and_scripts_see_one_experiment_that_is_at_work(finished, owner, signed_in, monkeypatch):
    extend_halfway(finished, monkeypatch)
    token = {"Authorization": f"Bearer {ApiToken.issue(owner, 'test')}"}
    (listed,) = signed_in.get("/api/experiments", headers=token).json()["items"]
    followed = signed_in.get(f"/api/experiments/{finished.pk}", headers=token).json()
    assert [(each["status"], each["progress"] < 1) for each in (listed, followed)] == [("running", True)] * 2
    assert 'class="status running"' in signed_in.get("/experiments/", {"status": "running"}).text
    assert "Tiny" not in signed_in.get("/experiments/", {"status": "done"}).text
    assert "Extension of Tiny" in signed_in.get("/status/").text
    assert signed_in.get(f"/experiments/{finished.extension_id}/").status_code == 404


def test_a_link_to_a_run_outlives_its_extension(finished, client):
    link = finished.links.create(run=finished.runs.get(key="memory-1")).get_absolute_url()
    lifecycle.extend(finished, MORE)
    work()
    assert len(body(client.get(f"{link}generations.csv")).splitlines()) == 1 + 6


def test_an_extension_that_the_first_version_left_cancelled_resumes(finished, signed_in, direct):
    """That version raised the settings in place, and deleted the champions of the runs that were to go on."""
    study = make_study(TINY | MORE)
    Champion.objects.filter(run__experiment=finished).delete()
    for position, spec in list(enumerate(study.runs()))[4:]:
        Run.planned(position, spec, experiment=finished).save()
    finished.runs.update(status="cancelled")
    Experiment.objects.filter(pk=finished.pk).update(config=study.as_dict(), status="cancelled", run_count=6)
    assert "Resume" in signed_in.get(finished.get_absolute_url()).text
    signed_in.post(f"{finished.get_absolute_url()}resume/")
    work()
    assert files(finished) == direct


def test_runs_go_on_whatever_an_older_version_thought_that_they_cost(finished, direct):
    finished.runs.update(cost=1e6)
    lifecycle.extend(finished, MORE)
    work()
    assert files(finished) == direct


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"replicates": 3}, r"2 new runs</strong>:.* s</strong>.* kB"),
        ({"generations": 5560}, r"4 longer runs.* MB"),
        ({"replicates": 2}, "Raise replicates or generations"),
        ({"replicates": 1}, "at least the present 2"),
        ({"replicates": 2501}, "2,?500"),
        ({"generations": "x"}, 'class="problem"'),
    ],
)
def test_the_estimate_tells_of_the_new_work_or_of_what_is_wrong(finished, signed_in, typed, said):
    assert re.search(said, signed_in.get(f"{finished.get_absolute_url()}extend/estimate/", typed).text, re.S)
