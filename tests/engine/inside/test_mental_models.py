"""Agents that must fail the test, and agents that must pass it. `-m slow` has 20 seeds of each."""

from functools import cache

import numpy as np
import pytest

from engine.agents.outside import as_agent
from engine.inside.mental_models import WHOLE, example_trade, map_models
from engine.pausing import Parts
from engine.playing.scoring import score_starts
from engine.state import pack, unpack
from engine.studies.analysis.modelling import WITHDRAWN, model_finding, modelled
from tests.engine.inside.subjects import (
    FORMS,
    TARTARUS,
    TRACKERS,
    Cues,
    control,
    example,
    program,
    skilled_with_a_compass,
    tracker,
)

in_every_form = pytest.mark.parametrize("form", FORMS)
over_seeds = pytest.mark.parametrize(
    "seeds", [[0], pytest.param(range(1, 21), marks=pytest.mark.slow)], ids=len
)


def mapped(agent, seed=0, games=4096, **options):
    return map_models(agent, agent.world.sample(games, seed), seed, **{"only": WHOLE} | options)


def wholes(records):
    return {each.fact: each for each in records if each.holder == WHOLE}


def models(records):
    return [each.fact for each in modelled(records)]


@over_seeds
@in_every_form
@pytest.mark.parametrize("used", ["clock", "cycle", "action", "view"])
def test_memory_of_the_clock_or_the_last_step_knows_nothing(used, form, seeds):
    for seed in seeds:
        agent = control(form, used, None, seed)
        records = mapped(agent, seed, 1024, only="")
        assert {each.knows for each in records} - {None} == {False}
        assert {(each.knowledge, each.change, each.loss) for each in records} == {(0, 0, 0)}
        assert model_finding(records, TARTARUS).startswith("No model is found: beyond the view")


@over_seeds
@in_every_form
@pytest.mark.parametrize("ignored", ["compass", "stir"])
def test_memory_that_is_ignored_gains_nothing(ignored, form, seeds):
    for seed in seeds:
        records = mapped(control(form, "cycle", ignored, seed), seed)
        assert not any(each.acts or each.gains or each.loss for each in records)
        assert models(records) == []
        if ignored == "compass":
            assert wholes(records)["turn"].knowledge > 0.9


@over_seeds
@in_every_form
def test_a_gain_from_other_memory_is_not_put_down_to_an_ignored_compass(form, seeds):
    losses = []
    for seed in seeds:
        records = mapped(skilled_with_a_compass(form, seed), seed, 20_480)
        turn = wholes(records)["turn"]
        assert turn.knows
        assert "turn" not in models(records)
        losses.append(turn.loss)
    assert min(losses) > 0
    assert np.mean(losses) > 0.02


def test_the_compass_leaves_the_skilled_program_as_it_was():
    starts = TARTARUS.sample(2000, 0)
    agents = example("best-program.lisp"), skilled_with_a_compass("program", 0)
    assert np.array_equal(*(score_starts(agent, starts) for agent in agents))


@over_seeds
@in_every_form
@pytest.mark.parametrize("fact", TRACKERS)
def test_the_fact_that_is_tracked_and_used_is_found_and_no_other(fact, form, seeds):
    others = [each for each in TRACKERS if each != fact]
    found = [models(mapped(tracker(form, [fact], [others[seed % 2]], seed), seed)) for seed in seeds]
    print(f"{fact} as a {form}: {found.count([fact])} of {len(found)}")
    assert found.count([fact]) >= 0.95 * len(found)


@in_every_form
def test_three_facts_in_use_are_all_found(form):
    assert set(models(mapped(tracker(form, list(TRACKERS), [], 0), games=20_480))) == {*TRACKERS}


def test_the_sentence_tells_a_model_from_what_follows_and_what_is_only_known():
    records = mapped(tracker("controller", ["colour"], ["beeps"], 0))
    colour = wholes(records)["colour"]
    assert model_finding(records, Cues()) == (
        f"It models “Last colour”: its memory knows this, and trading memories costs {colour.loss:.2f} "
        "points between episodes that differ in it, against 0.00 between episodes that agree. "
        "Its memory knows something of “Odd beeps”, but no gain from that is shown. "
        "What it knows of “Red was last” may only follow from “Last colour”."
    )
    assert model_finding([], Cues()) == WITHDRAWN


