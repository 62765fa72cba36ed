import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from engine.agents.outside import as_agent
from engine.errors import InputError
from engine.metamaze.world import Instances, Metamaze
from engine.playing.rollout import rollout
from engine.playing.world import Tile, make_keys
from engine.tartarus.world import Tartarus
from engine.worlds.gymnasium import COLOURS, WorldEnv, WorldVectorEnv, register_worlds
from engine.worlds.registry import WORLDS
from tests.engine.worlds.examples import Countdown, Echo, Summer

register_worlds()
IDS = [name for name, spec in gymnasium.registry.items() if spec.namespace == "Mnemolab"]
TARTARUS, METAMAZE = "Mnemolab/Tartarus-v1", "Mnemolab/Metamaze-v1"
EXAMPLES = [Tartarus(steps=9), Metamaze(rooms=5, regime="context"), Echo(length=9), Countdown()]
EVERY_EXAMPLE = pytest.mark.parametrize("world", EXAMPLES, ids=lambda world: world.name)


def steps_of(envs, seed, count=50):
    """Random play: the actions of each step, and all that it returned."""
    chance, steps = np.random.default_rng(0), [(None, *envs.reset(seed=seed))]
    for _ in range(count):
        actions = chance.integers(envs.single_action_space.n, size=envs.num_envs)
        steps.append((actions, *envs.step(actions)))
    return steps


def test_every_world_has_an_id_and_registering_again_is_silent():
    with warnings.catch_warnings(action="error"):
        register_worlds()
    assert {TARTARUS, METAMAZE} <= set(IDS)
    assert {gymnasium.spec(each).kwargs["world"] for each in IDS} >= set(WORLDS.built_in)


@pytest.mark.parametrize("with_facts", [False, True])
@pytest.mark.parametrize("env_id", IDS)
def test_gymnasiums_checker_has_no_complaint(env_id, with_facts):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(env_id, with_facts=with_facts, render_mode="ansi").unwrapped)
        envs = gymnasium.make_vec(env_id, 3, with_facts=with_facts)
    assert type(envs) is WorldVectorEnv
    assert envs.reset(seed=0)[0] in envs.observation_space
    assert envs.step(envs.action_space.sample())[0] in envs.observation_space


def test_settings_are_keywords_and_bad_ones_are_refused():
    assert gymnasium.make(METAMAZE, rooms=5, doors=2).observation_space.nvec.tolist() == [10, 2, 2]
    assert gymnasium.make_vec(TARTARUS, 2, board_size=8).world == Tartarus(board_size=8)
    for keywords, cause in [
        ({"room": 5}, "Did you mean rooms"),
        ({"doors": 13}, "doors: should be at most 12"),
        ({"render_mode": "human"}, "'ansi'"),
        ({"num_envs": 0}, "num_envs"),
    ]:
        with pytest.raises(InputError, match=cause):
            gymnasium.make_vec(METAMAZE, **keywords)


def test_the_observation_space_is_ordinary_but_adds_up_to_an_int():
    space = pickle.loads(pickle.dumps(gymnasium.make(TARTARUS).observation_space))
    assert space == gymnasium.spaces.MultiDiscrete([3] * 8)
    assert (type(sum(space.nvec)), type(space.sample())) == (int, np.ndarray)
    assert space.sample(mask=(np.array([0, 0, 1], np.int8),) * 8).tolist() == [2] * 8
    envs = gymnasium.make_vec(TARTARUS, 2, "sync", wrappers=[gymnasium.wrappers.FlattenObservation])
    assert envs.reset()[0].shape == (2, 24)
    assert (envs := gymnasium.make_vec(TARTARUS, 2, "sync")).reset()[0] in envs.observation_space


