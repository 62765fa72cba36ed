"""Programs for Tartarus: what they sense and do, and their text."""

from engine.gp.language import Interface, Program
from engine.gp.text import parse

SENSORS = (
    *("UpperLeft", "UpperMiddle", "UpperRight"),
    *("MiddleLeft", "MiddleRight"),
    *("LowerLeft", "LowerMiddle", "LowerRight"),
)
CLEAR, BOX, WALL = range(3)
ACTIONS = ("forward", "left", "right")
FORWARD, LEFT, RIGHT = range(3)
INTERFACE = Interface(SENSORS, (WALL + 1,) * len(SENSORS), "tartarus")


def read_program(text: str) -> Program:
    """Raises InputError, with the line and column, if the text is not a program."""
    return parse(text, INTERFACE)
