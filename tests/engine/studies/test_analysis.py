"""Agents whose answers are known."""

import csv
import json

import pytest

from engine.studies.configs import make_study, read_config
from engine.tartarus.agents import read_program
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import place
from engine.worlds.registry import make_world
from tests.engine.tartarus.games import trace
from tests.processes import lab_command

WORLD = WorldSettings()
REACTIVE = "(main (IF (EQ UpperMiddle 2) 14 (IF UpperLeft 7 0)))"
# It turns right at walls, and as cell 2's dice say. Cell 5 counts the turns, but never affects an action.
TURN_COUNTER = """(main (IF (OR (EQ UpperMiddle 2) (LESS (Write Random 2) 6))
                            (OR 14 (Write (IF (EQ (Read 5) 3) 0 (ADD (Read 5) 1)) 5))
                            0))"""


def test_the_facts_by_hand():
    pusher = trace(
        read_program("(main (IF (LESS 2 (Write (ADD (Read 0) 1) 0)) 7 0))"),
        WorldSettings(steps=8),
        place(WORLD, 20, 0, [8]),
        with_facts=True,
    )
    values = {name: fact[0].astype(int).tolist() for name, fact in pusher.facts.items()}
    assert values == {
        "wall": [3, 2, 1, 1, 2, 4, 3, 1],
        "turn": [0, 0, 0, 0, 3, 2, 1, 0],
        "rim": [0, 0, 1, 1, 1, 1, 1, 1],
        "beyond": [1, 0, 0, 0, 0, 0, 0, 0],
    }


@pytest.mark.slow
def test_the_command_finds_that_only_the_parts_in_use_matter(tmp_path):
    (tmp_path / "Turn Counter.lisp").write_text(TURN_COUNTER)
    (tmp_path / "reactive.lisp").write_text(REACTIVE)
    done = lab_command("analyse", *tmp_path.glob("*.lisp"), "--set", "boards=2000", "--out", tmp_path / "out")
    assert done.returncode == 0
    rows = list(csv.DictReader((tmp_path / "out" / "damage.csv").read_text().splitlines()))
    assert len(rows) == 2 * 2 * (20 + 8)
    assert {
        (row["subject"], row["part"], row["number"])
        for row in rows
        if float(row["margin"]) or float(row["loss"])
    } == {
        ("reactive", "sensor", "0"),
        ("reactive", "sensor", "1"),
        ("turn-counter", "sensor", "1"),
        ("turn-counter", "cell", "2"),
    }


@pytest.mark.slow
def test_the_commands_take_an_agent_of_another_world_with_its_settings(tmp_path):
    (file := tmp_path / "walker.lisp").write_text("(world metamaze)\n(main Door3)")
    refused = lab_command("score", file, "--set", "doors=3")
    assert (refused.returncode, "walker.lisp: line 2" in refused.stderr) == (2, True)
    scored = json.loads(lab_command("score", file, "--set", "metamaze.doors=4", "--json").stdout)
    done = lab_command("analyse", file, "--set", "doors=4", "--set", "boards=200", "--out", tmp_path / "out")
    assert done.returncode == 0
    (result,) = csv.DictReader((tmp_path / "out" / "results.csv").read_text().splitlines())
    assert float(result["true_score"]) == scored["mean"]
    config = make_study(read_config((tmp_path / "out" / "experiment.toml").read_text())).config
    assert (config.world, config.boards) == (make_world("metamaze", doors=4), 200)
    assert "board_size" not in config.model_dump()
