"""What must hold for every world, with every kind of agent. A newly registered world is tested here too."""

from functools import cache

import numpy as np
import pytest

from engine.agents.controllers import Controller, views_of
from engine.agents.files import load_agent, read_agent, world_named_in
from engine.agents.outside import as_agent
from engine.agents.programs import ProgramAgent, least_memory
from engine.errors import InputError
from engine.gp.language import RANDOM
from engine.gp.text import parse
from engine.inside.damage import assess
from engine.inside.mental_models import WHOLE, map_models
from engine.playing.agent import Damage
from engine.playing.draws import Draws
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts, true_score
from engine.playing.world import Sense
from engine.worlds.named import world_for
from engine.worlds.registry import WORLDS
from tests.engine.gp.strategies import random_program
from tests.engine.worlds.examples import Countdown, Echo, Summer

EVERY_WORLD = {name: kind() for name, kind in WORLDS.items()} | {
    "context": WORLDS["metamaze"](rooms=5, regime="context"),
    "echo": Echo(),
    "countdown": Countdown(),
    "corridor": world_for("Corridor-v2")(),
}
KINDS = [
    "program",
    "outside",
    *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("random", "controller")),
]
EPISODES = 70  # More than the narrow lanes hold.


@cache
def make_agent(world, kind):
    """One whose actions vary, since a constant would pass most of these tests."""
    for seed in range(500):
        if kind == "outside":
            agent = as_agent(Summer(world), world)
        elif kind == "controller":
            chance, shape = np.random.default_rng(seed), (3, len(views_of(world).names))
            table = chance.integers(3, size=shape) << 8 | chance.integers(len(world.actions), size=shape)
            agent = Controller(table.astype(np.uint16), world, start=1)
        else:
            program = random_program(seed, max(least_memory(world), 6), 40, len(world.senses))
            agent = ProgramAgent(program, world)
            if program.uses(RANDOM) != (kind == "random") or not agent.uses_memory:
                continue
        starts = world.sample(EPISODES, 1)
        if np.ptp(score_starts(agent, starts)) and np.ptp((trace := rollout(agent, starts)).actions):
            return agent, starts, trace
    raise AssertionError(f"No {kind} agent has varied scores in {world.name}.")


@pytest.fixture(params=EVERY_WORLD)
def world(request):
    return EVERY_WORLD[request.param]


@pytest.fixture(params=KINDS)
def played(request, world):
    """An agent, some starts, and its trace from them."""
    try:
        return make_agent(world, request.param)
    except InputError as refusal:
        if request.param == "outside" or world.name not in str(refusal):
            raise
        pytest.skip(str(refusal))


def is_played(trace):
    return np.arange(trace.actions.shape[1]) < trace.lengths[:, None]


def test_play_stays_within_the_worlds_limits(world, played):
    agent, _, trace = played
    least, most = world.score_range
    assert (trace.seen < [sense.limit for sense in world.senses]).all()
    assert trace.actions.max() < len(world.actions)
    assert 1 <= trace.lengths.min() <= trace.lengths.max() <= world.step_count
    assert least <= trace.scores.min() <= trace.scores.max() <= most
    assert trace.memory.shape[2] == len(agent.cells)


def test_a_seed_gives_the_same_episodes_and_another_seed_others(world, played):
    agent, _, trace = played
    again, other = (rollout(agent, world.sample(EPISODES, seed)) for seed in (1, 2))
    np.testing.assert_equal(tuple(again), tuple(trace))
    assert not np.array_equal(other.seen, trace.seen)


def test_the_score_is_the_sum_of_the_rollouts_rewards_however_it_is_played(played):
    agent, starts, trace = played
    assert not trace.rewards[~is_played(trace)].any()
    assert score_starts(agent, starts) == pytest.approx(trace.rewards.sum(axis=1), abs=1e-9)
    assert score_starts(agent, starts).tolist() == trace.scores.tolist()


