"""Damage and the map in the small worlds, on programs whose workings are known."""

import pytest

from engine.agents.files import read_agent
from engine.inside.damage import assess
from engine.inside.mental_models import WHOLE, map_models
from engine.playing.agent import Damage
from engine.playing.scoring import score_starts
from engine.studies.analysis.config import BOARDS
from engine.worlds.registry import make_world
from tests.engine.worlds.perfect import perfect_program

TALLY = "(EQ 19 (Write (ADD (Read Card) 1) Card))"  # It counts every kind, and is 0.


def mapped(world, text, only=WHOLE):
    return map_models(read_agent(text, world), world.sample(BOARDS, 1), 1, only=only)


def found(world, text):
    return {record.fact for record in mapped(world, text) if record.is_found}


@pytest.mark.parametrize(
    ("name", "settings", "facts"),
    [
        ("tmaze", {}, {"cue"}),
        ("counting", {}, {f"count{kind}" for kind in range(4)}),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("tmaze", {"length": 200, "cues": 3, "distractors": 2}, {"cue"}),
                ("counting", {"kinds": 13}, {f"count{kind}" for kind in range(13)}),
                ("nback", {"back": 9}, {f"back{delay}" for delay in range(2, 10)}),
                ("simon", {}, {"next"}),
            ]
        ),
    ],
)
def test_a_perfect_program_models_what_it_must_and_no_more(name, settings, facts):
    world = make_world(name, **settings)
    assert found(world, perfect_program(world)) == facts


@pytest.mark.slow
@pytest.mark.parametrize("kinds", [4, 13])
def test_a_program_that_keeps_every_count_is_credited_only_with_those_that_it_uses(kinds):
    world = make_world("counting", kinds=kinds)
    assert found(world, f"(main (OR {TALLY} 1))") == set()
    assert found(world, f"(main (OR {TALLY} (IF-T-E (LESS Query 3) (Read Query) 0)))") == {
        f"count{kind}" for kind in range(3)
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tmaze", "simon", "nback", "counting", "dilemma"])
def test_a_clock_and_the_last_view_score_nothing(name):
    world = make_world(name)
    text = f"(main (ADD (Write (NOT (Read 0)) 0) (Write {world.senses[0].name} 1)))"
    assert not any(record.knowledge or record.change or record.loss for record in mapped(world, text))


@pytest.mark.slow
def test_a_program_that_acts_late_on_the_first_reply_models_its_opponent():
    world = make_world("dilemma", opponents="cooperator, suspicious-tit-for-tat", rounds=30)
    first, clock = "(Write (IF-T-E (Read 0) (Read 0) Theirs) 0)", "(Write (ADD (Read 1) 1) 1)"
    assert found(world, f"(main (IF-T-E (EQ {first} 1) (LESS 16 {clock}) (LESS 19 {clock})))") == {"opponent"}


@pytest.mark.slow
def test_each_count_is_read_from_its_own_cell_and_only_those_cells_matter():
    world = make_world("counting")
    text, starts = f"(main (OR {TALLY} (Read Query)))", world.sample(256, 1)
    cells = [record for record in mapped(world, text, "") if record.holder != WHOLE]
    assert {(each.fact, each.holder) for each in cells if each.knowledge > 0.9} == {
        (f"count{kind}", f"cell {kind}") for kind in range(4)
    }
    agent = read_agent(text, world)
    intact = score_starts(agent, starts)
    losses = [assess(agent, starts, Damage("cell", cell, "zero"), intact).loss for cell in range(20)]
    assert min(losses[:4]) > 0.4 and not any(losses[4:])
