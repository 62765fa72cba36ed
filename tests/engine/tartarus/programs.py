from engine.gp.text import unparse
from engine.tartarus.agents import INTERFACE


def write_program(program):
    return unparse(program, INTERFACE)
