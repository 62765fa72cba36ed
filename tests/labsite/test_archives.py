import io
import json
import random
import re
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from engine.studies.configs import make_study, read_config
from labsite.experiments import lifecycle, tasks, turns
from labsite.experiments.models import Experiment, Run
from tests.labsite.conftest import TINY, TINY_MAZES, body, work


def export(client, experiment):
    with ZipFile(io.BytesIO(body(client.get(f"{experiment.get_absolute_url()}archive.zip")))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(entries):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def upload(client, data):
    return client.post("/experiments/import/", {"archive": SimpleUploadedFile("lab.zip", data)}, follow=True)


@pytest.fixture
def archive(finished, signed_in):
    """Of an experiment that is then gone from the lab. The large report is not read on import."""
    entries = export(signed_in, finished)
    lifecycle.delete(finished)
    return entries | {"report.html": b""}


@pytest.mark.parametrize(
    "config", [TINY, TINY | {"boxes": "auto, 4"}, TINY_MAZES | {"entry_room": "always,never"}]
)
def test_export_import_and_export_again_give_the_same_files(owner, signed_in, config):
    original = lifecycle.launch(owner, "Größe </script><b>", make_study(config))
    work()
    first = export(signed_in, original)
    lifecycle.delete(original)
    assert "Imported." in upload(signed_in, zipped(first)).text
    assert export(signed_in, Experiment.objects.get()) == first
    assert make_study(read_config(first["experiment.toml"].decode())) == make_study(config)
    assert "Größe &lt;/script&gt;&lt;b&gt;" in first["report.html"].decode()


def test_an_imported_maze_experiment_replays_as_the_original(owner, signed_in):
    original = lifecycle.launch(owner, "Mazes", make_study(TINY_MAZES))
    work()
    upload(signed_in, zipped(export(signed_in, original)))
    replay = "runs/elman-context-d3-r5-m0/mazes/1/trials/0/"
    pages = [signed_in.get(each.get_absolute_url() + replay) for each in Experiment.objects.all()]
    first, second = (re.findall(r'application/json">(.+?)</script>', page.text) for page in pages)
    assert first == second != []


def test_a_cancelled_experiment_keeps_its_unfinished_runs(queued, signed_in, monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_SECONDS", 0)
    tasks.take_turn()
    assert "still running" in signed_in.get(f"{queued.get_absolute_url()}archive.zip").text
    lifecycle.cancel(queued)
    first = export(signed_in, queued)
    upload(signed_in, zipped(first))
    imported = Experiment.objects.get(imported=True)
    assert export(signed_in, imported) == first
    assert "clone it instead" in signed_in.post(f"{imported.get_absolute_url()}resume/").text


def changed(name, old, new):
    return lambda entries: zipped(entries | {name: entries[name].replace(old, new, 1)})


DAMAGE = {
    "not a zip file": lambda entries: zipped(entries)[:-40],
    "has no manifest.json": lambda entries: zipped({"essay.txt": b"Hello"}),
    "unpacks to": lambda entries: zipped(entries | {"bomb": bytes(30_000_000)}),
    "../up": lambda entries: zipped(entries | {"../up": b""}),
    "/root": lambda entries: zipped(entries | {"/root": b""}),
    "C:": lambda entries: zipped(entries | {"C:\\up": b""}),
    "has format 9": changed("manifest.json", b'"format": 1', b'"format": 9'),
    "status": changed("manifest.json", b'"done"', b'"running"'),
    "its runs are not": changed("experiment.toml", b"seed = 1", b"seed = 2"),
    "finite": changed("records.jsonl", b'"memory_share":0.0', b'"memory_share":NaN'),
    "out of bounds": changed("records.jsonl", b'"generation":0', b'"generation":99999999999'),
    "records": lambda entries: zipped(entries | {"records.jsonl": b""}),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_archive_is_refused_and_changes_nothing(archive, signed_in, cause):
    answer = upload(signed_in, DAMAGE[cause](archive))
    assert answer.status_code == 422
    assert cause in answer.context["cause"]
    assert not (Experiment.objects.exists() or Run.objects.exists())


@pytest.mark.filterwarnings("ignore:overflow")
def test_random_damage_is_refused_or_harmless(archive, signed_in):
    chance, whole = random.Random(1), zipped(archive)
    lines = archive["records.jsonl"].splitlines()
    for _ in range(40):
        flipped = bytearray(whole)
        flipped[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        label, run, fields = json.loads(lines[at := chance.randrange(len(lines))])
        fields[chance.choice(list(fields))] = chance.choice(
            [None, -1, 10**30, 1e308, "(", "\0", "\ud800", []]
        )
        forged = [*lines[:at], json.dumps([label, run, fields]).encode(), *lines[at + 1 :]]
        for data in (bytes(flipped), zipped(archive | {"records.jsonl": b"\n".join(forged)})):
            assert upload(signed_in, data).status_code in (200, 422)
