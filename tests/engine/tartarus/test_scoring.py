import csv

import numpy as np
import pytest
from hypothesis import given, settings

from engine.agents.populations import score_population
from engine.agents.programs import Assembler
from engine.errors import InputError
from engine.gp.language import Population
from engine.playing.agent import Damage
from engine.tartarus.agents import read_program
from engine.tartarus.scoring import true_score
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import all_starts, sample_starts
from engine.tartarus.world import Boards, Tartarus
from tests.engine.gp.strategies import programs, random_program
from tests.engine.tartarus import reference
from tests.engine.tartarus.games import bound, points, trace
from tests.engine.tartarus.strategies import damages, seeds, worlds

WORLD = Tartarus()
# Go forward; turn left at a wall, or after three steps behind a box.
PUSHER = read_program("""
    (main (IF (EQ UpperMiddle 2) 10 (IF (LESS (Write (IF UpperMiddle (ADD (Read 4) 1) 0) 4) 3) 0 10)))
""")


def test_the_checked_programs_get_exactly_their_points(check_data):
    folder = check_data / "tartarus"
    rows = csv.DictReader((folder / "expected.csv").read_text().splitlines())
    rows = [row for row in rows if row["file"].endswith(".lisp")]
    assert rows
    for row in rows:
        score = true_score(read_program((folder / row["file"]).read_text()), WORLD)
        assert (score.starts, score.points) == (int(row["starts"]), int(row["points"])), row["file"]


@settings(max_examples=300)
@given(programs, worlds(), damages, seeds)
def test_scores_equal_the_references_at_either_width(program, world, damage, seed):
    starts = sample_starts(world, 130, seed)
    wide = points(program, world, starts, damage, seed)
    narrow = np.hstack([points(program, world, part, damage, seed) for part in np.array_split(starts, 3)])
    assert narrow.tolist() == wide.tolist()
    for index in (0, 47, 129):
        assert narrow[index] == reference.play(program, world, starts[index], damage, seed)[0].points()


@pytest.mark.parametrize("memory_size", [3, 7, 20, 64])
def test_pruning_skipping_and_sharing_change_no_score(memory_size):
    """Traced code keeps every write and plays every step, and other tests hold it to the reference."""
    many = [random_program(seed, memory_size, 5 + seed % 200) for seed in range(200)]
    starts = sample_starts(WORLD, 40, 5)
    scores, _ = score_population(Population.of(many), Boards(WORLD, starts), Assembler(WORLD, memory_size))
    assert scores.tolist() == [trace(each, WORLD, starts).scores.tolist() for each in many]


def test_north_facing_starts_stand_for_all():
    score = true_score(PUSHER, WORLD)
    assert score.histogram == np.bincount(points(PUSHER, WORLD, all_starts(WORLD)), minlength=11).tolist()
    assert (score.starts, score.exact, score.margin, score.mean) == (
        297_040,
        True,
        0.0,
        score.points / 297_040,
    )


def test_a_random_agent_is_scored_on_every_heading():
    program, world = read_program("(main Random)"), WorldSettings(board_size=5)
    assert true_score(program, world).points == points(program, world, all_starts(world)).sum()


def test_a_large_world_is_sampled_with_an_honest_margin():
    world = WorldSettings(board_size=8)
    score = true_score(PUSHER, world)
    fresh = points(PUSHER, world, sample_starts(world, score.starts, 99))
    assert not score.exact
    assert score.margin == pytest.approx(1.96 * fresh.std() / np.sqrt(len(fresh)), rel=0.05)
    assert abs(score.mean - fresh.mean()) < 3 * score.margin


@pytest.mark.parametrize("kind", ["noise", "zero"])
def test_only_damage_to_what_is_used_matters(kind):
    boards = sample_starts(WORLD, 500, 1)
    intact = points(PUSHER, WORLD, boards)
    parts = [("cell", number) for number in range(20)] + [("sensor", number) for number in range(8)]
    hurt = [part for part in parts if (points(PUSHER, WORLD, boards, Damage(*part, kind)) != intact).any()]
    assert hurt == [("cell", 4), ("sensor", 1)]


@pytest.mark.parametrize("damage", [Damage("cell", 20), Damage("cell", -1), Damage("sensor", 8)])
def test_damage_to_a_missing_part_is_refused(damage):
    with pytest.raises(InputError, match="numbered from 0"):
        points(PUSHER, WORLD, sample_starts(WORLD, 1, 1), damage)


def test_random_values_are_even_and_independent_between_uses_steps_and_starts():
    program = read_program("(main (ADD (Write Random 0) (Write Random 1)))")
    values = trace(program, WORLD, all_starts(WORLD)[:3000]).memory.astype(int)
    first = values[..., 0]
    for one, other in ((first, values[..., 1]), (first[:, 1:], first[:, :-1]), (first[1:], first[:-1])):
        counts = np.bincount((20 * one + other).ravel(), minlength=400)
        chi_squared = ((counts - counts.mean()) ** 2 / counts.mean()).sum()
        assert 300 < chi_squared < 500


def test_a_start_that_is_off_the_board_is_refused():
    with pytest.raises(ValueError, match="not on this board"):
        points(PUSHER, WORLD, np.array([[36, 0, 7]], np.uint8))


@settings(max_examples=60)
@given(programs, damages.filter(bool))
def test_damage_that_a_program_is_said_to_ignore_changes_no_action(program, damage):
    starts = sample_starts(WORLD, 20, 1)
    if bound(program, WORLD, starts)[0].ignores(damage):
        assert (trace(program, WORLD, starts, damage).actions == trace(program, WORLD, starts).actions).all()
