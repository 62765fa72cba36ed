import numpy as np
from hypothesis import given, settings

from engine.tartarus.agents import read_program
from engine.tartarus.inside.traces import trace
from engine.tartarus.scoring import score_starts
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import place, sample_starts
from tests.engine.gp.strategies import programs
from tests.engine.tartarus import reference
from tests.engine.tartarus.strategies import damages, seeds, worlds


@settings(max_examples=150)
@given(programs, worlds(), damages, seeds)
def test_a_trace_is_the_references_game_and_ends_with_the_scored_points(program, world, damage, seed):
    starts = sample_starts(world, 60, seed)
    traced = trace(program, world, starts, damage, seed)
    assert traced.points.tolist() == score_starts(program, world, starts, damage, seed).tolist()
    for index in (0, 59):
        final, steps = reference.play(program, world, starts[index], damage, seed)
        boards = np.column_stack([traced.squares[index], traced.headings[index], traced.boxes[index]])
        assert boards.tolist() == [*(step.board for step in steps), final.as_start()]
        assert traced.points[index] == final.points()
        for number, step in enumerate(steps):
            shown = (traced.sensors, traced.memory, traced.outputs, traced.actions)
            marked = (set(np.flatnonzero(flags[index, number])) for flags in traced.activity)
            assert (*(each[index, number].tolist() for each in shown), *marked) == step[1:]


@settings(max_examples=20)
@given(programs, worlds(), damages)
def test_leaving_out_activity_changes_nothing_else(program, world, damage):
    starts = sample_starts(world, 5, 1)
    light = trace(program, world, starts, damage, activity=False)
    assert light.activity is None
    np.testing.assert_equal(light[:-1], trace(program, world, starts, damage)[:-1])


def test_a_placed_box_is_pushed_into_the_corner_and_no_further():
    world = WorldSettings(steps=4)
    traced = trace(read_program("(main 0)"), world, place(world, square=2, heading=1, boxes=[3]))
    assert traced.squares.tolist() == [[2, 3, 4, 4, 4]]
    assert traced.boxes[0, :, 0].tolist() == [3, 4, 5, 5, 5]
    assert traced.sensors[0, 0].tolist() == [2, 1, 0, 2, 0, 2, 0, 0]
    assert traced.points.tolist() == [2]


def test_a_board_may_have_no_boxes():
    world = WorldSettings(steps=2)
    traced = trace(read_program("(main 0)"), world, place(world, square=6, heading=0, boxes=[]))
    assert (traced.squares.tolist(), traced.points.tolist()) == ([[6, 0, 0]], [0])
