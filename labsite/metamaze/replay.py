"""A learner's choices beside the teacher's, in words and numbers for the replay frame."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.inside.replay import Game, game
from engine.learners.learner import Choice, cell_name
from engine.metamaze.maze import ENTRY, Maze
from engine.metamaze.regimes import Step, Trial
from engine.playing.agent import Agent, Anatomy
from engine.playing.rollout import Trace, rollout
from engine.playing.tapes import TapeStarts
from labsite.metamaze.drawing import GOAL, START


class Move(NamedTuple):
    """One step of the teacher's."""

    room: int  # As the drawing numbers them.
    place: str
    step: Step
    leads_to: str | None  # None if the door is shut.


def moves(maze: Maze, trial: Trial) -> list[Move]:
    goal = "the goal" if trial.context_door is None else "the exit"
    names = {START: "the start room", ENTRY: "the entry", maze.goal: goal, GOAL: "the goal"}
    rooms = [(GOAL if step.goal else START) if step.room is None else step.room for step in trial.steps]
    return [
        Move(room, names.get(room, f"room {room}"), step, None if to == room else names.get(to, f"room {to}"))
        for (room, to), step in zip(pairwise(rooms), trial.steps, strict=False)
    ]


def chosen_game(title: str, choices: Sequence[Choice], start: TapeStarts, agent: Agent | None) -> Game:
    """Its inner state is what the choices show, and the agent's memory, which no choice changes."""
    steps, doors = len(choices), np.array([[choice.door for choice in choices]])
    inner = {
        cell_name(group, number): [
            (list(each.hidden.get(group, ())) or [0] * len(values))[number] for each in choices
        ]
        for group, values in choices[0].hidden.items()
        for number in range(len(values))
    }
    if agent:
        inner |= zip(agent.anatomy.cells, rollout(agent, start).memory[0, :steps].T.tolist(), strict=True)
    memory = np.array(list(inner.values())).reshape(-1, steps).T[None]
    rewards = doors == start.tape.answers[:, :steps]
    trace = Trace(
        start.tape.shown, memory, doors, rewards.astype(int), np.array([steps]), start.keys.T, {}, {}
    )
    anatomy = Anatomy(tuple(inner), tuple(sense.name for sense in start.world.senses), False)
    return game(title, trace, anatomy, start.world) | {
        "strengths": [list(map(float, choice.outputs)) for choice in choices],
        "details": [choice.detail for choice in choices],
    }


def beside_teacher(played: Game, walk: Sequence[Move]) -> Game:
    """The game up to its first wrong door, with the teacher's door and words for each step."""
    doors = played["actions"]
    end = next((at + 1 for at, door in enumerate(doors) if door != walk[at].step.door), len(doors))
    return played | {
        **{name: played[name][:end] for name in ("sensors", "memory", "actions", "rewards")},
        "trial_steps": len(walk),
        "rooms": [move.room for move in walk],
        "right": [move.step.door for move in walk],
        "sensed": [
            f"In {move.place} it senses mark {mark} and {_doors(bits)}."
            for move, (mark, *bits) in zip(walk, played["sensors"], strict=False)
        ],
        "said": [_outcome(move, door) for move, door in zip(walk, doors[:end], strict=False)],
        "lines": [
            ("Room", ["start" if move.room == START else move.room for move in walk]),
            ("Teacher's door", [f"{move.step.door}{'' if move.leads_to else ' shut'}" for move in walk]),
        ],
    }


def _doors(bits: Sequence[int]) -> str:
    seen = [str(door) for door, bit in enumerate(bits) if bit]
    return f"door{'s' if seen[1:] else ''} {', '.join(seen)}" if seen else "no door"


def _outcome(move: Move, door: int) -> str:
    if door != move.step.door:
        return f"✕ It takes door {door}, but the teacher takes door {move.step.door}. That fails the trial."
    result = f"It leads to {move.leads_to}." if move.leads_to else "It is shut."
    return f"✓ It takes door {door}, like the teacher. {result}"


def verdict(learner: str, choices: Sequence[Choice], walk: Sequence[Move]) -> str:
    door, last = choices[-1].door, walk[len(choices) - 1]
    if door == last.step.door:
        return f"{learner} takes the teacher's door at every step, and reaches the goal."
    if last.place == "the exit":
        return (
            f"{learner} gets through the maze, but fails at the exit: it takes door {door}, and "
            f"the start room showed door {last.step.door}, {len(walk) - 1} steps earlier."
        )
    return (
        f"{learner} fails at step {len(choices)} of {len(walk)}: in {last.place} it takes door "
        f"{door}, where the teacher takes door {last.step.door}."
    )
