"""A learner's choices beside the teacher's, step by step, in words and numbers for the replay page."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from engine.learners.learner import Choice
from engine.metamaze.maze import ENTRY, Maze
from engine.metamaze.regimes import Step, Trial
from labsite.metamaze.drawing import GOAL, START


class Frame(NamedTuple):
    """One step of a trial. It has no `choice` if the learner failed before it."""

    room: int  # As the drawing numbers them.
    place: str
    step: Step
    choice: Choice | None
    result: str  # Of the teacher's door.
    shut: bool

    @property
    def wrong(self) -> bool:
        return self.choice is not None and self.choice.door != self.step.door

    @property
    def recalls(self) -> bool:
        return self.place == "the exit"


def frames(maze: Maze, trial: Trial, choices: Sequence[Choice]) -> list[Frame]:
    goal = "the goal" if trial.context_door is None else "the exit"
    names = {START: "the start room", ENTRY: "the entry", maze.goal: goal, GOAL: "the goal"}
    rooms = [(GOAL if step.goal else START) if step.room is None else step.room for step in trial.steps]
    made = []
    for (room, to), step, choice in zip_longest(pairwise(rooms), trial.steps[:-1], choices):
        place, next_place = (names.get(each, f"room {each}") for each in (room, to))
        result = "It is shut." if to == room else f"It leads to {next_place}."
        made.append(Frame(room, place, step, choice, result, to == room))
    return made


def verdict(learner: str, played: Sequence[Frame], steps: int) -> str:
    last = played[-1]
    if not (last.wrong and last.choice):
        return f"{learner} takes the teacher's door at every step, and reaches the goal."
    if last.recalls:
        return (
            f"{learner} gets through the maze, but fails at the exit: it takes door {last.choice.door}, and "
            f"the start room showed door {last.step.door}, {steps - 1} steps earlier."
        )
    return (
        f"{learner} fails at step {len(played)} of {steps}: in {last.place} it takes door "
        f"{last.choice.door}, where the teacher takes door {last.step.door}."
    )


def hidden_rows(choices: Sequence[Choice]) -> dict[str, list[Sequence[float]]]:
    """For each group of the learner's state, its values at each step played."""
    groups = [name for name, values in choices[0].hidden.items() if values]
    return {name: [choice.hidden.get(name, ()) for choice in choices] for name in groups}
