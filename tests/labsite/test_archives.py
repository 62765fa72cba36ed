import csv
import errno
import io
import json
import random
import tempfile
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models.functions import Now

from engine.studies.configs import make_study, read_config
from engine.studies.local import MemoryRows
from engine.studies.searching.work import IndividualRecord
from labsite.archives import limits, reading, writing
from labsite.archives.records import read_records, record_lines
from labsite.experiments import lifecycle, removal, scheduler, tasks
from labsite.experiments.models import Experiment, Run, ShareLink
from labsite.experiments.rows import StoredRows
from tests.labsite.conftest import TINY, TINY_MAZES, body, files, work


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


def test_analyses_are_there_for_readers_and_on_the_agents_pages_after_import(finished, signed_in):
    page = "runs/memory-1/generations/2/"
    signed_in.post(f"{finished.get_absolute_url()}{page}analyse/")
    assert "analyses.csv" not in export(signed_in, finished), "It has not finished."
    work()
    first, analysis = export(signed_in, finished), files(finished.children.get())
    assert {name: first[f"analyses/1/{name}"].decode() for name in analysis} == analysis
    (line,) = csv.DictReader(first["analyses.csv"].decode().splitlines())
    assert (line["folder"], line["run"]) == ("analyses/1/", "memory-1")
    assert int(line["first_generation"]) <= 2 <= int(line["last_generation"])
    assert "analyses/1/damage.csv" in first["report.html"].decode()
    lifecycle.delete(finished)
    assert upload(signed_in, zipped(first | {"analyses/1/records.jsonl": b""})).status_code == 422
    assert not Experiment.with_hidden.filter(imported=True).exclude(expires__lte=Now()).exists()
    imported = upload(signed_in, zipped(first)).context["scope"].experiment
    assert "Sensor damage" in signed_in.get(imported.get_absolute_url() + page).text
    assert export(signed_in, imported) == first


def test_a_guests_archive_has_no_notes(finished, signed_in):
    Experiment.objects.update(notes="For my eyes")
    link = ShareLink.objects.create(experiment=finished)
    for where, holding in ((finished, {"manifest.json", "report.html"}), (link, set())):
        assert {name for name, text in export(signed_in, where).items() if b"For my eyes" in text} == holding


@pytest.mark.parametrize("folder", ["Tiny/", "Downloads\\Größe\\"])
def test_an_archive_that_was_zipped_again_with_its_folder_is_imported(archive, signed_in, folder):
    entries = {"Tiny/": b"", f"{folder}.DS_Store": b"", "__MACOSX/manifest.json": b""}
    for name, content in archive.items():
        entries |= {folder + name: content, f"__MACOSX/{folder}._{name}": b"\0\5\x16\7"}
    upload(signed_in, zipped(entries))
    assert export(signed_in, Experiment.objects.get()) | {"report.html": b""} == archive


def test_a_runs_agent_is_written_once_however_it_repeats():
    chance, rows = random.Random(1), MemoryRows(make_study(TINY).runs())
    for records in rows.records.values():
        records += [IndividualRecord(at, 1.0, 1, f"(main {chance.randrange(3)}) ; é") for at in range(30)]
    text = "".join(record_lines(rows))
    assert text.count("(main") == 3 * len(rows.runs)
    assert list(read_records(io.BytesIO(text.encode()))) == [
        (run.name, record) for run, record in rows.of(IndividualRecord)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "limit", ["MOST_PACKED", "MOST_UNPACKED", "MOST_FILES", "LARGEST_PIECE", "MOST_WRITTEN_OUT"]
)
def test_export_and_import_draw_the_line_at_the_same_place(finished, signed_in, monkeypatch, limit):
    monkeypatch.setattr(writing, "report_html", lambda *_: "")
    whole = body(signed_in.get(address := f"{finished.get_absolute_url()}archive.zip"))
    sizes = {entry.filename: entry.file_size for entry in ZipFile(io.BytesIO(whole)).infolist()}
    lines = ZipFile(io.BytesIO(whole)).read("records.jsonl").splitlines(keepends=True)
    needed = {
        "MOST_PACKED": len(whole),
        "MOST_UNPACKED": sum(sizes.values()),
        "MOST_FILES": len(sizes),
        "LARGEST_PIECE": max(sizes["manifest.json"], sizes["experiment.toml"], *map(len, lines)),
        "MOST_WRITTEN_OUT": sum(
            len(best.program) for _, best in StoredRows(finished.runs.all()).of(IndividualRecord)
        ),
    }
    monkeypatch.setattr(limits, limit, needed[limit])
    assert "Imported." in upload(signed_in, body(signed_in.get(address))).text
    monkeypatch.setattr(limits, limit, needed[limit] - 1)
    assert "more than the limit" in upload(signed_in, whole).context["cause"]
    assert "Download its tables" in signed_in.get(address).context["cause"]


def test_an_import_is_seen_nowhere_until_it_is_whole(archive, owner, signed_in, monkeypatch):
    batches = reading._batches

    def watched(records):
        for count, batch in enumerate(batches(records)):
            hidden = Experiment.with_hidden.get(imported=True)
            assert signed_in.get(hidden.get_absolute_url()).status_code == 404
            assert not (Experiment.objects.exists() or scheduler.claimable().exists())
            if count == 3:
                raise KeyboardInterrupt
            yield batch

    monkeypatch.setattr(reading, "MOST_RECORDS", 5)
    monkeypatch.setattr(reading, "_batches", watched)
    with pytest.raises(KeyboardInterrupt):
        reading.read_archive(owner, io.BytesIO(data := zipped(archive)), len(data))
    assert_empty()


def assert_empty():
    removal.clear_away()
    assert not (Experiment.with_hidden.exists() or Run.objects.exists())


def test_a_cancelled_experiment_keeps_its_unfinished_runs(queued, signed_in, monkeypatch):
    monkeypatch.setattr(scheduler, "LONGEST_SECONDS", 0)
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
    "several archives": lambda entries: zipped(
        {f"{at}/{name}": entries[name] for at in "ab" for name in entries}
    ),
    "no analyses/1/": changed("manifest.json", b'"analyses": 0', b'"analyses": 1'),
    "unpacks to": lambda entries: zipped(entries | {"bomb": bytes(30_000_000)}),
    "../up": lambda entries: zipped(entries | {"../up": b""}),
    "/root": lambda entries: zipped(entries | {"/root": b""}),
    "C:": lambda entries: zipped(entries | {"C:\\up": b""}),
    "has format 9": changed("manifest.json", b'"format": 2', b'"format": 9'),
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
    assert_empty()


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


def test_an_export_to_a_full_disk_says_so(finished, signed_in, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", Full)
    assert "No space" in signed_in.get(f"{finished.get_absolute_url()}archive.zip").context["cause"]
