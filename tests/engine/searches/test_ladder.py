"""Climbing from easier settings, and stopping when perfect."""

import pytest

from engine.pausing import Parts
from engine.playing.scoring import true_score
from engine.searches.ladder import CLIMBING_SHARE, mastery_mark
from engine.state import pack, unpack
from engine.studies.arena.config import Pair
from engine.worlds.registry import make_world
from tests.engine.searches.test_contract import method_named


def climb(world, method, is_cut=False, stops=False):
    """After each report: its rung, the progress, the steps and the report."""
    pair = Pair(world, method, tuple(world.easier()), stops)
    search, seen = pair.start(1, None), []
    while search.progress < 1:
        seen += [(search.rung, search.progress, search.steps, each) for each in search.advance(Parts())]
        if is_cut:
            search = pair.start(1, unpack(pack(search.save())))
    return seen


@pytest.mark.parametrize("name", ["gp", "annealing", "dice", "blind"])
@pytest.mark.parametrize("task", [("simon", {"length": 4}), ("tmaze", {"length": 30})])
def test_a_climb_is_the_same_when_resumed_after_every_step_and_ends_on_the_task(name, task):
    world, method = make_world(task[0], **task[1]), method_named(name)
    whole = climb(world, method, stops=True)
    assert climb(world, method, is_cut=True, stops=True) == whole
    rungs, _, steps, reports = zip(*whole, strict=True)
    assert [rung.step_count for rung in rungs] == sorted(rung.step_count for rung in rungs)
    assert rungs[-1] == world and all(report.best.world == world for report in reports)
    assert list(steps) == sorted(steps)


def test_a_learner_that_masters_nothing_stays_at_the_bottom_until_its_last_stretch():
    world = make_world("nback", back=5)
    for rung, progress, _, _ in climb(world, method_named("reactive")):
        assert rung.back == (5 if progress >= CLIMBING_SHARE else 1)


def test_steps_are_counted_at_the_length_of_the_rung_that_they_were_taken_on():
    world = make_world("tmaze", length=100)
    seen = climb(world, method_named("gp", vocabulary="reactive"))
    assert [rung.length for rung, *_ in seen] == [1] * 7 + [100] * 2
    assert seen[-1][2] == 60 * 40 * (8 * 3 + 102)


def test_a_run_stops_when_it_is_perfect_and_only_then():
    world = make_world("tmaze", length=1)
    *_, (_, progress, _, last) = climb(world, method_named("annealing"), stops=True)
    assert progress == 1 and last.generation < 40 and true_score(last.best).mean == 1
    # On one board, a program that always turns the same way is perfect half of the time.
    lucky = climb(world, method_named("gp", vocabulary="reactive", boards=1), stops=True)
    assert [report.best_fitness for *_, report in lucky] == [1] * 9


def test_mastery_is_measured_towards_the_best_that_can_be_scored():
    assert mastery_mark(make_world("nback")) == pytest.approx(0.9)
    assert mastery_mark(dilemma := make_world("dilemma")) < dilemma.best_score


@pytest.mark.parametrize("task", [("simon", {"length": 52}), ("nback", {"back": 31})])
@pytest.mark.slow
def test_annealing_finds_a_stack_and_a_ring_with_stores_and_not_without(task):
    world, budget = (
        make_world(task[0], **task[1]),
        {"memory_size": 64, "evaluations": 150_000, "reports": 100},
    )

    def score(**changes):
        search = Pair(world, method_named("annealing", **budget | changes), (), True).start(1, None)
        reports = []
        while search.progress < 1:
            reports += search.advance(Parts())
        return true_score(reports[-1].best).mean

    assert score() == 1
    assert score(stores=False, evaluations=5000) < 0
