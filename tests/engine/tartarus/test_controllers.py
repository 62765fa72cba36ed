import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.agents.controllers import Controller
from engine.agents.files import load_agent, read_agent
from engine.errors import InputError
from engine.kernels.random import make_stream
from engine.playing.agent import Damage
from engine.searches.controllers import ControllerSearch, split
from engine.searches.settings import ControllerSettings
from engine.searches.transitions import anneal
from engine.tartarus.rules import lay_out
from engine.tartarus.scoring import true_score
from engine.tartarus.starts import all_starts, sample_starts
from engine.tartarus.views import all_views, is_standard
from engine.tartarus.world import Tartarus
from tests.engine.tartarus import reference
from tests.engine.tartarus.games import points, trace
from tests.engine.tartarus.strategies import seeds, worlds

WORLD, VIEWS = Tartarus(), all_views()
SMALL = '{"format": "tartarus-controller", "start": 0, "states": [{"00000000": ["forward", 0]}]}'


def random_controller(seed, states):
    chance, shape = np.random.default_rng(seed), (states, len(VIEWS))
    rules = chance.integers(states, size=shape) << 8 | chance.choice([0, 0, 1, 2], shape)
    return Controller(rules.astype(np.uint16), WORLD, int(chance.integers(states)))


controllers = st.builds(random_controller, seeds, st.sampled_from([1, 3, 8, 256]))


@settings(max_examples=30)
@given(controllers, worlds(), seeds)
def test_a_controller_plays_the_references_game_through_any_of_its_texts(controller, world, seed):
    text, starts = controller.text, sample_starts(world, 70, seed)
    traced = trace(load_agent(read_agent(text, WORLD).stored, WORLD), world, starts)
    assert traced.scores.tolist() == points(controller, world, starts).tolist()
    for index in (0, 69):
        board, states = reference.play_controller(json.loads(text), world, starts[index])
        assert (traced.scores[index], traced.memory[index, :, 0].tolist()) == (board.points(), states)


def test_the_published_record_has_its_published_points_and_the_383_views(check_data):
    text = (check_data / "tartarus" / "oguz-128-states.json").read_text()
    assert true_score(read_agent(text, WORLD), WORLD).points == 2_922_716
    assert set(json.loads(text)["states"][0]) == {
        "".join(map(str, view)) for view in VIEWS if is_standard(view)
    }


def test_a_missing_rule_is_named():
    with pytest.raises(InputError, match=r"State 0 has no rule for the view [012]{8}"):
        true_score(read_agent(SMALL, WORLD), WORLD)


def test_a_file_as_people_save_it_reads_the_same():
    saved = "\ufeff\r\n" + SMALL.replace(", ", ",\r\n\t").replace("forward", "Forward")
    assert read_agent(saved, WORLD).stored == read_agent(SMALL, WORLD).stored


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0]", "1]", "states.0.00000000: the states are numbered from 0 to 0"),
        ('"start": 0', '"start": 4', "start"),
        ("forward", "jump", "'forward', 'left' or 'right'"),
        ("00000000", "003", "states.0.003"),
        ("}]}", "}", "line 1 column"),
        ('"start": 0', '"x": ' + "[" * 100_000, "recursion limit"),
    ],
    ids=range(6),
)
def test_a_faulty_file_names_the_place(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_agent(SMALL.replace(old, new), WORLD)


@given(st.integers(0, len(SMALL)), st.integers(0, 5), st.text('{}[]",:-019.e\\ \ud800x', max_size=5))
def test_any_edit_of_a_file_is_read_or_clearly_refused(at, cut, new):
    try:
        assert read_agent(SMALL[:at] + new + SMALL[at + cut :], WORLD).size
    except InputError as error:
        message = str(error)
        assert message


@given(controllers.filter(lambda each: each.size < 9), st.integers(0, 8), seeds)
@settings(max_examples=20)
def test_splitting_states_changes_no_action(controller, more, seed):
    larger = split(controller, controller.size + min(more, controller.size), np.random.default_rng(seed))
    starts = sample_starts(WORLD, 50, seed)
    assert (trace(larger, WORLD, starts).actions == trace(controller, WORLD, starts).actions).all()


def test_annealing_without_heat_gains_as_the_scoring_kernel_sees_it():
    controller, starts = replace(random_controller(1, 4), start=0), sample_starts(WORLD, 500, 1)
    before = points(controller, WORLD, starts).mean()
    anneal(controller.transitions, lay_out(starts, 6, 0), 400_000, 0.0, make_stream(1))
    assert points(controller, WORLD, starts).mean() > before + 3


def test_a_layouts_rotations_are_held_out_together():
    def turned(boxes):
        return frozenset(box % 6 * 6 + 5 - box // 6 for box in boxes)

    held = ControllerSearch(ControllerSettings(training="half"), 1, seed=5).held_out
    layouts = {frozenset(start[2:]) for start in held.tolist()}
    assert {turned(layout) for layout in layouts} == layouts
    assert len(held) == 10 * len(layouts) == pytest.approx(len(all_starts(WORLD, True)) / 2, rel=0.02)


@pytest.mark.parametrize("sensor", range(8))
def test_a_damaged_sensor_never_leaves_a_controller_without_a_rule(sensor):
    controller = ControllerSearch(ControllerSettings(), 1, seed=1).begin(1)
    starts = sample_starts(WORLD, 2000, 1)
    for kind in ("noise", "zero"):
        damaged = points(controller, WORLD, starts, Damage("sensor", sensor, kind))
        assert (damaged != points(controller, WORLD, starts)).any()


@pytest.mark.parametrize(
    "change",
    [
        {"start": 3},
        {"start": -1},
        {"transitions": np.full((3, len(VIEWS)), 3 << 8)},
        {"transitions": np.zeros(5)},
    ],
)
def test_a_stored_controller_that_would_lead_a_kernel_astray_is_refused(change):
    with pytest.raises(InputError, match="damaged"):
        load_agent(replace(random_controller(0, 3), **change).stored, WORLD)


def test_the_keywords_of_a_file_may_have_capitals():
    text = replace(random_controller(1, 4), start=2).text
    assert read_agent(text.upper(), WORLD).text == text
