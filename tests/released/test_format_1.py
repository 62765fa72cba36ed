"""What version 0.1.0 stored opens whole, and every measurement keeps its value."""

import csv
import io
import json
import lzma
import re
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from engine.metamaze.files import read_mazes
from engine.studies.configs import make_study, read_config
from engine.studies.local import run_locally
from engine.studies.output import all_files
from labsite.accounts.owner import lab_owner
from tests.labsite.conftest import body
from tests.processes import Lab, Visitor, lab_command
from tests.services import postgresql, redis

FROZEN = Path(__file__).with_name("format-1")
CONTENTS = json.loads((FROZEN / "contents.json").read_text())
EXPERIMENTS = CONTENTS["experiments"]
NOT_MEASURED = {"low", "high", "per_maze_low", "per_maze_high", "is_found", "portegys"}


def unzipped(archive):
    with ZipFile(io.BytesIO(archive) if isinstance(archive, bytes) else FROZEN / f"{archive}.zip") as files:
        return {name: files.read(name).decode() for name in files.namelist()}


def assert_kept(then, now):
    """Tables may gain columns. Agents and mazes stay the same to the byte."""
    for name in then.keys() - {"report.html", "manifest.json", "records.jsonl"}:
        if name.endswith(".csv"):
            old, new = (list(csv.DictReader(io.StringIO(files[name]))) for files in (then, now))
            assert len(old) == len(new), name
            for before, after in zip(old, new, strict=True):
                measured = before.keys() - NOT_MEASURED
                assert {key: after[key] for key in measured} == {key: before[key] for key in measured}, name
        elif name.endswith(".toml"):
            assert make_study(read_config(then[name])) == make_study(read_config(now[name]))
        else:
            assert now[name] == then[name], name


@pytest.fixture(scope="module", params=["SQLite", pytest.param("PostgreSQL", marks=pytest.mark.slow)])
def lab(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    (backup := folder / "lab.backup").write_bytes(lzma.decompress((FROZEN / "lab.backup.xz").read_bytes()))
    with ExitStack() as stack:
        services = {}
        if request.param == "PostgreSQL":
            database, broker = stack.enter_context(postgresql()), stack.enter_context(redis())
            services = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        restored = lab_command("restore", backup, MNEMOLAB_HOME=str(folder / "home"), **services)
        assert restored.returncode == 0, restored.stderr
        yield stack.enter_context(Lab(folder / "home", workers=1, **services))


def member(lab, name):
    visitor = Visitor(lab.url, "/sign-in/")
    assert visitor.post("/sign-in/", username=name, password="right-horse") == "/"
    return visitor


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_stored_experiment_has_its_page_and_all_its_files(lab, name):
    path = f"/experiments/{EXPERIMENTS[name]}/"
    assert b'class="finding' in lab.get(path)
    assert_kept(unzipped(name), unzipped(lab.get(f"{path}archive.zip")))


def test_members_links_tokens_analyses_and_trained_learners_are_still_there(lab):
    assert b"Private; =not a formula." in member(lab, "Zoë").get("/experiments/1/")
    assert b"uploaded" in member(lab, "Émile").get("/experiments/")
    assert b"uploaded" not in member(lab, "émile").get("/experiments/")
    guest, links = Visitor(lab.url, "/"), CONTENTS["links"]
    shared = {"results.csv": guest.get(f"{links['whole']}results.csv").decode()}
    assert_kept({"results.csv": unzipped("evolved")["results.csv"]}, shared)
    assert b"Memory, replicate 2" in guest.get(links["memory-2"])
    for analysed in ("champions/", "runs/memory-1/generations/3/", "runs/random-2/generations/6/"):
        assert b"Sensor damage" in guest.get(links["whole"] + analysed)
    for page, words in (
        ("4/runs/agent/agent/", b"Sensor damage"),
        ("5/conditions/3/runs/memory-2/generations/6/", b"A program of"),
        ("6/runs/controller-1/generations/2/", b"A controller of"),
        ("7/runs/elman-plain-d3-r5-m0/mazes/0/trials/0/", b"inner state"),
        ("8/runs/program-context-d3-r8-m0/mazes/1/trials/0/", b"Its memory"),
    ):
        assert words in lab.get(f"/experiments/{page}")
    asked = Request(
        f"{lab.url}/api/experiments", headers={"Authorization": f"Bearer {CONTENTS['token of Zoë']}"}
    )
    assert json.load(build_opener(ProxyHandler({})).open(asked))["count"] == 6


@pytest.mark.parametrize("name", [name for name in EXPERIMENTS if name.startswith("stopped")])
def test_a_stopped_experiment_goes_on_from_its_checkpoints_to_the_same_end(lab, name):
    path = f"/experiments/{EXPERIMENTS[name]}/"
    member(lab, "Zoë").post(f"{path}resume/")
    lab.wait_for(path)
    assert_kept(unzipped(f"{name}-finished"), unzipped(lab.get(f"{path}archive.zip")))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_archive_is_imported_whole(db, name):
    client = Client()
    client.force_login(lab_owner())
    upload = SimpleUploadedFile("frozen.zip", (FROZEN / f"{name}.zip").read_bytes())
    page = client.post("/experiments/import/", {"archive": upload}, follow=True)
    path = re.match(r"/experiments/\d+/", page.redirect_chain[-1][0])[0]
    assert_kept(unzipped(name), unzipped(body(client.get(f"{path}archive.zip"))))


@pytest.mark.parametrize("preset", ["teller-quick", "portegys-quick"])
def test_a_quick_preset_gives_the_same_measurements(tmp_path, preset):
    assert lab_command("run", "--preset", preset, "--out", tmp_path).returncode == 0
    assert_kept(unzipped(preset), {file.name: file.read_text() for file in tmp_path.glob("*.csv")})


@pytest.mark.parametrize("name", ["evolved", "mazes"])
def test_settings_keep_their_order_which_numbers_the_conditions_of_a_stored_sweep(name):
    then = read_config(unzipped(name)["experiment.toml"])
    plain = [setting for setting, value in then.items() if not isinstance(value, dict)]
    assert [setting for setting in make_study(then).as_dict() if setting in plain] == plain


def test_a_maze_file_is_read():
    assert [maze.rooms for maze in read_mazes((FROZEN / "mazes.json").read_text())] == [5, 5, 5, 8, 8, 8]


@pytest.mark.parametrize("name", ["analysis-3", "kept", "searches", "uploaded"])
def test_an_archives_settings_give_its_measurements_again(name):
    study = make_study(read_config((then := unzipped(name))["experiment.toml"]))
    then.pop("models.csv", None)  # Its test was withdrawn, so a new analysis makes other measurements.
    assert_kept(then, {file: "".join(pieces) for file, pieces in all_files(study, run_locally(study))})
