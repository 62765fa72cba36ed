"""Real outside packages: each kind of plug-in, each way of being broken, and removal."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.util import spec_from_file_location
from types import SimpleNamespace
from urllib.error import HTTPError
from zipfile import ZipFile

import pytest

from engine.playing.world import World
from engine.plugins import Registry
from labsite.archives.reading import read_archive
from tests.labsite.conftest import files
from tests.processes import CHECKOUT, Lab, lab_command, path_with, wait_until

ECHO = '''
import numpy as np
import engine.studies.configs  # Any of the engine's modules will do.
from mnemolab import Sense, Tape, TapeWorld, setting

class Echo(TapeWorld):
    """Echo"""
    name, test_size, version = "echo", 128, 1
    fact_labels = {"card": "The card"}
    suits: int = setting(2, "Suits", "Of cards.", ge=2, le=9)
    spare: tuple[int, ...] = setting((1, 2), "Spare", "It has no effect.")
    senses = property(lambda self: [Sense("Card", self.suits)])
    actions = property(lambda self: [f"suit{each}" for each in range(self.suits)])
    step_count = property(lambda self: 4)

    def deal(self, count, seed):
        cards = np.random.default_rng(seed).integers(self.suits, size=(count, 4))
        return Tape(cards[..., None], cards, {"card": cards})
'''
ODD = """
from climbing import Climbing
from echo import Echo
from engine.settings import Settings, setting
from lookup import Lookup

class Varied(Lookup):
    name, label, unit, regimes = "varied", "Varied", "looks", ("context",)
    measures = {"zeal": "Zeal", "age": "Age"}
    variant = property(lambda self: f"span {self.settings.span}")
    checkpoints = property(lambda self: [7 * self.settings.span])

    def test(self, state, task, seed):
        return super().test(state, task, seed)._replace(measures={"zeal": 1, "age": 2})

class Cold(Lookup):
    name = "cold"

    @classmethod
    def warm_up(cls):
        raise SystemExit("no heat")

class Unruly(Settings):
    span: int = setting(0, "Span", "Its default is too small.", ge=1)

Capital = type("Capital", (Lookup,), {"name": "Look up"})
Twin = type("Twin", (Lookup,), {"name": "gru"})
Rooms = type("Rooms", (Lookup,), {"name": "rooms"})
Unset = type("Unset", (Lookup,), {"name": "unset", "settings_type": Unruly})
Dotted = type("Dotted", (Climbing,), {"name": "dotted", "version": "1.0"})
Worldly = type("Worldly", (Climbing,), {"name": "tartarus"})

class Gp(Echo):
    name = "gp"

class Senseless(Echo):
    name, senses = "senseless", property(lambda self: [])
"""
BROKEN = [
    ("learners", "absent:Thing", "ModuleNotFoundError: No module named 'absent'"),
    ("learners", "quitter:Thing", "SystemExit: 3"),
    ("learners", "echo:Echo", "must be a subclass of Learner"),
    ("learners", "engine.learners.learner:Learner", "it lacks checkpoints, cost"),
    ("learners", "odd:Capital", "its name must be"),
    ("learners", "odd:Twin", "already a learner named gru"),
    ("learners", "odd:Rooms", "rooms has another meaning"),
    ("learners", "odd:Unset", "span: should be at least 1"),
    ("searches", "odd:Dotted", "its version must be"),
    ("searches", "odd:Worldly", "tartarus has another meaning"),
    ("worlds", "odd:Gp", "gp has another meaning"),
    ("worlds", "odd:Senseless", "senses must be a property that gives a list"),
]
MAZES = {"preset": "portegys-quick", "regimes": "plain,context", "rooms": 5, "discovery.mazes": 2}
ARENA = {"study": "arena", "replicates": 1, "gp": {"population": 20, "generations": 2}}


def add_package(site, name, modules, points):
    """Lay it out as pip does."""
    (about := site / f"{name}-1.0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    lines = (
        f"[{group}]\n" + "".join(f"{key} = {value}\n" for key, value in own.items())
        for group, own in points.items()
    )
    (about / "entry_points.txt").write_text("".join(lines))
    for module, text in modules.items():
        (site / f"{module}.py").write_text(text)


@pytest.fixture
def site(tmp_path):
    """The search, the learner and the selection are those of the docs."""
    site = tmp_path / "site"
    pages = {
        "climbing": "plug-ins.md",
        "lookup": "adding-a-learner.md",
        "truncation": "adding-a-selection.md",
    }
    for name, page in pages.items():
        blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.DOTALL))
        add_package(
            site, name, {name: blocks["python"]}, tomllib.loads(blocks["toml"])["project"]["entry-points"]
        )
    points = {"mnemolab.worlds": {"echo": "echo:Echo"}, "mnemolab.learners": {"varied": "odd:Varied"}}
    add_package(site, "echo", {"echo": ECHO, "odd": ODD}, points)
    return site


def add_broken(site, broken):
    points = {f"mnemolab.{group}": {} for group, *_ in broken}
    for number, (group, value, _) in enumerate(broken):
        points[f"mnemolab.{group}"][f"broken{number}"] = value
    add_package(site, "broken", {"quitter": "raise SystemExit(3)"}, points)


def assert_reported(broken, text):
    for _, value, cause in broken:
        assert re.search(rf"\({re.escape(value)}\) is broken: .*{re.escape(cause)}", text), value


def test_working_plug_ins_are_found_and_each_broken_one_is_reported_with_its_cause(site):
    add_broken(site, BROKEN)
    script = """
