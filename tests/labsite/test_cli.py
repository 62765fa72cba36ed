import csv
import json

import pytest
from typer.testing import CliRunner

from engine.studies.configs import make_study, preset_config, read_config
from engine.studies.presets import PRESETS
from labsite.cli import app
from labsite.cli.explaining import explained_config

SMALL = ["--preset", "teller", "--set", "replicates=2", "--set", "generations=4", "--set", "population=30"]


def lab(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    assert lab("run", *SMALL, "--jobs", 1, "--out", out).exit_code == 0
    return out


def test_its_own_config_as_windows_saves_it_gives_the_same_files_with_two_jobs(results, tmp_path):
    config = tmp_path / "saved.toml"
    config.write_text((results / "experiment.toml").read_text(), encoding="utf-8-sig", newline="\r\n")
    assert lab("run", config, "--jobs", 2, "--out", tmp_path / "out").exit_code == 0
    assert contents(tmp_path / "out") == contents(results)


def test_score_confirms_each_champion(results):
    rows = list(csv.DictReader((results / "results.csv").read_text().splitlines()))
    assert len(rows) == 8
    files = [str(results / row["champion"]) for row in rows]
    scores = [json.loads(line) for line in lab("score", "--json", *files).stdout.splitlines()]
    assert [(s["file"], s["mean"]) for s in scores] == [
        (file, float(row["true_score"])) for file, row in zip(files, rows, strict=True)
    ]
    assert all(sum(score["histogram"]) == score["starts"] == 297_040 for score in scores)


def test_another_experiments_folder_is_left_alone(results):
    before = contents(results)
    done = lab("run", *SMALL, "--set", "seed=2", "--out", results)
    assert (done.exit_code, contents(results)) == (2, before)
    assert "--replace" in done.stderr


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        (
            "run",
            b'preset = "teller"\npopulaton = 5',
            "populaton: there is no such setting. Did you mean population?",
        ),
        ("run", b'study = "tartarus"\nseed = ', "not valid TOML"),
        ("run", b"\xff\xfe", "not UTF-8"),
        ("run", None, "No such file"),
        ("score", b"(main\n  (ADD 1 Uper))", "line 2, column 10"),
    ],
)
def test_a_bad_file_is_named_with_the_place_and_cause(tmp_path, command, content, message):
    if content:
        (tmp_path / "bad").write_bytes(content)
    done = lab(command, tmp_path / "bad", *(["--out", tmp_path / "out"] if command == "run" else []))
    assert done.exit_code == 2
    assert f"{tmp_path / 'bad'}: {message}" in done.stderr
    assert not (tmp_path / "out").exists()


def test_presets_are_listed():
    assert [line.split()[0] for line in lab("presets").stdout.splitlines()] == list(PRESETS)


@pytest.mark.parametrize("preset", PRESETS)
def test_an_explained_preset_reads_back_as_that_preset(preset):
    assert make_study(read_config(explained_config(preset))) == make_study(preset_config(preset))
