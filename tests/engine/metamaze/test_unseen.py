from itertools import product

import networkx as nx
import numpy as np
import pytest

from engine.learners.registry import LEARNERS
from engine.learners.walkers import BASELINES, learner_walker, planner, random_walker, rote_walker
from engine.metamaze.regimes import make_task
from engine.metamaze.unseen import UnseenMaze
from engine.metamaze.world import Metamaze
from engine.playing.rollout import rollout
from tests.engine.metamaze.examples import FIGURE_ONE
from tests.engine.metamaze.test_solving import by_links, read
from tests.engine.metamaze.test_world import REGIMES, taught_instances


def unseen_by_hand(maze):
    """Every unseen instance, with its chance."""
    for is_open in product((False, True), repeat=len(maze.links)):
        both = list(zip(maze.links, is_open, strict=True))
        leads = {(link.room, link.door): link.to for link, opens in both if opens}
        graph = nx.DiGraph([(0, 0), *((room, to) for (room, _), to in leads.items())])
        walked = (
            all(leads.get(move[:2], move.room) == move.to for move in path.moves()) for path in maze.paths
        )
        if maze.goal in nx.descendants(graph, 0) and not any(walked):
            yield (
                is_open,
                np.prod([link.probability if opens else 1 - link.probability for link, opens in both]),
            )


def test_unseen_instances_are_those_with_a_route_but_no_taught_one_drawn_by_their_chances():
    expected = dict(unseen_by_hand(FIGURE_ONE))
    drawn = UnseenMaze.of(FIGURE_ONE, "plain").sample(1500, 1).is_open
    assert len(drawn) == 1500
    assert set(map(tuple, drawn.tolist())) <= expected.keys()
    chances = np.average(list(expected), axis=0, weights=list(expected.values()))
    assert drawn.mean(axis=0) == pytest.approx(chances, abs=0.05)


def test_a_maze_whose_paths_solve_every_instance_has_none():
    assert UnseenMaze.of(read(by_links([(0, 0, 3, 0.5)])), "plain").sample(10, 1).count == 0


@REGIMES
def test_the_rote_control_solves_every_taught_instance_and_no_unseen_one(regime):
    world = UnseenMaze.of(Metamaze().maze, regime)
    taught = taught_instances(world, make_task(world.maze, regime).testing)
    assert rollout(rote_walker(world), taught).scores.all()
    scores = {
        name: rollout(each.walker(world), world.sample(150, 1)).scores.mean()
        for name, each in BASELINES.items()
    }
    assert 0 == scores["rote"] < scores["random"] < scores["planner"]


def test_the_random_walker_tries_shown_doors_evenly_and_guesses_at_the_exit():
    world = UnseenMaze.of(read(by_links([(0, 1, 3)])), "context")
    trace = rollout(
        random_walker(world), taught_instances(world, make_task(world.maze, "context").testing * 500)
    )
    assert set(trace.lengths) == {3}
    assert trace.scores.mean() == pytest.approx(0.5, abs=0.06)


def test_the_planner_takes_the_likeliest_route_and_never_tries_a_shut_door_twice():
    maze = read(by_links([(0, 0, 3, 0.3), (0, 1, 1, 0.9), (1, 0, 3, 0.9), (1, 1, 0, 1)]))
    world = UnseenMaze.of(maze.model_copy(update={"paths": ()}), "plain")
    trace = rollout(planner(world), world.sample(300, 1))
    walks = {
        tuple(doors[:length].tolist()) for doors, length in zip(trace.actions, trace.lengths, strict=True)
    }
    assert walks == {(1, 0), (1, 0, 1, 0)}
    assert trace.scores.all()


@pytest.mark.parametrize("name", ["gru", "mona"])
def test_a_learner_walks_what_it_was_taught_and_walks_alike_without_an_agent(name, monkeypatch):
    learner, task = LEARNERS[name](LEARNERS[name].settings_type()), make_task(FIGURE_ONE, "context")
    state, world = learner.train(task, 1).state, UnseenMaze.of(FIGURE_ONE, "context")
    walker, unseen = learner_walker(learner, state, task, world, 1), world.sample(6, 1)
    assert rollout(walker, taught_instances(world, task.testing)).scores.all()
    monkeypatch.setattr(type(learner), "agent", lambda *_: None)
    ours, replayed = (
        rollout(each, unseen) for each in (walker, learner_walker(learner, state, task, world, 1))
    )
    is_playing = np.arange(ours.actions.shape[1]) < ours.lengths[:, None]
    assert (ours.actions == replayed.actions)[is_playing].all()