@EVERY_EXAMPLE
def test_an_episode_is_the_rollouts(world):
    env, agent = WorldEnv(world, with_facts=True), as_agent(Summer(world), world)
    for name in map(world.start_name, range(5)):
        trace = rollout(agent, world.named_start(name), with_facts=True)
        (seen, info), (length,) = env.reset(options={"start": name}), trace.lengths
        for step in range(length):
            assert seen.tolist() == trace.seen[0, step].tolist()
            assert info == {fact: values[0, step] for fact, values in trace.facts.items()}
            seen, reward, has_ended, is_cut_off, info = env.step(trace.actions[0, step])
            assert (reward, has_ended + is_cut_off) == (trace.rewards[0, step], step == length - 1)
        with pytest.raises(ResetNeeded, match="has ended"):
            env.step(0)


@EVERY_EXAMPLE
def test_a_seed_gives_the_same_episodes_whatever_came_before(world):
    envs = WorldVectorEnv(world, 20, with_facts=True)
    first, other, again = (steps_of(envs, seed) for seed in (1, 2, 1))
    assert data_equivalence(tuple(first), tuple(again), exact=True)
    assert not np.array_equal(first[-1][1], other[-1][1])


@pytest.mark.parametrize("count", [1, 2, 40])
def test_each_environment_begins_again_in_the_step_after_its_own_end(count):
    (_, fuses, _), *steps = steps_of(WorldVectorEnv(Countdown(), count, with_facts=True), 0, 150)
    fuses, (ages, burnt, was_over), endings = fuses[:, 0], np.zeros((3, count), int), set()
    for actions, seen, rewards, has_ended, is_cut_off, info in steps:
        goes_on, burns = was_over == 0, np.minimum(fuses, 1 + actions)
        fuses = np.where(goes_on, fuses - burns, seen[:, 0])
        ages, burnt = (ages + 1) * goes_on, (burnt + burns) * goes_on
        assert fuses[~goes_on].all()
        assert (seen[:, 0].tolist(), info["burnt"].tolist()) == (fuses.tolist(), burnt.tolist())
        assert rewards.tolist() == goes_on.tolist()
        assert has_ended.tolist() == (fuses == 0).tolist()
        assert is_cut_off.tolist() == ((ages == 6) & (fuses > 0)).tolist()
        was_over = has_ended | is_cut_off
        endings |= set(zip(has_ended.tolist(), is_cut_off.tolist(), strict=True))
    assert count == 1 or len(endings) == 3


def test_renewed_mazes_are_fresh_instances_that_play_as_they_do_alone():
    world, chance = Metamaze(rooms=5, regime="context", steps=8), np.random.default_rng(0)
    envs = WorldVectorEnv(world, 4, with_facts=True)
    (seen, info), alone, is_over, drawn = envs.reset(seed=0), [None] * 4, np.zeros(4, bool), []
    for _ in range(160):
        scene, actions = envs._episodes.scene(), chance.integers(3, size=4, dtype=np.uint8)
        for place in range(4):
            if alone[place] is None:
                own = scene["open"][[place]], scene["start_doors"][[place]].astype(np.uint8)
                alone[place] = Instances(world, *own, make_keys(1, 0)).begin()
                drawn.append(own[0].tobytes() + own[1].tobytes())
            assert seen[place].tolist() == alone[place].seen()[0].tolist()
            assert all(info[name][place] == each[0] for name, each in alone[place].facts().items())
        seen, rewards, has_ended, is_cut_off, info = envs.step(actions)
        for place in range(4):
            if is_over[place]:
                alone[place], expected = None, (0, False, False)
            else:
                (reward,), (ends,) = alone[place].step(actions[[place]])
                expected = reward, ends, alone[place].steps_taken == 8 and not ends
            assert (rewards[place], has_ended[place], is_cut_off[place]) == expected
        is_over = has_ended | is_cut_off
    assert len(drawn) > 64 + 4  # So the spare starts ran out.
    assert len(set(drawn)) > 15


