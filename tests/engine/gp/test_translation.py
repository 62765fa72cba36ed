import pytest

from engine.gp import language as gp
from engine.gp.language import Interface, Population, Program
from engine.gp.text import parse
from engine.gp.translation import Translator

INTERFACE = Interface(("Mark", "Door"), (20, 2))


def listings(*mains):
    (translation,) = Translator(INTERFACE, 20).translate(
        Population.of(parse(f"(main {m})", INTERFACE) for m in mains)
    )
    return translation.listings


@pytest.mark.parametrize(
    ("main", "cells"),
    [
        ("(Write Mark 3)", {3}),
        ("(IF Door (Write Mark 3) (Read 3))", {3}),
        ("(Write (Write Mark 3) 5)", {3, 5}),
        ("(Write Mark Door)", {0, 1}),
        ("(Read 3)", set()),  # Never written.
        ("(Write 0 3)", set()),  # Written, but never changed.
        ("(Write (Read 4) 3)", set()),
        ("(IF (LESS (Write Mark 3) 0) 1 Mark)", set()),  # The old value cannot matter.
        ("(IF (LESS Door 2) (Read 3) (Write Mark 3))", set()),  # The write cannot run.
        ("(IF (LESS (Write Mark 3) 0) 1 (Read 3))", set()),  # Read only in the step that wrote it.
        ("(IF (LESS (Write Mark 0) 0) 1 (Read Door))", set()),
        ("(IF (LESS (Write (ADD 1 (Read 3)) 3) 0) 1 Mark)", set()),  # A counter that nothing else reads.
    ],
)
def test_cells_are_remembered_only_if_an_earlier_step_can_affect_the_output(main, cells):
    assert listings(main)["remembered"].tolist() == [sum(1 << cell for cell in cells)]


def test_programs_that_differ_only_in_dead_code_share_their_code():
    mains = ["(ADD Mark 1)", "(ADD Mark 2)", "(IF (EQ Door 2) 7 (ADD (NOT 0) (OR Mark (Read 9))))"]
    assert listings(*mains)["original"].tolist() == [0, 1, 0]


def test_copies_of_a_tree_get_its_listing_and_trees_that_hash_alike_do_not():
    mains = ["(Write Mark 3)", "(SUB (ADD Mark 6) 1)", "(Write Mark 3)", "(SUB (ADD Mark 1) 5)"]
    found = listings(*mains)
    assert found["original"].tolist() == [0, 1, 0, 3]
    assert found[2] == found[0]


def test_a_walk_that_is_given_up_inside_a_branch_narrows_no_later_program():
    given_up, plain = "(IF Door (Write Mark Mark) 7)", "(IF Door Mark 7)"
    assert listings(plain, given_up, f"(OR {plain} 0)")["original"].tolist() == [0, 1, 0]
    assert listings(given_up, "Door")["outputs"].tolist() == [2**20 - 1, 0b11]


def test_a_population_too_large_for_the_code_space_comes_in_parts():
    calls = bytes([gp.ADF, gp.RANDOM] * 190 + [gp.RANDOM])
    body = bytes([gp.PARAMETER2])
    for _ in range(9):
        body = bytes([gp.SUB]) + body + body.replace(bytes([gp.PARAMETER2]), bytes([gp.RANDOM]))
    programs = [Program(bytes([gp.ADD, value]) + calls, body) for value in range(1, 19)]
    assert programs[0].expanded_size <= gp.MAX_EXPANDED_NODES
    counts = [len(part.listings) for part in Translator(INTERFACE, 20).translate(Population.of(programs))]
    assert len(counts) > 1
    assert sum(counts) == len(programs)
