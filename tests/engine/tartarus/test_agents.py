import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.agents.programs import ProgramAgent
from engine.errors import InputError
from engine.tartarus.agents import read_program
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import sample_starts
from engine.tartarus.world import Tartarus
from tests.engine.gp.strategies import programs
from tests.engine.tartarus.games import points
from tests.engine.tartarus.programs import write_program

CLEAN = (
    "(main (IF-T-E (EQ UpperMiddle 2) 14 (ADF (Read 3) 1)))\n(adf (Write (ADD Parameter1 Parameter2) 3))\n"
)
WORDS = [
    "(",
    "(",
    "(",
    ")",
    ")",
    ")",
    "main",
    "adf",
    "memory",
    "IF",
    "NOT",
    "Read",
    "ADF",
    "ADD",
    "Parameter1",
    "Random",
    "UpperLeft",
    "0",
    "3",
    "20",
    "-1",
    "1.5",
    ";",
    "\n",
    "²",
]


@given(programs)
def test_programs_round_trip(program):
    assert read_program(write_program(program)) == program


def test_short_trees_are_written_on_one_line_and_long_ones_indented():
    assert write_program(read_program(CLEAN)) == CLEAN
    test = "(EQ UpperMiddle (ADD LowerMiddle MiddleRight))"
    text = f"(memory 9)\n(main\n  (IF-T-E\n    {test}\n    {test}\n    8))\n"
    assert write_program(read_program(" ".join(text.split()))) == text


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(" ", "\t").upper(),
        CLEAN.replace(" ", "\u00a0").lower(),
        "; A (comment\r" + CLEAN.replace("14", "14;)\n").replace("IF-T-E", "if") + "; the end",
        "(memory 20)" + "".join(reversed(CLEAN.splitlines())),
    ],
)
def test_a_file_as_people_save_it_equals_the_clean_one(text):
    assert read_program(text) == read_program(CLEAN)


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("", 1, 1, "needs a (main"),
        ("(main\r\n  (NOT UperLeft))", 2, 8, "Did you mean UpperLeft?"),
        ("(main (ADD 1))", 1, 13, "ADD takes 2 arguments, but has 1"),
        ("(main (NOT 1 2))", 1, 14, "NOT takes 1 argument, but has more"),
        ("(main\n (NOT 1", 2, 2, "never closed"),
        ("(main 1))", 1, 9, "closes nothing"),
        ("(main 1 2)", 1, 9, "one expression"),
        ("(main)", 1, 6, "needs an expression"),
        ("(main ())", 1, 8, "name of a function"),
        ("(main (3))", 1, 8, "not a function"),
        ("(main NOT)", 1, 7, "is a function"),
        ("(main 20)", 1, 7, "from 0 to 19"),
        ("(main 5)(memory 5)", 1, 7, "from 0 to 4"),
        ("(main -1)", 1, 7, "from 0 to M - 1"),
        ("(memory 65)", 1, 9, "from 3 to 64"),
        ("(NOT 1)", 1, 2, "Expected (main"),
        ("(main 1)(main 1)", 1, 10, "already"),
        ("(main Parameter1)", 1, 7, "only in (adf"),
        ("(main (ADF 1 2))", 1, 8, "no (adf"),
        ("(main 1)(adf (ADF 1 2))", 1, 15, "cannot call itself"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, line, column, cause):
    with pytest.raises(InputError) as refusal:
        read_program(text)
    assert (refusal.value.line, refusal.value.column) == (line, column)
    assert cause in refusal.value.cause


def full(function, depth):
    return f"({function} {full(function, depth - 1)} {full(function, depth - 1)})" if depth else "1"


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: "(main " + "(NOT " * 100_000, "200 deep"),
        (lambda: "(main 1)" + " " * 50_000_000, "5,000,000 characters"),
        (lambda: f"(main {full('ADD', 12)})", "5,000 nodes"),
        (lambda: f"(main {full('ADF', 9)}) (adf {full('ADD', 9)})", "200,000 nodes"),
    ],
)
def test_a_huge_program_is_refused_with_the_limit(make, limit):
    with pytest.raises(InputError, match=limit):
        read_program(make())


def test_the_deepest_program_can_be_written_and_scored():
    program = read_program(f"(main {'(NOT ' * 199}(ADF 0 0{')' * 201} (adf {'(NOT ' * 200}1{')' * 201}")
    starts = sample_starts(world := WorldSettings(), 50, 1)
    assert read_program(write_program(program)) == program
    assert (points(program, world, starts) == points(read_program("(main 0)"), world, starts)).all()


@given(st.text() | st.lists(st.sampled_from(WORDS)).map(lambda words: "(main " + " ".join(words)))
def test_any_text_is_a_program_or_an_input_error(text):
    with contextlib.suppress(InputError):
        program = read_program(text)
        assert read_program(write_program(program)) == program


@given(programs)
def test_the_stored_line_is_the_file_without_its_layout(program):
    agent = ProgramAgent(program, Tartarus())
    assert agent.stored == " ".join(agent.text.split())
