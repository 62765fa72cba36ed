import pytest
from hypothesis import given, settings

from engine.agents.programs import ProgramAgent
from engine.tartarus.agents import read_program
from engine.tartarus.starts import sample_starts
from engine.tartarus.world import Tartarus
from tests.engine.gp.strategies import programs
from tests.engine.tartarus import reference
from tests.engine.tartarus.programs import write_program
from tests.engine.tartarus.strategies import seeds, worlds


def simplified(program):
    return ProgramAgent(program, Tartarus()).simplified().program


@settings(max_examples=150)
@given(programs, worlds(), seeds)
def test_a_simplified_program_acts_as_its_original_in_the_reference(program, world, seed):
    short = read_program(write_program(simplified(program)))
    assert short.size <= program.size
    for start in sample_starts(world, 3, seed):
        ours, theirs = (
            [step.action for step in reference.play(each, world, start)[1]] for each in (short, program)
        )
        assert ours == theirs


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(IF UpperLeft (ADD 3 4) (IF UpperLeft 19 (SUB UpperLeft 5)))", "(IF UpperLeft 7 0)"),
        ("(IF (LESS UpperLeft 3) (IF (Write 9 2) 7 0) (ADF 1 2))) (adf 5", "(IF (Write 9 2) 7 0)"),
        ("(IF UpperLeft (OR 14 (SUB 0 (Write 9 2))) 0)", "(IF UpperLeft 14 0)"),
    ],
)
def test_constants_dead_branches_and_unread_writes_go(before, after):
    assert simplified(read_program(f"(main {before})")) == read_program(f"(main {after})")
