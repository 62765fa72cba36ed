import os
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from engine.agents.outside import as_agent
from engine.errors import InputError
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts
from engine.playing.world import World
from engine.plugins import Registry
from engine.worlds.named import VARIABLE, named_worlds, world_for
from engine.worlds.registry import make_world
from tests.engine.worlds.examples import Corridor, Summer


class Levers(Corridor):
    action_space = spaces.MultiDiscrete([2, 2])


gymnasium.register("Levers-v0", Levers)


@pytest.mark.parametrize("env_id", ["FrozenLake-v1", "Blackjack-v1"])
def test_episodes_are_those_of_the_environment_itself(env_id):
    world, env = world_for(env_id)(), gymnasium.make(env_id)
    starts = world.sample(12, 5)
    trace = rollout(as_agent(Summer(world), world), starts)
    for episode, (seed, length) in enumerate(zip(starts.seeds.tolist(), trace.lengths, strict=True)):
        seen, _ = env.reset(seed=seed)
        for step in range(length):
            assert trace.seen[episode, step].tolist() == np.ravel(seen).tolist()
            seen, reward, has_ended, is_cut_off, _ = env.step(int(trace.actions[episode, step]))
            assert (reward, has_ended or is_cut_off) == (trace.rewards[episode, step], step == length - 1)


def test_nested_spaces_become_senses_that_count_from_zero():
    world = world_for("Corridor-v2")()
    assert (world.name, world.step_count, len(world.actions)) == ("corridor-v2", 9, 3)
    assert [sense.limit for sense in world.senses] == [2, 2, 7]
    is_ahead, is_odd, place = world.begin(30, 0).seen().T
    assert (is_ahead.tolist(), is_odd.tolist()) == ((place > 3).tolist(), ((place - 3) % 2).tolist())


def test_steps_may_pass_the_environments_own_limit():
    class Stander(Summer):
        def act(self, seen, memory):
            return np.ones(len(seen), int), memory

    world = world_for("Corridor-v2")(steps=16)
    assert score_starts(as_agent(Stander(world), world), world.sample(3, 0)).tolist() == [-2] * 3


def test_what_cannot_be_used_is_reported_and_the_rest_is_there(monkeypatch):
    monkeypatch.setenv(
        VARIABLE, "CartPole-v1, Levers-v0,Nowhere-v1 no_such_package:Env-v1,FrozenLake-v1,,FrozenLake-v1"
    )
    registry = Registry("world", "no.such.group", World, [], id, named_worlds)
    assert list(registry) == ["frozenlake-v1"]
    causes = "senses must be discrete", "actions must be one Discrete", "Nowhere", "no_such_package"
    for problem, cause in zip(registry.problems, causes, strict=True):
        assert VARIABLE in problem.origin
        assert cause in problem.cause


@pytest.mark.parametrize("name", ["FrozenLake-v1", "frozenlake-v1", "this:FrozenLake-v1", "this:"])
def test_a_member_can_name_no_other_environment_and_import_nothing(name):
    with pytest.raises(InputError, match="There is no world"):
        make_world(name)
    with pytest.raises(ValueError, match="env_id"):
        world_for("FrozenLake-v1")(env_id=name)
    assert "this" not in sys.modules


@pytest.mark.slow
@pytest.mark.parametrize(("named", "printed"), [("", "False False"), ("FrozenLake-v1", "True True")])
def test_the_lab_imports_gymnasium_only_if_an_environment_is_named(named, printed):
    script = (
        "import sys, engine.studies.configs; from engine.worlds.registry import WORLDS; "
        "print('frozenlake-v1' in WORLDS, 'gymnasium' in sys.modules)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script], text=True, env=os.environ | {VARIABLE: named}
    )
    assert output.strip() == printed
