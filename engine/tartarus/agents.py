"""Programs for Tartarus: what they sense, what their outputs mean, and their text."""

import numpy as np
from numpy.typing import NDArray

from engine.gp.language import Interface, Program
from engine.gp.text import parse, unparse

SENSORS = (
    *("UpperLeft", "UpperMiddle", "UpperRight"),
    *("MiddleLeft", "MiddleRight"),
    *("LowerLeft", "LowerMiddle", "LowerRight"),
)
CLEAR, BOX, WALL = range(3)
ACTIONS = ("forward", "left", "right")
FORWARD, LEFT, RIGHT = range(3)
INTERFACE = Interface(SENSORS, (WALL + 1,) * len(SENSORS))


def actions_by_output(memory_size: int) -> NDArray[np.int64]:
    return len(ACTIONS) * np.arange(memory_size) // memory_size


def first_outputs(memory_size: int) -> tuple[int, int]:
    """The least output that turns left, and the least that turns right."""
    actions = actions_by_output(memory_size).tolist()
    return actions.index(LEFT), actions.index(RIGHT)


def read_program(text: str) -> Program:
    """Raises InputError, with the line and column, if the text is not a program."""
    return parse(text, INTERFACE)


def write_program(program: Program) -> str:
    return unparse(program, INTERFACE)
