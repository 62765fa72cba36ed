import numpy as np
from hypothesis import given, settings

from engine.tartarus.agents import read_program
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import place, sample_starts
from tests.engine.gp.strategies import programs
from tests.engine.tartarus import reference
from tests.engine.tartarus.games import bound, points, trace
from tests.engine.tartarus.strategies import damages, seeds, worlds


@settings(max_examples=100)
@given(programs, worlds(), damages, seeds)
def test_a_trace_is_the_references_game_and_ends_with_the_scored_points(program, world, damage, seed):
    starts = sample_starts(world, 60, seed)
    traced = trace(program, world, starts, damage, seed)
    assert traced.scores.tolist() == points(program, world, starts, damage, seed).tolist()
    notes = bound(program, world, starts)[0].notes(traced, damage)
    for index in (0, 59):
        final, steps = reference.play(program, world, starts[index], damage, seed)
        boards = np.column_stack([each[index] for each in traced.scenes.values()])
        assert boards.tolist() == [*(step.board for step in steps), final.as_start()]
        assert traced.scores[index] == final.points()
        for number, step in enumerate(steps):
            shown = (each[index, number].tolist() for each in (traced.seen, traced.memory, traced.actions))
            assert (*shown,) == (step.sensors, step.memory, step.action)
            if not index:
                marked = (set(notes[name][number]) for name in ("read", "written", "ran"))
                assert (notes["outputs"][number], *marked) == (step.output, step.read, step.written, step.ran)


def test_a_placed_box_is_pushed_into_the_corner_and_no_further():
    world = WorldSettings(steps=4)
    traced = trace(read_program("(main 0)"), world, place(world, square=2, heading=1, boxes=[3]))
    assert traced.scenes["squares"].tolist() == [[2, 3, 4, 4, 4]]
    assert traced.scenes["boxes"][0, :, 0].tolist() == [3, 4, 5, 5, 5]
    assert traced.seen[0, 0].tolist() == [2, 1, 0, 2, 0, 2, 0, 0]
    assert traced.scores.tolist() == [2]


def test_a_board_may_have_no_boxes():
    world = WorldSettings(steps=2)
    traced = trace(read_program("(main 0)"), world, place(world, square=6, heading=0, boxes=[]))
    assert (traced.scenes["squares"].tolist(), traced.scores.tolist()) == ([[6, 0, 0]], [0])
