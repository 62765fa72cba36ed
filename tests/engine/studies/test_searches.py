"""Annealed programs and controllers as experiments, and the examples that they made."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.examples import EXAMPLES, FOLDER, TABLES, example_agent
from engine.gp.edits import ROOM_TO_GROW, make_candidates
from engine.gp.language import RANDOM, READ, WRITE, Population, Program
from engine.gp.palette import make_palette
from engine.kernels.random import make_stream
from engine.studies.configs import make_study
from engine.studies.local import MemoryRows
from engine.studies.presets import PRESETS
from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.slices import do_slice
from engine.tartarus.agents import INTERFACE, read_program
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import sample_starts
from engine.tartarus.world import Tartarus
from tests.engine.gp.strategies import memory_sizes
from tests.engine.tartarus import reference
from tests.engine.tartarus.games import points
from tests.engine.tartarus.programs import write_program
from tests.engine.tartarus.strategies import seeds
from tests.processes import lab_command

SEARCH = {
    "study": "tartarus",
    "replicates": 1,
    "generations": 10,
    "search": "annealing",
    "annealing": {"evaluations": 20_000, "contenders": 2},
    "controller": {"evaluations": 3_000_000, "contenders": 2, "states": 7},
}


def records(seconds=1000, **changes):
    study = make_study(SEARCH | changes)
    found, done = [], None
    while not done or done.progress < 1:
        done = do_slice(study, study.runs()[0], MemoryRows([]), done and done.checkpoint, seconds)
        found += done.records
    return found


@pytest.mark.parametrize(
    ("agent", "least"), [("memory", 2), ("controller", 5), pytest.param("blind", 3, marks=pytest.mark.slow)]
)
def test_a_search_climbs_and_neither_slicing_nor_reporting_changes_it(agent, least):
    whole = records(agents=agent)
    assert records(seconds=0, agents=agent) == whole
    assert [each.generation for each in whole if isinstance(each, GenerationRecord)] == list(range(11))
    assert isinstance(whole[-1], ChampionRecord) and whole[-1].true_score > least
    assert records(agents=agent, generations=0)[-1] == whole[-1]._replace(generation=0)


@pytest.mark.slow
def test_an_annealed_agent_keeps_to_its_kind():
    reactive = read_program(records(agents="reactive")[-1].program)
    assert not any(map(reactive.uses, (READ, WRITE, RANDOM)))
    assert read_program(records(agents="random")[-1].program).uses(RANDOM)


def test_a_controller_trained_on_half_reports_the_rest():
    champion = records(agents="controller", controller=SEARCH["controller"] | {"training": "half"})[-1]
    assert champion.size == 7
    assert champion.held_out_score == pytest.approx(champion.true_score, abs=0.2)


@pytest.mark.parametrize("search", ["generational", "annealing"])
def test_a_founder_gives_the_search_its_start(search):
    founder = example_agent("best-program").text
    found = records(
        agents="memory",
        search=search,
        founder=founder,
        generations=1,
        population=20,
        max_depth=200,
        max_nodes=5000,
    )
    assert found[0].best_fitness > 7


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"agents": "memory-adf"}, "does not evolve an ADF"),
        ({"agents": "controller", "board_size": 8}, "standard world only"),
        ({"agents": "reactive", "founder": "(main (Read 1))"}, "founder uses Read"),
        ({"agents": "blind", "founder": "(main UpperLeft)"}, "a blind agent has none"),
        ({"agents": "memory", "founder": "(main (Reed 1))"}, "founder: line 1, column 8"),
        (
            {
                "agents": "memory",
                "search": "generational",
                "population": 20_000,
                "steps": 2000,
                "boards": 200,
            },
            "must not exceed",
        ),
    ],
)
def test_what_cannot_be_searched_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        make_study(SEARCH | changes)


@settings(max_examples=30)
@given(seeds, memory_sizes, st.booleans())
def test_every_edit_is_a_program_that_can_be_written_and_read(seed, size, stores):
    palette = make_palette(INTERFACE, size, Tartarus().meanings(size), 4, 8, stores=stores)
    program, stream = Program(b"\0", b"", size), make_stream(seed)
    for _ in range(20):
        room = program.size + ROOM_TO_GROW
        nodes, bounds = np.zeros(4 * room, np.uint8), np.zeros(9, np.int64)
        space = np.zeros(room, np.uint8), np.zeros(room + 3, np.int64)
        make_candidates(
            stream, palette, np.frombuffer(bytearray(program.main), np.uint8), nodes, bounds, *space
        )
        edits = [Population(nodes, bounds, size).program(index) for index in range(4)]
        assert [read_program(write_program(each)) for each in edits] == edits
        program = max(edits, key=lambda each: each.size)


POINTS = {
    "best-controller": 2966136,
    "best-program": 2596064,
    "teller-memory": 1326948,
    "teller-reactive": 285784,
    "baseline-reactive": 708156,
    "baseline-dice": 1311345,
    "baseline-blind": 1656896,
}


def test_the_examples_score_what_the_docs_say_and_the_reference_agrees():
    quick = {name: example for name, example in EXAMPLES.items() if example.score is None}
    scored = lab_command("score", "--json", *(FOLDER / example.file for example in quick.values()))
    assert (
        dict(zip(quick, (json.loads(line)["points"] for line in scored.stdout.splitlines()), strict=True))
        == POINTS
    )
    world = WorldSettings()
    starts = sample_starts(world, 40, 9)
    for name, example in quick.items():
        agent = example_agent(name)
        if not agent.is_deterministic:
            continue
        if agent.tree:
            boards = [reference.play(agent.program, world, start)[0] for start in starts]
        else:
            file = json.loads((FOLDER / example.file).read_text())
            boards = [reference.play_controller(file, world, start)[0] for start in starts]
        assert [board.points() for board in boards] == points(agent, world, starts).tolist()


@pytest.mark.slow
def test_the_best_network_has_the_true_score_that_the_records_give():
    example = EXAMPLES["best-network"]
    scored = json.loads(lab_command("score", "--json", FOLDER / example.file).stdout)
    assert scored["starts"] == 297_040 and scored["mean"] == pytest.approx(example.score, abs=0.0001)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["teller-memory", "teller-reactive"])
def test_an_examples_config_makes_it_again(name, tmp_path):
    assert lab_command("run", FOLDER / f"{name}.toml", "--out", tmp_path).returncode == 0
    assert (tmp_path / EXAMPLES[name].made_as).read_text() == (FOLDER / EXAMPLES[name].file).read_text()


@pytest.mark.slow
@pytest.mark.parametrize("preset", [name for name in TABLES if name != "baselines"])  # That takes minutes.
def test_the_guides_tables_are_what_the_presets_give(preset, tmp_path):
    source = ["--preset", preset] if preset in PRESETS else [FOLDER / f"{preset}.toml"]
    assert lab_command("run", *source, "--out", tmp_path).returncode == 0
    assert (tmp_path / TABLES[preset]).read_text() == (FOLDER / f"{preset}-{TABLES[preset]}").read_text()
