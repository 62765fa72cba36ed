"""The figures that the records page and docs/records.md rest on."""

import pytest

from engine.examples import example_agent
from engine.studies.tartarus.study import STANDARD_BOUND
from engine.tartarus.scoring import true_score
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import BOXES, SQUARE, all_starts
from tests.engine.tartarus.games import points

WORLD, SIZE = WorldSettings(), 6
INNER = {row * SIZE + column for row in range(1, 5) for column in range(1, 5)}
BLOCKS = [block for at in INNER if (block := {at, at + 1, at + SIZE, at + SIZE + 1}) <= INNER]


def is_doomed(square, boxes):
    """Whether every push that the agent can walk to and make forms a block of four on the inner squares.

    No box of a block can ever move. They score nothing, which leaves two boxes: 4 points at most.
    """
    reached, waiting = {square}, [square]
    while waiting:
        row, column = divmod(here := waiting.pop(), SIZE)
        for step, has_room in ((1, column < 5), (-1, column > 0), (SIZE, row < 5), (-SIZE, row > 0)):
            front, beyond = here + step, here + 2 * step
            if front in boxes:
                if beyond not in boxes and not any(block <= boxes - {front} | {beyond} for block in BLOCKS):
                    return False
            elif has_room and front not in reached:
                waiting.append(front)
                reached.add(front)
    return True


def test_the_bound_follows_from_the_rules():
    starts = all_starts(WORLD, north_only=True)  # Turning is free here, so each stands for four.
    doomed = [is_doomed(start[SQUARE], set(start[BOXES:])) for start in starts.tolist()]
    assert 4 * sum(doomed) == 288
    assert pytest.approx(10 - (10 - 4) * sum(doomed) / len(starts)) == STANDARD_BOUND
    assert round(STANDARD_BOUND, 4) == 9.9942
    assert points(example_agent("best-controller"), WORLD, starts[doomed]).max() == 4


@pytest.mark.parametrize(("name", "score"), [("best-controller", 7.58), ("best-program", 8.27)])
def test_on_a_larger_board_the_program_beats_the_record_holder(name, score):
    assert round(true_score(example_agent(name), WorldSettings(board_size=7, boxes=6)).mean, 2) == score
