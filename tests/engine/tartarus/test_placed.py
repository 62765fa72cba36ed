import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.tartarus.placed import PlacedTartarus, read_boards
from engine.tartarus.starts import name_of
from engine.tartarus.world import Tartarus
from tests.engine.tartarus.strategies import seeds

SMALL = Tartarus(board_size=4, boxes=2)


@settings(max_examples=25)
@given(seeds, st.sampled_from([5, 6, 9]), st.sampled_from(["\n", "\r\n", " / ", ""]))
def test_boards_read_the_same_whether_named_or_drawn(seed, size, line_end):
    boards = (world := Tartarus(board_size=size)).sample(3, seed)
    scene = boards.begin().scene()
    drawn = [world.as_text({name: each[at] for name, each in scene.items()}) for at in range(3)]
    if len(set(drawn)) == 3:
        names = list(map(name_of, boards.layouts))
        for text in (
            ", ".join(names),
            "\ufeff" + "\n\n".join(drawn).upper(),
            f"{drawn[0]}\n{names[1]};{drawn[2]}",
        ):
            assert (read_boards(text.replace("\n", line_end), world) == boards.layouts).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5-0-6-9 5-0-6", "board 2 has 1 box, not 2"),
        ("5-0-6-9 ..../.^#./.#../....", "board 2 is the same as board 1"),
        ("5-4-6-9", "board 1: The heading"),
        ("5-0-5-9", "a square of their own"),
        ("5-0-6-16", "from 0 to 15"),
        ("..../.^#./.#..", "has 16 of .*, not 12"),
        ("..../.^#./.#>./....", "one agent.*not 2"),
        ("easy", "board 1: A board is the agent's square"),
        ("." * 2_000_001, "at most 2,000,000 characters"),
    ],
    ids=lambda each: each[:30],
)
def test_a_wrong_board_is_refused_by_its_number(text, cause):
    with pytest.raises(InputError, match=cause):
        read_boards(text, SMALL)


@given(st.text(".#^>v<- /,\n0159", max_size=40) | st.text(max_size=10))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        assert read_boards(text, SMALL).shape[1] == 4


def test_training_meets_each_board_once_before_any_comes_again():
    world = PlacedTartarus(board_size=4, boxes=2, placed="5-0-6-9 5-1-6-9 0-2-6-9")
    headings = np.concatenate([each.layouts[:, 1] for each in world.samples([2, 4], 1)])
    assert sorted(headings[:3]) == sorted(headings[3:]) == [0, 1, 2]
    assert {int(world.sample(1, seed).layouts[0, 1]) for seed in range(20)} == {0, 1, 2}
