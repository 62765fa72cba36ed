"""Analyses beyond Tartarus' own champions: the arena's, and agents recorded elsewhere."""

import io
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import mnemolab
from labsite.experiments.models import Experiment
from tests.engine.test_outside import Spoiled
from tests.labsite.arena.test_pages import finish
from tests.labsite.conftest import body, work


def upload(client, data):
    return client.post("/experiments/import/", {"archive": SimpleUploadedFile("a.zip", data)})


@pytest.mark.slow
def test_the_arenas_champions_are_analysed_a_world_at_a_time(owner, signed_in):
    url = finish(owner).get_absolute_url()
    page = signed_in.post(f"{url}champions/analyse/?world=metamaze").url
    work()
    analysed = signed_in.get(page).context
    assert [line[0] for line in analysed["summary"].rows] == ["metamaze-gp-1", "metamaze-gp-2"]
    assert b"metamaze-gp-2,gp,sensor" in body(signed_in.get(f"{page}&part=damage"))
    assert (analysed["lacking"], signed_in.get(f"{url}champions/").context["lacking"]) == (0, 2)
    assert signed_in.get(f"{url}champions/?world=nowhere").status_code == 404
    own = Experiment.objects.get(study_name="analysis").get_absolute_url()
    assert "Board size" not in (text := signed_in.get(own).text) and "<dt>Rooms</dt><dd>4" in text
    copy = upload(signed_in, body(signed_in.get(f"{url}archive.zip"))).url
    assert "Sensor damage" in signed_in.get(f"{copy}runs/metamaze-gp-1/generations/3/").text


@pytest.mark.slow
def test_a_score_from_python_is_listed_apart_and_offers_only_its_recorded_episodes(signed_in, tmp_path):
    result = mnemolab.score(Spoiled(), name="<Wall> follower")
    data = result.save(tmp_path / "a.zip").read_bytes()
    url = upload(signed_in, data).url
    assert result.finding in signed_in.get(url).text
    tables = signed_in.get("/records/").context["tables"]
    (entry,) = tables.pop("elsewhere")
    assert (entry.title, entry.score) == ("<Wall> follower", result.mean)
    assert entry.title not in [each.title for table in tables.values() for each in table]

    for board, points in ("best", max), ("worst", min):
        page = signed_in.get(f"{entry.url}?board={board}")
        reached = [each for each, count in enumerate(result.score.histogram) if count]
        assert page.context["replay"]["games"][0]["points"] == points(reached)
        assert "<Wall>" not in page.text
    for query in "board=random", "board=14-0-8-9-15-19-21-27", "damage=cell-0-zero", "trade=wall":
        assert "was not recorded" in signed_in.get(f"{entry.url}?{query}").text
    assert signed_in.get(f"/workbench/?copy={entry.url}").status_code == 422
    assert "imported" in signed_in.post(f"{url}resume/").text

    with ZipFile(io.BytesIO(data)) as old, ZipFile(forged := io.BytesIO(), "w") as new:
        for name in old.namelist():
            claim = f'"true_score":{result.mean}'.encode()
            new.writestr(name, old.read(name).replace(claim, b'"true_score":9.9'))
    assert "not that of its recording" in upload(signed_in, forged.getvalue()).text
    assert Experiment.objects.count() == 1
