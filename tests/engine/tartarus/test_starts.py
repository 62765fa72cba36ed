from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from pydantic import ValidationError
from scipy.stats import chisquare

from engine.errors import InputError
from engine.tartarus import crowded
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import all_starts, place, sample_starts
from tests.engine.tartarus.strategies import seeds, worlds


@pytest.mark.parametrize(
    ("changes", "count"), [({}, 297_040), ({"allow_blocks": True}, 320_320), ({"rim_starts": True}, 891_120)]
)
def test_the_start_sets_have_their_known_sizes(changes, count):
    assert len(all_starts(WorldSettings(**changes))) == count


@pytest.mark.parametrize("changes", [{}, {"allow_blocks": True, "rim_starts": True}])
def test_samples_cover_the_start_set_evenly(changes):
    world = WorldSettings(board_size=5, boxes=4, **changes)
    counts = Counter(map(bytes, sample_starts(world, 200_000, 1)))
    assert set(counts) == set(map(bytes, all_starts(world)))
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_counting_rows_covers_the_start_set_evenly(monkeypatch):
    monkeypatch.setattr(crowded, "MOST_BLOCKS", 0)
    world = WorldSettings(boxes=8)
    layouts = set(map(bytes, all_starts(world)[:, 2:]))
    assert crowded.is_crowded(world) and crowded.count_layouts(4, 8)[0, 8, -1] == len(layouts)
    starts = sample_starts(world, 200_000, 1)
    counts = Counter(map(bytes, starts[:, 2:]))
    assert set(counts) == layouts
    assert chisquare(list(counts.values())).pvalue > 0.001
    assert not (starts[:, :1] == starts[:, 2:]).any()


def test_the_fullest_board_has_no_blocks_and_favours_no_side():
    starts = sample_starts(WorldSettings(board_size=14, boxes=72), 100_000, 1)
    grids = np.zeros((len(starts), 14 * 14), bool)
    np.put_along_axis(grids, starts[:, 2:], True, axis=1)
    grids = grids.reshape(-1, 14, 14)
    assert (grids[:, 1:-1, 1:-1].sum(axis=(1, 2)) == 72).all()
    assert not (grids[:, 1:, 1:] & grids[:, :-1, 1:] & grids[:, 1:, :-1] & grids[:, :-1, :-1]).any()
    shares = grids.mean(axis=0)
    assert np.abs(shares - np.rot90(shares)).max() < 0.011  # Five standard errors.


def test_only_worlds_that_are_slow_to_scatter_are_crowded():
    assert not any(crowded.is_crowded(WorldSettings(board_size=size)) for size in range(4, 15))
    assert not crowded.is_crowded(WorldSettings(board_size=10, boxes=32))
    assert not crowded.is_crowded(WorldSettings(board_size=14, boxes=72, allow_blocks=True))
    assert crowded.is_crowded(WorldSettings(board_size=14, boxes=59))


@settings(max_examples=30)
@given(worlds(), seeds)
def test_a_larger_sample_begins_with_the_smaller_and_has_no_shared_squares(world, seed):
    starts = sample_starts(world, 8, seed).tolist()
    assert starts[:3] == sample_starts(world, 3, seed).tolist()
    assert all(len({square, *boxes}) == world.box_count + 1 for square, _, *boxes in starts)


@pytest.mark.parametrize(
    ("start", "cause"), [((7, 4, [8]), "heading"), ((7, 0, [36]), "0 to 35"), ((7, 0, [7]), "of their own")]
)
def test_an_impossible_placement_is_refused(start, cause):
    with pytest.raises(InputError, match=cause):
        place(WorldSettings(), *start)


def test_boxes_and_steps_follow_the_board_unless_given():
    counts = [
        (world.box_count, world.step_count) for world in (WorldSettings(board_size=n) for n in (4, 6, 14))
    ]
    assert counts == [(2, 36), (6, 80), (48, 436)]
    with pytest.raises(ValidationError, match="at most 8"):
        WorldSettings(boxes=9)