PARITY = f"(Write {TRACKERS['beeps'][2].format(4)} 4)"


def test_the_cell_that_holds_the_fact_is_named():
    records = mapped(program(Cues(), "(IF (EQ Question 2) (IF (Read 4) 7 0) 0)", PARITY), only="")
    assert {each.holder for each in records if each.knows and each.gains} == {WHOLE, "cell 4"}


def test_a_fact_that_every_last_action_gives_away_cannot_be_judged():
    finding = model_finding(mapped(program(Cues(), "(IF (Read 4) 7 0)", PARITY)), Cues())
    assert finding.endswith("Matched episodes hardly ever differ in “Odd beeps”, so that cannot be judged.")


@pytest.mark.parametrize("games", [1, 2, 40])
def test_a_few_games_are_too_few(games):
    records = mapped(tracker("controller", ["colour"], [], 0), games=games)
    assert {(each.knows, each.acts, each.gains, each.is_found) for each in records} == {
        (None, None, None, False)
    }
    assert model_finding(records, Cues()).startswith("Too few matched episodes")


def test_an_agent_with_no_memory_and_one_that_stores_its_own_dice_have_no_model():
    class Forgetful:
        def begin(self, count):
            return np.zeros((count, 0))

        def act(self, seen, memory):
            return seen[:, 1] % 3, memory

    dice = program(TARTARUS, "(IF (OR (EQ UpperMiddle 2) (LESS (Write Random 3) 5)) 7 0)")
    for agent in (as_agent(Forgetful(), TARTARUS), dice):
        assert not any(each.knows or each.gains for each in mapped(agent))


def test_a_fact_that_is_all_that_tells_pasts_apart_is_found():
    class OneCue(Cues):
        fact_labels = {"colour": "The colour"}

        def deal(self, count, seed):
            shown, answers, _ = (np.zeros_like(each) for each in super().deal(count, seed))
            colours = np.random.default_rng(seed).integers(3, size=count)
            shown[:, 0, 0], shown[:, -1, 1], answers[:, :-1], answers[:, -1] = colours + 1, 1, 255, colours
            return super().deal(1, 0)._make((shown, answers, {"colour": np.tile(colours[:, None], 30)}))

    assert models(mapped(as_agent(tracker("controller", ["colour"], [], 0), OneCue()))) == ["colour"]


@cache
def record_holder():
    return mapped(example("best-controller.json"), 1, 20_480)


def test_the_record_controller_models_the_wall_ahead():
    assert models(record_holder()) == ["wall"]


def test_a_gain_without_knowledge_is_told_but_is_no_model():
    unread = [each._replace(knowledge=0.049) if each.fact == "wall" else each for each in record_holder()]
    finding = model_finding(unread, TARTARUS)
    assert finding.startswith("No model is found")
    assert finding.endswith("costs more between episodes that differ in “Distance to the wall ahead”.")


def test_pauses_change_nothing(monkeypatch):
    monkeypatch.setattr("engine.pausing.STEP_SECONDS", 0)
    agent, records, state, pauses = tracker("program", ["ticks"], ["beeps"], 0), None, None, 0
    while records is None:
        with (parts := Parts(state)).step():
            records = mapped(agent, games=512, parts=parts, only="")
        state, pauses = unpack(pack(parts.save())), pauses + 1
    assert pauses > 20
    assert records == mapped(agent, games=512, only="")


def test_in_the_example_two_matched_games_swap_memories_and_part_ways():
    games, step, facts, intact, traded = example_trade(example("best-controller.json"), "wall", WHOLE, 0)
    assert facts[0] != facts[1]
    assert np.array_equal(*intact.seen[games, step - 1 : step + 1])
    assert np.array_equal(*intact.actions[games, step - 1])
    assert np.array_equal(intact.actions[:, :step], traded.actions[:, :step])
    assert np.array_equal(traded.memory[games, step], intact.memory[games[::-1], step])
    assert set(np.flatnonzero((intact.actions != traded.actions).any(axis=1))) & set(games)
    assert example_trade(control("controller", "clock", None, 0), "wall", WHOLE, 0) is None