import echo  # A script may import a plug-in before the lab.
from engine.studies import configs, installed
print(*(name for _, name, *_ in installed.working()), *installed.problems(), sep="\\n")
print(*configs.make_study({"study": "metamaze"}).config.learners)
"""
    env = os.environ | {"PYTHONPATH": path_with(site)}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT, env=env, text=True)
    lines = printed.splitlines()
    assert lines[:5] == ["echo", "climbing", "lookup", "varied", "truncation"] and len(lines) == 6 + len(
        BROKEN
    )
    assert lines[-1] == "elman lstm gru mona qlearning"
    assert_reported(BROKEN, printed)


@pytest.mark.slow
def test_the_search_of_the_docs_runs_as_they_say(site, tmp_path):
    command = re.search(r"\./lab (run .*) climbed", (CHECKOUT / "docs/plug-ins.md").read_text())[1].split()
    listed = lab_command("plugins", PYTHONPATH=path_with(site))
    assert listed.returncode == 0 and "climbing, version 1" in listed.stdout, listed.stderr
    ran = lab_command(*command, out := tmp_path / "climbed", PYTHONPATH=path_with(site))
    assert ran.returncode == 0, ran.stderr
    header, *rows = (line.split(",") for line in (out / "results.csv").read_text().splitlines())
    assert max(float(row[header.index("score")]) for row in rows) > 0.3  # It begins at about 0.1.
    without = lab_command("run", out / "experiment.toml", "--out", tmp_path / "again")
    assert without.returncode == 2 and "made with climbing, which this lab lacks" in without.stderr


@pytest.mark.slow
def test_the_plug_ins_of_the_docs_pass_the_tests_that_they_are_sent_to(site):
    files = "searches/test_contract.py", "gp/test_selection.py", "learners/test_contract.py"
    chosen = ["-v", "-k", "climbing or truncation or lookup", *(f"tests/engine/{each}" for each in files)]
    env = os.environ | {"PYTHONPATH": path_with(site)}
    ran = subprocess.run(
        [sys.executable, "-m", "pytest", *chosen], cwd=CHECKOUT, env=env, capture_output=True
    )
    assert ran.returncode == 0, ran.stdout.decode()
    assert all(name in ran.stdout for name in (b"climbing", b"truncation", b"lookup"))


def test_a_folder_of_its_name_does_not_hide_an_editable_plug_in(tmp_path, monkeypatch):
    (source := tmp_path / "source.py").write_text(ECHO)
    add_package(tmp_path, "hidden", {}, {"hidden.worlds": {"echo": "hidden_echo:Echo"}})
    (tmp_path / "hidden_echo").mkdir()

    def find_spec(name, *_):
        return spec_from_file_location(name, source) if name == "hidden_echo" else None

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, SimpleNamespace(find_spec=find_spec)])  # As pip's.
    assert import_module("hidden_echo").Echo.name == "echo"  # As unpickling does, before any registry.
    registry = Registry("world", "hidden.worlds", World, [], lambda kind: None)
    assert (list(registry), registry.problems) == (["echo"], [])


@pytest.mark.slow
def test_a_run_that_names_a_broken_plug_in_is_told_why(site, tmp_path):
    (site / "climbing.py").write_text("import numpi")
    arguments = "run", "--preset", "arena-quick", "--set", "learners=climbing", "--out", tmp_path / "out"
    ran = lab_command(*arguments, PYTHONPATH=path_with(site))
    assert ran.returncode == 2 and "(climbing:Climbing) is broken: ModuleNotFoundError" in ran.stderr


@pytest.mark.slow
def test_the_selection_of_the_docs_runs_as_they_say_and_its_results_outlast_it(site, tmp_path, owner):
    page = (CHECKOUT / "docs/adding-a-selection.md").read_text()
    command, env = re.search(r"\./lab (run .*) truncated", page)[1].split(), {"PYTHONPATH": path_with(site)}
    ran = lab_command(*command, out := tmp_path / "truncated", **env)
    assert ran.returncode == 0, ran.stderr
    rows = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
    scores = [float(row["true_score"]) for row in rows if row["selection"] == "truncation"]
    assert len(scores) == 3 and min(scores) > 1.3  # Generation 0's best has about 0.8.
    without = lab_command("run", out / "experiment.toml", "--out", tmp_path / "again")
    assert without.returncode == 2 and "no selection 'truncation'" in without.stderr

    with Lab(tmp_path / "home", workers=1, **env) as lab:
        assert b'<option value="truncation">Truncation' in lab.get("/experiments/new/?preset=teller")
        lab.wait_for(path := lab.launch(ARENA | {"learners": "gp", "gp.selection": "tournament,truncation"}))
        archive = lab.get(f"{path}archive.zip")
    with Lab(tmp_path / "home", workers=0) as lab:
        assert b"There is no selection" in lab.get(path)
        assert contents(lab.get(f"{path}archive.zip")) == contents(archive)
        assert "no selection" in refusal(lab.post, f"{path}extend/", replicates=2)
    assert files(read_archive(owner, io.BytesIO(archive), len(archive))).items() <= contents(archive).items()


def refusal(ask, *arguments, **fields):
    with pytest.raises(HTTPError) as refused:
        ask(*arguments, **fields)
    assert refused.value.code == 422
    return refused.value.read().decode()


def contents(archive):
    with ZipFile(io.BytesIO(archive)) as zipped:
        return {name: zipped.read(name).decode() for name in zipped.namelist() if name != "report.html"}


@pytest.mark.slow
def test_a_lab_uses_plug_ins_despite_broken_ones_and_keeps_their_results_when_they_go(
    site, tmp_path, owner, capfd
):
    add_broken(site, broken := [*BROKEN, ("learners", "odd:Cold", "in warming up, SystemExit: no heat")])
    env = {"PYTHONPATH": path_with(site)}
    with Lab(tmp_path / "home", workers=1, **env) as lab:
        assert_reported(broken, capfd.readouterr().err)
        assert lab.get("/status/").count(b"is broken") == len(broken) and b"13 plug-ins are" in lab.get("/")
        assert b'name="echo.suits"' in lab.get("/experiments/new/?preset=arena-quick")
        other = lab.launch(MAZES | {"learners": "qlearning", "lookup.span": 5})
        mazes = lab.launch(MAZES | {"learners": "varied,qlearning", "varied.span": [2, 3], "seed": [1, 2]})
        own = {"worlds": "echo", "learners": "gp,climbing", "echo": {"suits": 3}, "climbing": {"rounds": 3}}
        arena = lab.launch(ARENA | own)
        for path in (other, mazes, arena):
            lab.wait_for(path)
        lab.post(f"{arena}champions/analyse/")
        wait_until(lambda: b"Nothing is waiting" in lab.get("/status/"), pause=0.3)
        stopped = lab.launch(ARENA | own | {"replicates": 500})
        lab.post(f"{stopped}cancel/")
        replays = {
            f"{mazes}conditions/2/runs/varied-context-d3-r5-m0/mazes/0/trials/0/": "the learner varied",
            f"{arena}runs/echo-gp-1/generations/2/": "the world echo",
        }
        assert all(map(lab.get, replays))
        archives = {path: lab.get(f"{path}archive.zip") for path in (other, mazes, arena)}
        everything = lab.get("/experiments/all-results.csv")
    listed = lab_command("plugins", **env)
    assert listed.returncode == 1 and "cold" not in listed.stdout
    assert_reported(broken, listed.stderr)

    (site / "echo.py").write_text(ECHO.replace("128, 1", "128, 2 "))
    (site / "climbing.py").write_text((site / "climbing.py").read_text().replace("rounds", "laps"))
    with Lab(tmp_path / "home", workers=0, **env) as lab:
        assert "version 1 of the world echo, and this lab has 2" in refusal(lab.post, f"{stopped}resume/")
        assert b"the search climbing no longer takes" in lab.get(arena)

    shutil.rmtree(site)
    with Lab(tmp_path / "home", workers=0) as lab:
        for path, archive in archives.items():
            assert (b"which is not installed" in lab.get(path)) == (path != other)
            assert contents(lab.get(f"{path}archive.zip")) == contents(archive)
            imported = files(read_archive(owner, io.BytesIO(archive), len(archive)))
            assert imported.items() <= contents(archive).items()
        assert lab.get("/experiments/all-results.csv") == everything
        assert b"Sensor damage" in lab.get(f"{arena}champions/")
        for page in ("/", "/experiments/", "/records/", f"/experiments/new/?clone={other.strip('/')}"):
            assert lab.get(page)
        for page in (f"{arena}compare/", f"{arena}runs/echo-climbing-1/", f"{mazes}conditions/2/"):
            assert lab.get(page)
        for replay, cause in replays.items():
            assert cause in refusal(lab.get, replay)
        assert lab.get(next(iter(replays)).replace("varied", "qlearning"))
        assert "the learner varied" in refusal(lab.get, f"/experiments/new/?clone={mazes.strip('/')}")
        assert "the search climbing" in refusal(lab.post, f"{stopped}resume/")
        assert "the world echo" in refusal(lab.post, f"{arena}extend/", replicates=2)
