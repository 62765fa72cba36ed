"""The docs, followed as written."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from engine.examples import FOLDER
from tests.processes import CHECKOUT, COMMAND, Lab, path_with
from tests.reading_docs import dead_links, faults_in_commands

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
EVERY_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@EVERY_PAGE
def test_links_lead_somewhere(page):
    assert dead_links(page.read_text(), page) == []


@EVERY_PAGE
def test_commands_name_only_what_exists(page):
    assert faults_in_commands(page.read_text()) == []


def test_a_dead_link_or_anchor_is_found():
    live = "[a](formats.md#scoring-a-file) [b](archives.md#the-folder-of-lab-run) [c](https://a.invalid/#b)"
    dead = ["format.md", "formats.md#scoring", "#nowhere", "experiments.md#lists-the-presets", "gone.png"]
    text = live + "".join(f" [a link]({each})" for each in dead[:-1]) + '\n\n<img src="gone.png">'
    assert dead_links(text, CHECKOUT / "docs" / "api.md") == dead


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("`./lab scores`", "no command scores"),
        ("`./lab run --output DIR`", "--output"),
        ("`./lab presets tellers`", "no preset 'tellers'"),
        ("`./lab run --preset tellers`", "no preset 'tellers'"),
        ("```sh\n./lab run --preset teller --out a \\\n  --set gru.hidden=8\n```", "no setting gru.hidden"),
        ("```sh\nA=$(./lab run --preset teller --set agents=gru)  # Why.\n```", "not 'gru'"),
        ("`./lab run mine.toml --set replicate=2`", "no setting replicate"),
        ("`./lab score a.lisp --set kind=13`", "no setting kind"),
        ("`./lab score engine/examples/gone*.lisp`", "no file"),
        ("`./lab test -m slow tests/gone`", "no file tests/gone"),
        ("`./lab bench gp gone`", "no benchmark gone"),
    ],
)
def test_a_wrong_command_is_found(text, cause):
    (fault,) = faults_in_commands(text)
    assert cause in fault


def test_the_runs_behind_the_study_of_tellers_settings_begin_with_those_of_the_preset():
    files = CHECKOUT / "benchmarks/teller.csv", FOLDER / "teller-results.csv"
    runs, preset = (list(csv.DictReader(file.read_text().splitlines())) for file in files)
    ours = {
        (run["agent"], run["replicate"]): float(run["true_score"])
        for run in runs
        if run["condition"] == "ours"
    }
    for run in (run for run in preset if run["agent"] != "reactive"):
        assert ours[run["agent"], run["replicate"]] == pytest.approx(float(run["true_score"]), abs=1e-5)


@pytest.mark.slow
def test_the_engine_is_scripted_as_the_page_says(tmp_path):
    (script,) = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs" / "api.md").read_text(), re.DOTALL)
    (tmp_path / "script.py").write_text(script)
    own = os.environ | {"PYTHONPATH": str(CHECKOUT)}
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=own, text=True)
    mean, _, columns, *rows = printed.splitlines()
    assert 0 < float(mean) < 1 and "true_score" in columns and len(rows) == 2


@pytest.mark.slow
def test_a_learner_added_as_the_page_says_appears_everywhere(tmp_path):
    page = (CHECKOUT / "docs" / "adding-a-learner.md").read_text()
    module, line = re.findall(r"```(?:python|text)\n(.*?)```", page, re.DOTALL)
    for folder in ("engine", "labsite", "templates", "static"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    (tmp_path / "engine/learners/lookup.py").write_text(module)
    registry = tmp_path / "engine/learners/registry.py"
    registry.write_text(registry.read_text().replace("\n]\n", f"\n{line}]\n"))
    own = {
        "PYTHONPATH": path_with(tmp_path),
        "MNEMOLAB_HOME": str(tmp_path / "home"),
    }

    def lab_command(*arguments):
        return subprocess.check_output([*COMMAND, *arguments], cwd=tmp_path, env=os.environ | own, text=True)

    with Lab(tmp_path / "home", folder=tmp_path, **own) as lab:
        assert "Lookup" in lab_command(*re.search(r"\./lab (run .*)", page)[1].split())
        assert b'name="lookup.span"' in lab.get("/experiments/new/?preset=portegys")
        sent = {"preset": "portegys-quick", "set": {"learners": "lookup,gru", "lookup.span": 4}}
        headers = {
            "Authorization": f"Bearer {lab_command('token').strip()}",
            "Content-Type": "application/json",
        }
        request = Request(f"{lab.url}/api/experiments", json.dumps(sent).encode(), headers)
        experiment = f"/experiments/{json.load(build_opener(ProxyHandler({})).open(request))['id']}/"
        lab.wait_for(experiment)
        assert lab.get(f"{experiment}results.csv") == (tmp_path / "lookup" / "results.csv").read_bytes()
        for shown in ("", "compare/", "runs/lookup-context-d3-r5-m0/mazes/0/trials/0/"):
            assert b"Lookup" in lab.get(experiment + shown)
