import networkx as nx
import numpy as np
import pytest

from engine.agents.outside import as_agent
from engine.agents.programs import ProgramAgent
from engine.gp.language import Program
from engine.learners.program import ProgramLearner, ProgramSettings
from engine.metamaze.lessons import Lessons
from engine.metamaze.regimes import make_task
from engine.metamaze.world import Instances, Metamaze
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts
from engine.playing.world import make_keys
from engine.studies.configs import make_study
from engine.studies.metamaze.config import Size

REGIMES = pytest.mark.parametrize("regime", ["plain", "context"])


def walk(maze, regime, is_open, start_door, doors):
    """The rules, slowly: what is seen, the room, the reward and whether it is over, for each door tried."""
    leads = {
        (link.room, link.door): link.to for link, opens in zip(maze.links, is_open, strict=True) if opens
    }
    is_context = regime == "context"
    room = -1 if is_context else 0
    for door in doors:
        seen = [room + 5, *maze.door_bits()[room]]
        if room == -1:
            seen, after = [0, *(each == start_door for each in range(maze.doors))], -int(door != start_door)
        elif room == maze.goal:
            yield [2, *[1] * maze.doors], room, int(door == start_door), True
            return
        else:
            seen[0], after = seen[0] if room else int(is_context), leads.get((room, door), room)
        is_over = after == maze.goal and not is_context
        yield seen, room, int(is_over), is_over
        if is_over:
            return
        room = after


def played(starts, doors):
    episodes, steps = starts.begin(), []
    for tried in doors.T:
        steps.append((episodes.seen().tolist(), episodes.scene()["rooms"], *episodes.step(tried)))
    return [[tuple(part[episode] for part in step) for step in steps] for episode in range(starts.count)]


def taught_instances(world, trials):
    is_open = np.array([world.maze.paths[trial.path].open for trial in trials])
    doors = np.array([trial.context_door or 0 for trial in trials], np.uint8)
    return Instances(world, is_open, doors, make_keys(len(trials), 0))


@REGIMES
@pytest.mark.parametrize(("rooms", "doors"), [(2, 1), (10, 3), pytest.param(50, 12, marks=pytest.mark.slow)])
def test_random_walks_follow_the_reference(regime, rooms, doors):
    world = Metamaze(rooms=rooms, doors=doors, regime=regime)
    starts = world.sample(150, 3)
    tried = np.random.default_rng(0).integers(doors, size=(starts.count, world.step_count), dtype=np.uint8)
    points = 0
    for ours, *episode in zip(
        played(starts, tried), starts.is_open, starts.doors, tried.tolist(), strict=True
    ):
        expected = list(walk(world.maze, regime, *episode))
        assert ours[: len(expected)] == expected
        assert not any(reward for _, _, reward, _ in ours[len(expected) :])
        points += expected[-1][2]
    assert points


@REGIMES
def test_the_teachers_doors_show_its_trials_and_reach_the_goal(regime):
    world = Metamaze(regime=regime)
    task = make_task(world.maze, regime)
    shown, answers, _ = Lessons.of(task, task.testing).all_trials().tape
    walks = played(taught_instances(world, task.testing), answers % world.doors)
    assert len(walks) >= 4
    for trial, steps, seen in zip(task.testing, walks, shown.tolist(), strict=True):
        length = len(trial.steps) - 1
        assert [step[0] for step in steps[:length]] == seen[:length]
        assert [step[2:] for step in steps[:length]] == [(0, False)] * (length - 1) + [(1, True)]


@pytest.mark.slow
def test_a_taught_program_walks_the_instances_that_it_mastered():
    world = Metamaze(rooms=5, regime="context")
    task, learner = make_task(world.maze, "context"), ProgramLearner(ProgramSettings(rounds=60))
    state = learner.train(task, 1).state
    passed = np.array(learner.test(state, task, 1)[0], bool)
    taught = ProgramAgent(Program(state["main"].tobytes(), b"", 20), Lessons.of(task, task.testing))
    assert passed.any()
    assert score_starts(as_agent(taught, world), taught_instances(world, task.testing))[passed].all()


def test_instances_are_drawn_by_the_links_chances_among_those_that_can_be_solved():
    world = Metamaze(rooms=5)
    links, ours = world.maze.links, world.sample(3000, 1).is_open

    def can_be_solved(is_open):
        graph = nx.DiGraph((link.room, link.to) for link, opens in zip(links, is_open, strict=True) if opens)
        return 0 in graph and world.maze.goal in nx.descendants(graph, 0)

    drawn = np.random.default_rng(0).random((4000, len(links))) < [link.probability for link in links]
    kept = drawn[list(map(can_be_solved, drawn))]
    assert len(kept) < len(drawn)
    assert all(map(can_be_solved, np.unique(ours, axis=0)))
    assert ours.mean(axis=0) == pytest.approx(kept.mean(axis=0), abs=0.05)


def test_the_maze_is_the_first_of_an_experiment_with_that_seed():
    discovery = make_study({"study": "metamaze", "seed": 0}).config.discovery_of(Size(doors=3, rooms=5))
    first, *_ = discovery.best({number: discovery.candidate(number).score for number in range(1000)})
    assert Metamaze(rooms=5).maze == discovery.candidate(first).maze()


def test_facts_tell_what_the_agent_would_have_to_remember():
    class Cycler:
        def begin(self, count):
            return np.zeros((count, 1), int)

        def act(self, seen, memory):
            return memory[:, 0] % 3, memory + 1

    world = Metamaze(regime="context")
    agent, starts = as_agent(Cycler(), world), world.sample(20, 0)
    trace, scenes = rollout(agent, starts, with_facts=True), rollout(agent, starts).scenes
    for episode, length in enumerate(trace.lengths):
        rooms, previous, shut = scenes["rooms"][episode].tolist(), 0, 0
        for step in range(length):
            facts = [trace.facts[name][episode, step] for name in ("start", "previous", "shut")]
            assert facts == [
                1 + trace.seen[episode, 0, 1:].argmax(),
                previous,
                shut,
            ]
            moved = rooms[step + 1] != rooms[step]
            previous, shut = (rooms[step] + 1, 0) if moved else (previous, min(shut + 1, 3))
