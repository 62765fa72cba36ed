"""A file says which task its agent is for."""

import pytest

from engine.agents.files import read_agent
from engine.errors import InputError
from engine.worlds.registry import make_world, world_of_file

WORLDS = [
    make_world("nback", back=31, decks=2),
    make_world("simon", order="same"),
    make_world("metamaze", maze_seed=7, regime="context"),
    make_world("dilemma", opponents="prober,grudger", noise=0.05),
    make_world("counting"),
]
CONTROLLER = '{"format": "nback-controller", "states": [{"0": ["clubs", 0]}]}'
NETWORK = """{"format": "tmaze-network", "cell": "elman", "weights": {
"new": [[0], [-3], [3], [0], [0], [0], [3]],
"readout": [[0], [0], [0], [0], [0], [0], [1]], "policy": [[0, 1]]}}"""


@pytest.mark.parametrize(
    ("text", "world"),
    [
        *(("(memory 64) (main 1)", each) for each in WORLDS),
        (NETWORK, make_world("tmaze", length=9)),
        (CONTROLLER, WORLDS[0]),
    ],
)
def test_a_file_brings_back_its_world_however_it_was_saved(text, world):
    written = (agent := read_agent(text, world)).text
    for saved in written, "\ufeff\r\n" + written.upper().replace("\n", "\r\n"):
        assert world_of_file(saved) == world
        assert read_agent(saved, world).stored == agent.stored


def test_a_change_or_a_given_world_comes_before_what_the_file_states():
    text = "; world of its own\n(world nback back=31 decks=2) (main Card)"
    assert world_of_file(text, {"nback.back": "5"}) == make_world("nback", back=5, decks=2)
    assert read_agent(text, make_world("nback")).world == make_world("nback")


def test_a_champion_of_a_larger_tartarus_is_still_scored_on_the_standard_game():
    assert world_of_file(read_agent("(main 1)", make_world("tartarus", board_size=8)).text) == make_world(
        "tartarus"
    )


@pytest.mark.parametrize(
    ("heading", "cause"),
    [
        ("bak=3", "Did you mean back"),
        ("back=x", "back: "),
        ("back=99", "decks must be 2"),
        ("back 3", "back: "),
    ],
)
def test_a_wrong_setting_is_refused_by_name(heading, cause):
    with pytest.raises(InputError, match=cause):
        world_of_file(f"(world nback {heading}) (main Card)")


@pytest.mark.parametrize("heading", ["", "(world nback)", "(World NBack back=9 decks=3)"])
def test_a_kept_program_states_the_settings_that_it_was_kept_with(heading):
    text, world = f"; my world (and mine alone)\n{heading} (main Card) ; Done.\n", make_world("nback", back=5)
    kept = read_agent(text, world).stored_as_written(text)
    assert world_of_file(kept) == world and read_agent(kept, world) == read_agent(text, world)
    assert "; my world (and mine alone)\n" in kept and kept.endswith("(main Card) ; Done.\n")
