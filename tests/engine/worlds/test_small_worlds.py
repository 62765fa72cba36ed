"""The rules of the four tape worlds, and what all five small worlds offer."""

import gymnasium
import numpy as np
import pytest

from engine.agents.files import read_agent
from engine.errors import InputError
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts, true_score
from engine.playing.tapes import NO_ANSWER
from engine.worlds.gymnasium import register_worlds
from engine.worlds.registry import make_world
from tests.engine.worlds.perfect import perfect_program

register_worlds()
IDS = {"tmaze": "TMaze", "simon": "Simon", "nback": "NBack", "counting": "Counting", "dilemma": "Dilemma"}
TAPES = [
    make_world("tmaze", length=1),
    make_world("tmaze", length=1000, cues=5, distractors=3),
    make_world("simon", length=1),
    make_world("simon", length=7, order="same"),
    make_world("simon", length=60),
    make_world("nback", back=1),
    make_world("nback", back=50),
    make_world("counting", kinds=2, decks=2),
    make_world("counting", kinds=13, decks=8),
]
EVERY_TAPE = pytest.mark.parametrize("world", TAPES, ids=repr)


@EVERY_TAPE
def test_a_perfect_program_has_the_best_score_in_lanes_and_step_by_step(world):
    agent, starts = read_agent(perfect_program(world), world), world.sample(70, 1)
    assert set(score_starts(agent, starts)) == set(rollout(agent, starts).scores) == {world.best_score}


def facts_by_hand(world, shown, step):
    before = shown[:step, -1 if world.name == "simon" else 0].tolist()
    if world.name == "tmaze":
        return {"cue": shown[0, 0]}
    if world.name == "counting":
        return {f"count{kind}": before.count(kind) for kind in range(world.kinds)}
    if world.name == "nback":
        delays = {name: int(name.removeprefix("back")) for name in world.fact_labels}
        return {name: 1 + before[-delay] if delay <= step else 0 for name, delay in delays.items()}
    held, said = [1 + card for card in before[: world.length]], max(step - world.length + 1, 0)
    left = held[said:] if world.order == "same" else held[: world.length - said][::-1]
    return dict(zip(["next", "after"], [*left, 0, 0], strict=False))


@EVERY_TAPE
def test_the_facts_are_those_of_the_cards_shown_so_far(world):
    (shown,), _, facts = world.deal(1, 1)
    for step in range(world.step_count):
        assert {name: each[0, step] for name, each in facts.items()} == facts_by_hand(world, shown, step)


def test_the_corridor_shows_no_cue_and_only_the_junction_asks():
    shown, answers, _ = make_world("tmaze", length=9, cues=3, distractors=2).deal(200, 1)
    assert [set(shown[:, steps, 0].flat) for steps in (0, slice(1, 10), 10)] == [{1, 2, 3}, {0, 4, 5}, {0}]
    assert np.array_equal(shown[..., 1], answers != NO_ANSWER) and shown[0, :, 1].tolist() == [0] * 10 + [1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "guessing", "without_memory"),
    [
        ("tmaze", {"cues": 4, "distractors": 4}, -0.5, -0.5),
        ("simon", {"length": 10}, -0.5, -0.35),  # The last card is answered while in view.
        ("nback", {}, -0.5, -0.49),
        ("counting", {"kinds": 13}, -0.6, -0.45),
    ],
)
def test_neither_dice_nor_the_best_agent_without_memory_gets_far(name, settings, guessing, without_memory):
    world = make_world(name, **settings)
    dice = true_score(read_agent("(main Random)", world))
    assert dice.mean == pytest.approx(guessing, abs=2 * dice.margin)
    limits = [sense.limit for sense in world.senses]
    learned, tested = (
        (np.ravel_multi_index(shown[answers != NO_ANSWER].T, limits), answers[answers != NO_ANSWER])
        for shown, answers, _ in (world.deal(8000, seed) for seed in (1, 2))
    )
    votes = np.zeros((np.prod(limits), len(world.actions)))
    np.add.at(votes, learned, 1)
    assert 2 * np.mean(votes.argmax(axis=1)[tested[0]] == tested[1]) - 1 < without_memory + 0.04


@pytest.mark.parametrize(
    ("name", "settings", "knobs"),
    [
        ("tmaze", {"length": 32, "cues": 3}, [1, 2, 4, 8, 16]),
        ("simon", {"length": 13, "order": "same"}, [*range(1, 9), 10, 12]),
        ("nback", {"back": 5, "decks": 2}, [1, 2, 3, 4]),
        ("counting", {"kinds": 13}, []),
    ],
)
def test_the_rungs_of_a_ladder_differ_in_the_knob_alone(name, settings, knobs):
    world = make_world(name, **settings)
    assert list(world.easier()) == [make_world(name, **settings | {world.knob: each}) for each in knobs]
    assert all((each.senses, each.actions) == (world.senses, world.actions) for each in world.easier())


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("nback", {"back": 51}, "decks must be 2 or more, not 1"),
        ("counting", {"kinds": 5}, r"kinds: should be 2 \(colours\)"),
        ("simon", {"order": "backwards"}, "'same' or 'reversed'"),
        ("tmaze", {"length": 0}, "at least 1"),
        ("dilemma", {"opponents": ""}, "at least one"),
        ("dilemma", {"noise": "nan"}, "noise"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_reason(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        make_world(name, **settings)


def test_a_memory_too_small_for_the_counts_is_refused_with_the_reason():
    with pytest.raises(InputError, match="in counting M must be 27 or more, not 20"):
        read_agent("(main Card)", make_world("counting", kinds=2))


@pytest.mark.parametrize("name", IDS)
def test_a_batch_of_environments_renders_and_its_rewards_add_up_to_scores(name):
    world = make_world(name)
    for mode in "ansi", "rgb_array":
        envs = gymnasium.make_vec(f"Mnemolab/{IDS[name]}-v1", 3, render_mode=mode, with_facts=True)
        envs.reset(seed=1)
        steps = [envs.step(np.ones(3, int)) for _ in range(world.step_count)]
        assert [step[2].all() for step in steps] == [False] * (world.step_count - 1) + [True]
        scores = sum(step[1] for step in steps).round(9)
        assert world.score_range[0] <= scores.min() <= scores.max() <= world.score_range[1]
        frame = envs.render()[2]
        assert world.senses[0].name in frame if mode == "ansi" else frame.shape[2] == 3
        assert envs.step(np.ones(3, int))[0] in envs.observation_space
