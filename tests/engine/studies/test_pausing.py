"""A run gives the same records however finely its work is cut, and when it is saved at every cut."""

import pytest

from engine import pausing
from engine.agents import populations
from engine.inside import mental_models
from engine.playing import scoring
from engine.studies.configs import make_study
from engine.studies.local import MemoryRows
from engine.studies.slices import do_slice
from tests.engine.studies.test_analysis import TURN_COUNTER

SMALL_WORLD = {"study": "tartarus", "replicates": 1, "board_size": 5, "boxes": 2, "steps": 12}
BRED = SMALL_WORLD | {"generations": 2, "population": 12, "boards": 600}
ANNEALED = {"search": "annealing", "generations": 3, "annealing": {"evaluations": 1000, "contenders": 1}}
CONFIGS = {
    "reactive": BRED | {"agents": "reactive"},
    "random": BRED | {"agents": "random"},
    "adf": BRED | {"agents": "memory-adf"},
    "annealed": pytest.param(SMALL_WORLD | ANNEALED | {"agents": "memory"}, marks=pytest.mark.slow),
    "analysis": pytest.param(
        {
            "study": "analysis",
            "board_size": 5,
            "steps": 3,
            "boards": 600,
            "subjects": [{"name": "counter", "agent": "memory", "text": TURN_COUNTER}],
        },
        marks=pytest.mark.slow,
    ),
}


def slices(config, seconds):
    study, done = make_study(config), []
    while not done or done[-1].progress < 1:
        done.append(do_slice(study, study.runs()[0], MemoryRows([]), done and done[-1].checkpoint, seconds))
    return done


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_pausing_after_every_part_changes_no_record(config, monkeypatch):
    monkeypatch.setattr(pausing, "STEP_SECONDS", 1000)
    monkeypatch.setattr(mental_models, "ROUND_WORK", 5000)
    steps = slices(config, 0)
    monkeypatch.setattr(pausing, "STEP_SECONDS", 0)
    monkeypatch.setattr(populations, "PART_NODES", 100)
    monkeypatch.setattr(scoring, "PART_WORK", 5000)
    parts = slices(config, 0)
    assert len(parts) > 1.5 * len(steps)
    assert [r for each in parts for r in each.records] == [r for each in steps for r in each.records]
    assert parts[-1].checkpoint == steps[-1].checkpoint
    assert sorted(reached := [each.progress for each in parts]) == reached