def test_gymnasiums_statistics_agree_with_the_worlds_score():
    envs = RecordEpisodeStatistics(gymnasium.make_vec(TARTARUS, 50))
    infos = [step[-1] for step in steps_of(envs, 0, 80)]
    boxes = envs.unwrapped._episodes.scene()["boxes"]
    points = (np.isin(boxes // 6, (0, 5)).sum(axis=1) + np.isin(boxes % 6, (0, 5)).sum(axis=1)).tolist()
    assert infos[-1]["episode"]["r"].tolist() == points != [0] * 50
    assert set(infos[-1]["episode"]["l"]) == {80}


@pytest.mark.parametrize("action", [3, -1, 256, 1.0, "left", None, [1], 2**70])
def test_an_illegal_action_is_refused_and_changes_nothing(action):
    env, twin = gymnasium.make(TARTARUS).unwrapped, gymnasium.make(TARTARUS)
    for each in env, twin:
        each.reset(seed=0), each.step(0)
    with pytest.raises(InputError, match=r"In step 1, .* an action is 0 \(forward\), 1 \(left\) or 2"):
        env.step(action)
    assert data_equivalence(env.step(1), twin.step(1))


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([0, 3], "3 for environment 1"),
        ([-256, 0], "-256 for environment 0"),
        ([0], r"\(2,\)"),
        ([0.0, 1.0], "float"),
    ],
)
def test_illegal_actions_for_a_batch_are_refused(actions, cause):
    envs = gymnasium.make_vec(TARTARUS, 2)
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
    envs.reset()
    with pytest.raises(InputError, match=f"In step 0, .*{cause}"):
        envs.step(actions)
    with pytest.raises(InputError, match="reset_mask"):
        envs.reset(options={"reset_mask": np.ones(2, bool)})


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
@pytest.mark.parametrize("env_id", [TARTARUS, METAMAZE])
def test_a_copy_goes_on_by_itself(env_id, duplicate):
    envs = gymnasium.make_vec(env_id, 30)
    steps_of(envs, 0, 20)
    actions = np.random.default_rng(1).integers(3, size=(70, 30))
    theirs, ours = (tuple(map(each.step, actions)) for each in (duplicate(envs), envs))
    assert data_equivalence(theirs, ours, exact=True)


def test_frames_show_the_scene_and_the_senses():
    env = gymnasium.make(TARTARUS, board_size=4, render_mode="ansi")
    env.reset(options={"start": "5-1-6"})
    env.step(0)
    assert env.render().startswith(". . . .\n. . > #\n. . . .\n. . . .\nUpperLeft 0, UpperMiddle 1, ")
    envs = gymnasium.make_vec(METAMAZE, 2, regime="context", render_mode="ansi")
    seen, _ = envs.reset(seed=0)
    for frame, door in zip(envs.render(), seen[:, 1:].argmax(axis=1), strict=True):
        assert frame.startswith(f"> start    door {door}\n  room 0")
        assert "the exit" in frame


def test_pictures_show_the_scene_or_else_the_senses():
    env = gymnasium.make(TARTARUS, board_size=4, render_mode="rgb_array")
    env.reset(options={"start": "5-1-6"})
    is_agent, is_box = ((env.render() == COLOURS[tile]).all(axis=2) for tile in (Tile.AGENT, Tile.THING))
    square = len(is_box) / 4
    assert [(np.argwhere(each).mean(axis=0) // square).tolist() for each in (is_agent, is_box)] == [
        [1, 1],
        [1, 2],
    ]
    heights = is_agent.sum(axis=0)[is_agent.any(axis=0)]
    assert heights[0] > heights[-1]  # It points east.
    env = WorldEnv(Countdown(), "rgb_array")
    (fuse,), _ = env.reset(seed=0)
    assert (env.render()[0] == COLOURS[Tile.AGENT]).all(axis=1).argmax() == fuse * 48


@pytest.mark.slow
def test_a_plug_in_that_imports_the_lab_has_an_id(tmp_path):
    (about := tmp_path / "fuses-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: fuses\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[mnemolab.worlds]\ncountdown = fuses:Countdown\n")
    (tmp_path / "fuses.py").write_text(
        "from engine.worlds.gymnasium import register_worlds\nregister_worlds()\n"
        "from tests.engine.worlds.examples import Countdown\n"
    )
    script = (
        f"import sys; sys.path.append({str(tmp_path)!r}); import fuses, gymnasium; "
        "print(gymnasium.make_vec('Mnemolab/Countdown-v1', 4).reset()[0].shape)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "(4, 1)\n"