def test_stepping_by_hand_gives_the_rollout(world, played):
    agent, starts, trace = played
    episodes, memory = world.begin(EPISODES, 1), agent.begin(EPISODES)
    for step, goes_on in enumerate(is_played(trace).T):
        actions, memory = agent.act(seen := episodes.seen().copy(), memory, Draws(starts.keys, step))
        rewards, _ = episodes.step(actions)
        for ours, logged in zip((seen, memory, actions, rewards), trace[:4], strict=True):
            assert np.array_equal(ours[goes_on], logged[goes_on, step])


def test_split_starts_are_the_same_starts(world):
    agent, starts = make_agent(world, "outside")[0], world.sample(300, 3)
    pieces = [rollout(agent, piece).scores for piece in starts.split(2)]
    assert np.hstack(pieces).tolist() == rollout(agent, starts).scores.tolist()


def test_files_round_trip_and_are_refused_in_any_other_world(world, played):
    agent, starts, trace = played
    if agent.kind == "outside":
        with pytest.raises(InputError, match="files"):
            _ = agent.text
        return
    for copy in read_agent(agent.text, world), load_agent(agent.stored, world):
        assert copy.text == agent.text
        assert score_starts(copy, starts).tolist() == trace.scores.tolist()
    assert world_named_in(agent.text) in (world.name, None if world.is_default else world.name)
    for other in EVERY_WORLD.values():
        if other.name != world.name:
            with pytest.raises(InputError, match=world.name):
                as_agent(agent, other)
            # A program for the default world does not name it, and is known by its senses.
            with pytest.raises(InputError, match=f"{world.name}|The senses of {other.name} are"):
                read_agent(agent.text, other)


def test_damage_reaches_its_part_and_is_scored_as_it_is_replayed(played):
    agent, starts, trace = played
    for damage in Damage("sensor", 0, "zero"), Damage("cell", 0, "noise"):
        damaged, record = rollout(agent, starts, damage), assess(agent, starts, damage, trace.scores)
        assert record.score == pytest.approx(damaged.scores.mean())
        assert record.loss == pytest.approx(trace.scores.mean() - record.score)
        assert damage.part == "cell" or not damaged.seen[..., 0].any()


def test_every_fact_is_labelled_and_whole(world):
    agent, starts, trace = make_agent(world, "outside")
    facts = rollout(agent, starts, with_facts=True).facts
    assert list(facts) == list(world.fact_labels)
    assert all(each.shape == trace.actions.shape and each.dtype.kind in "biu" for each in facts.values())


@pytest.mark.slow
def test_the_map_has_finite_figures_for_every_fact(world, played):
    records = map_models(played[0], world.sample(512, 0), 0)
    assert [record.fact for record in records if record.holder == WHOLE] == list(world.fact_labels)
    assert all(np.isfinite(record[2:-1]).all() and record.knowledge <= 1 for record in records)


@pytest.mark.slow
def test_the_true_score_agrees_with_a_sample(played):
    agent, _, trace = played
    assert true_score(agent).mean == pytest.approx(
        trace.scores.mean(), abs=5 * trace.scores.std() / EPISODES**0.5
    )


def test_a_tape_counts_past_255_right_answers_in_episodes_of_any_length():
    world = Echo()
    agent, starts = (
        ProgramAgent(parse("(main (Write Card 0))", world.interface), world),
        world.sample(EPISODES, 0),
    )
    assert starts.asked.min() < 255 < starts.asked.max()
    assert score_starts(agent, starts).tolist() == [1] * EPISODES
    assert rollout(agent, starts).lengths.tolist() == (starts.asked + 1).tolist()


def test_a_world_with_too_many_views_or_values_refuses_controllers_and_programs():
    class Wide(Countdown):
        name, senses = "wide", property(lambda self: [Sense("Left", 256), Sense("Right", 256)])

    with pytest.raises(InputError, match="wide has too many"):
        read_agent('{"format": "wide-controller", "states": [{}]}', Wide())
    with pytest.raises(InputError, match="256"):
        read_agent("(main (Add Left Right))", Wide())
