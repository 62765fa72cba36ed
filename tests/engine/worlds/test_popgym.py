"""The card worlds against POPGym, the judge of their rules."""

import numpy as np
import pytest
from popgym.envs import autoencode, count_recall, repeat_previous

from engine.agents.files import read_agent
from engine.agents.outside import as_agent
from engine.pausing import Parts
from engine.playing.scoring import score_starts
from engine.playing.tapes import NO_ANSWER
from engine.searches.registry import SEARCHES
from engine.worlds.registry import make_world
from tests.engine.worlds.perfect import Recaller, perfect_program

TASKS = {
    autoencode.AutoencodeEasy: ("simon", {"length": 52, "order": "reversed"}),
    autoencode.AutoencodeMedium: ("simon", {"length": 104, "order": "reversed"}),
    autoencode.AutoencodeHard: ("simon", {"length": 156, "order": "reversed"}),
    repeat_previous.RepeatPreviousEasy: ("nback", {"back": 3, "decks": 1}),
    repeat_previous.RepeatPreviousMedium: ("nback", {"back": 31, "decks": 2}),
    repeat_previous.RepeatPreviousHard: ("nback", {"back": 63, "decks": 3}),
    count_recall.CountRecallEasy: ("counting", {"kinds": 2, "decks": 1}),
    count_recall.CountRecallMedium: ("counting", {"kinds": 4, "decks": 2}),
    count_recall.CountRecallHard: ("counting", {"kinds": 13, "decks": 4}),
}
EVERY_TASK = pytest.mark.parametrize("task", TASKS, ids=lambda task: task.__name__)


def world_of(task):
    name, settings = TASKS[task]
    return make_world(name, **settings)


def in_popgym(agent, task, count):
    """What each episode showed, (episodes, steps, senses), and its rewards."""
    envs, memory, shown, rewards = [task() for _ in range(count)], agent.begin(count), [], []
    seen, ends = [env.reset(seed=seed)[0] for seed, env in enumerate(envs)], [False]
    while not any(ends):
        shown.append(np.reshape(seen, (count, -1)).astype(np.uint8))
        actions, memory = agent.act(shown[-1], memory)
        seen, gains, ends, *_ = zip(
            *(env.step(int(each)) for env, each in zip(envs, actions, strict=True)), strict=True
        )
        rewards.append(gains)
    return np.stack(shown, axis=1), np.transpose(rewards)


def assert_same_scores(agent, task, count=100):
    ours, theirs = (
        score_starts(agent, agent.world.sample(2000, 1)),
        in_popgym(agent, task, count)[1].sum(axis=1),
    )
    assert theirs.mean() == pytest.approx(
        ours.mean(), abs=4 * ours.std() * (1 / count + 1 / 2000) ** 0.5 + 1e-9
    )
    return ours.mean()


@EVERY_TASK
def test_a_perfect_agent_scores_1_in_both_and_meets_the_same_steps(task):
    world = world_of(task)
    (shown, rewards), starts = in_popgym(Recaller(world), task, 2), world.sample(2, 1)
    assert rewards.sum(axis=1) == pytest.approx([1, 1])
    assert score_starts(as_agent(Recaller(world), world), starts).tolist() == [1, 1]
    assert np.array_equal(rewards != 0, starts.tape.answers != NO_ANSWER)
    assert task().action_space.n == len(world.actions)
    for sense, (_, limit) in enumerate(world.senses):  # Whole decks, but for the card that is never dealt.
        ours, theirs = (
            np.bincount(each[0, :, sense], minlength=limit) for each in (starts.tape.shown, shown)
        )
        assert sorted(ours) == sorted(theirs)


@pytest.mark.slow
@pytest.mark.parametrize("task", [task for task, (_, own) in TASKS.items() if own.get("length", 0) <= 52])
def test_a_perfect_program_scores_1_in_both_wherever_its_cells_hold_the_cards(task):
    world = world_of(task)
    assert assert_same_scores(read_agent(perfect_program(world), world), task, 3) == 1


@pytest.mark.slow
@EVERY_TASK
def test_an_imperfect_agent_scores_the_same_in_both(task):
    world = world_of(task)
    assert -0.5 < assert_same_scores(as_agent(Recaller(world, slips=0), world), task) < 0.9


@pytest.mark.slow
@EVERY_TASK
def test_the_champion_of_a_short_search_scores_the_same_in_both(task):
    world, gp = world_of(task), SEARCHES["gp"]
    search = gp(gp.settings_type(population=200, generations=8, memory_size=32)).start(world, 1, None)
    while search.progress < 1:
        reports = search.advance(Parts())
    assert_same_scores(reports[-1].best, task)
