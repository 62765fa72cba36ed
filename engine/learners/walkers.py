"""Who walks a maze's unseen instances: a trained learner, and the baselines that its score is set against."""

import heapq
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.learners.agent import LearnerAgent
from engine.learners.learner import Learner
from engine.metamaze.maze import Maze
from engine.metamaze.regimes import Step, Task, Trial, goal_step, make_task, room_steps, start_step
from engine.metamaze.world import Metamaze
from engine.playing.agent import Agent, Cell, Memory
from engine.playing.draws import Draws
from engine.playing.world import Bytes
from engine.state import State

History = tuple[Step, ...]  # The rooms so far, each with the door tried in it, but for the last.


def learner_walker(learner: Learner[Any], state: State, task: Task, world: Metamaze, seed: int) -> Agent:
    """A learner that offers no agent is asked to replay its own walk so far, as if that were a test trial."""

    def choose(history: History) -> int:
        steps = (*history[:-1], history[-1]._replace(door=0), goal_step(task.doors))
        trial = Trial(steps, 0, None if task.regime == "plain" else steps[0].doors.index(1))
        return learner.replay(state, task._replace(testing=(trial,)), 0, seed)[-1].door

    return learner.agent(state, task) or _by_history(world, choose)


def random_walker(world: Metamaze) -> Agent:
    def step(seen: Bytes, memory: Memory, draws: Draws) -> tuple[NDArray[Any], Memory]:
        shown = seen[:, 1:].cumsum(axis=1)
        return (shown > draws.uniform()[:, None] * shown[:, -1:]).argmax(axis=1), memory

    return LearnerAgent(world, step, [], np.zeros(0), samples=True)


def rote_walker(world: Metamaze) -> Agent:
    """It knows every test trial by heart, and off them tries no door at all."""
    doors = taught_doors(world)
    return _by_history(world, lambda history: doors.get(history, world.doors))


def taught_doors(world: Metamaze) -> dict[History, int]:
    return {
        (*trial.steps[:at], step._replace(door=None)): step.door
        for trial in make_task(world.maze, world.regime).testing
        for at, step in enumerate(trial.steps)
        if step.door is not None
    }


def planner(world: Metamaze) -> Agent:
    maze = world.maze
    first_door = cache(lambda room, tried: _likeliest_route(maze, room, dict(tried)))

    def choose(history: History) -> int:
        if (room := history[-1].room) is None or room == maze.goal:
            return history[0].doors.index(1)
        tried = frozenset(
            ((step.room, step.door), after.room != step.room)
            for step, after in pairwise(history)
            if step.room is not None
        )
        return first_door(room, tried)

    return _by_history(world, choose)


def _likeliest_route(maze: Maze, start: int, tried: dict[tuple[int, int], bool]) -> int:
    """The first door of the route to the goal that is most likely to be open; the shortest of equals."""
    queue, done = [(-1.0, 0, start, 0)], set()
    while queue:
        minus_chance, moves, room, first = heapq.heappop(queue)
        if room == maze.goal:
            return first
        if room not in done:
            done.add(room)
            for link in maze.links:
                if (
                    link.room == room
                    and link.to is not None
                    and (chance := tried.get((room, link.door), link.probability))
                ):
                    heapq.heappush(
                        queue, (minus_chance * chance, moves + 1, link.to, first if moves else link.door)
                    )
    return 0  # It is trapped.


def _by_history(world: Metamaze, choose: Callable[[History], int]) -> Agent:
    """Its one cell numbers the walk so far. Episodes that have gone alike share a choice."""
    starts = [start_step(world.doors, door)._replace(door=None) for door in range(world.doors)]
    sights = {(step.mark, *step.doors): step for step in (*starts, *room_steps(world.maze, world.regime))}
    walks: list[History] = [()]

    @cache
    def after(walk: int, sight: tuple[int, ...]) -> tuple[int, int]:
        if not (here := sights.get(sight)) or here.goal:  # The episode is over.
            return 0, walk
        door = choose((*walks[walk], here))
        walks.append((*walks[walk], here._replace(door=door)))
        return door, len(walks) - 1

    def step(seen: Bytes, memory: Memory, draws: Draws) -> tuple[NDArray[Any], Memory]:
        chosen = np.array(list(map(after, memory[:, 0].tolist(), map(tuple, seen.tolist()), strict=True)))
        return chosen[:, 0], chosen[:, 1:]

    return LearnerAgent(world, step, [Cell("number of the walk so far", 0, 0)], np.zeros(1, np.int64))


class Baseline(NamedTuple):
    label: str
    about: str
    walker: Callable[[Metamaze], Agent]


BASELINES = {
    "planner": Baseline(
        "Planner",
        "It is given the map and each door's chance, and takes the route that is likeliest to be open.",
        planner,
    ),
    "random": Baseline(
        "Random walker", "It tries any door that it sees, and remembers nothing.", random_walker
    ),
    "rote": Baseline(
        "Rote control",
        "It knows every taught trial by heart and nothing else, so it must score 0.",
        rote_walker,
    ),
}
