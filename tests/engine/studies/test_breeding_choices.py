"""The choices of evolution, as experiments make them: in the Tartarus study, and in the arena."""

import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.agents.files import load_agent
from engine.agents.kinds import VOCABULARIES
from engine.errors import InputError
from engine.gp.language import FIRST_INPUT, NAMES
from engine.gp.settings import EvolutionSettings
from engine.gp.text import parse, parse_several, symbol_names
from engine.playing.scoring import score_starts
from engine.searches.evolution import Evolution
from engine.seeds import derive_seed
from engine.studies.configs import make_study, read_config, write_config
from engine.studies.limits import planned_runs
from engine.studies.local import MemoryRows
from engine.studies.searching.work import ChampionRecord, GenerationRecord, IndividualRecord
from engine.studies.slices import do_slice
from engine.tartarus.agents import INTERFACE
from engine.tartarus.world import Tartarus
from tests.processes import CHECKOUT

SIZE = {"population": 40, "generations": 8}
BRED = {"study": "tartarus", "agents": "memory", "replicates": 1, "board_size": 5} | SIZE
ARENA = {"study": "arena", "worlds": "nback", "learners": "gp", "replicates": 1, "stop_when_perfect": False}
WORLD = Tartarus(board_size=5)
BOARDS = [WORLD.start_name(seed) for seed in range(7)]


def in_arena(**changes):
    return ARENA | {"gp": SIZE | changes}


def records(config, seconds=1000, checkpoint=None):
    """Its generations, their best, its champion, and its last checkpoint."""
    study, found, done = make_study(config), [], None
    while not done or done.progress < 1:
        done = do_slice(
            study, study.runs()[0], MemoryRows([]), done.checkpoint if done else checkpoint, seconds
        )
        found += done.records
    kinds = GenerationRecord, IndividualRecord, ChampionRecord
    generations, bests, (champion,) = ([each for each in found if type(each) is kind] for kind in kinds)
    return generations, bests, champion, done.checkpoint


def scores_of(config, bests, purpose, count):
    run = (study := make_study(config)).runs()[0]
    starts = (world := study.agents_of(run).world).sample(count, derive_seed(run.seed, purpose))
    return [score_starts(load_agent(best.program, world), starts).mean() for best in bests]


@pytest.mark.parametrize("config", [BRED, in_arena()], ids=["tartarus", "arena"])
def test_each_generation_has_its_bests_held_out_score_and_the_effort_so_far(config):
    generations, bests, champion, _ = records(config)
    assert [each.held_out_score for each in generations] == pytest.approx(
        scores_of(config, bests, "held out", 256)
    )
    assert [each.evaluations for each in generations] == [40 * 40 * n for n in range(1, 10)]
    assert (champion.generation, champion.steps) == (8, generations[-1].steps)
    assert champion.diversity == generations[-1].diversity > 1 / 40


def test_a_population_that_becomes_clones_has_the_least_diversity():
    generations, *_ = records(BRED | {"crossover": 0, "mutation": 0, "tournament": 100})
    assert generations[0].diversity > 0.1 and generations[-1].diversity == 1 / 40


@pytest.mark.parametrize(
    "config",
    [
        BRED | {"validation": 50, "boards": 1},
        in_arena(validation=50, boards=1, selection="lexicase", parsimony=0.5),
    ],
    ids=["tartarus", "arena"],
)
def test_validation_chooses_the_champion_from_all_generations_however_it_is_sliced(config):
    generations, bests, champion, _ = records(config)
    scores = [round(each, 9) for each in scores_of(config, bests, "validation", 50)]
    chosen = max(range(9), key=lambda generation: (scores[generation], generation))
    assert (champion.generation, champion.program) == (chosen, bests[chosen].program)
    assert generations[-1].evaluations == 9 * (40 + 50)
    assert records(config, seconds=0)[:3] == (generations, bests, champion)


def test_validation_changes_no_breeding_and_outlasts_an_extension():
    config = BRED | {"validation": 200, "boards": 1}
    _, bests, champion, _ = records(config)
    assert bests == records(config | {"validation": 0})[1] and champion.generation < 8
    assert records(config, checkpoint=records(config | {"generations": 7})[3])[2] == champion


@pytest.mark.parametrize("search", ["generational", "annealing"])
def test_placed_boards_are_the_training_set_and_the_test_set(search):
    placed = {"training_boards": " ".join(BOARDS[:4]), "test_boards": ", ".join(BOARDS[4:])}
    config = BRED | placed | {"search": search, "annealing": {"evaluations": 1000, "contenders": 1}}
    generations, _, champion, _ = records(config)
    agent = load_agent(champion.program, WORLD)
    points = [score_starts(agent, WORLD.named_start(name))[0] for name in BOARDS]
    assert champion.best_fitness == sum(points[:4]) / 4 > champion.true_score
    assert champion.held_out_score == generations[-1].held_out_score == sum(points[4:]) / 3


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"functions": ["IF", "write"], "senses": ["uppermiddle"]}, {"IF-T-E", "Write", "UpperMiddle", "0"}),
        ({"functions": ["Write"], "senses": ["none"]}, {"Write", "0"}),
        (
            {
                "functions": ["all", "but", "OR", "ADD", "SUB", "EQ", "NOT"],
                "senses": ["LowerLeft"],
                "constants": 0,
            },
            {"LESS", "IF-T-E", "Read", "Write", "LowerLeft"},
        ),
    ],
)
def test_a_population_has_the_chosen_symbols_and_no_others(changes, expected):
    evolution = Evolution(WORLD, EvolutionSettings(**SIZE, **changes), VOCABULARIES["memory"], 1)
    names, met = symbol_names(INTERFACE), set()
    for _ in range(5):
        met |= {names[symbol * (symbol >= FIRST_INPUT)] for symbol in evolution.population.nodes.tolist()}
        evolution.advance()
    assert met == expected


def test_the_boards_of_the_docs_are_read():
    (text,) = re.findall(r"```toml\n(.*?)```", (CHECKOUT / "docs/evolution.md").read_text(), re.DOTALL)
    assert make_study(read_config(text)).config.test_boards == "14-1-7-9-16-19-26-28"


def test_the_weight_of_constants_sets_their_share_of_the_leaves():
    nodes = Evolution(WORLD, EvolutionSettings(constants=24), VOCABULARIES["memory"], 1).population.nodes
    assert (nodes[nodes < min(NAMES)] < FIRST_INPUT).mean() == pytest.approx(24 / 32, abs=0.02)


def test_several_founders_all_enter_and_have_mutants():
    founders = parse_several("(main (ADD 1 (NOT UpperLeft))) ; One.\n(main (ADF 2 2)) (adf 3)", INTERFACE)
    assert founders[1] == parse("(adf 3) (main (ADF 2 2))", INTERFACE)
    evolution = Evolution(WORLD, EvolutionSettings(), VOCABULARIES["memory-adf"], 1, founders=founders)
    programs = [evolution.population.program(index) for index in range(800)]
    assert [each.main for each in programs[:2]] == [each.main for each in founders]
    for founder in programs[:2]:
        assert sum(each.adf == founder.adf and each.main != founder.main for each in programs) > 200


def test_the_arena_breeds_from_founders_too():
    config = in_arena(founder="(main 0) ; Idle.\n(world nback) (main (Write Card 0))") | {
        "nback": {"back": 1}
    }
    assert records(config)[0][0].held_out_score == 1


@given(st.lists(st.sampled_from(["(main 1)", "(adf 2)", "(main (ADF 1 7))", "(memory 5)", "(", ")", ";"])))
def test_any_text_of_founders_is_read_or_refused(pieces):
    with contextlib.suppress(InputError):
        assert len(parse_several(text := "\n".join(pieces), INTERFACE)) == text.count("main")


@pytest.mark.parametrize(
    ("changes", "values"),
    [
        ({"functions": "all; all but ADD, sub"}, ["all", "all but add sub"]),
        ({"senses": [["all"], ["UpperMiddle", "LowerLeft"]]}, ["all", "lowerleft uppermiddle"]),
        ({"selection": "Tournament, lexicase"}, ["tournament", "lexicase"]),
        ({"epsilon": "0, auto"}, ["0.0", "auto"]),
    ],
)
def test_a_choice_is_swept_and_its_file_gives_the_same_study(changes, values):
    for config in (BRED | changes, in_arena(**changes) | {"worlds": "tartarus"}):
        study = make_study(config)
        assert [value for number in (1, 2) for value in study.typed(number).values()] == values
        for each in (study, study.studies[1]):
            assert make_study(read_config(write_config(each))) == each


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (BRED | {"functions": "ADD, MUL"}, "functions: there is no function 'mul'. Choose from OR"),
        (BRED | {"senses": []}, "senses: name some, or write all or none"),
        (BRED | {"functions": "none"}, "no tree can grow"),
        (BRED | {"functions": "Read Write", "agents": "reactive"}, "leaves a reactive agent with none"),
        (BRED | {"functions": "all but Write"}, "can remember nothing"),
        (BRED | {"senses": "none", "constants": 0}, "no leaves"),
        (BRED | {"senses": "none", "agents": "reactive"}, "only repeat one action"),
        (in_arena(senses="UpperLeft"), "no sense 'upperleft'. Choose from Card"),
        (in_arena(selection="lexicas"), "no selection 'lexicas' in this lab, which has tournament"),
        (BRED | {"selection": "tournament, best"}, "no selection 'best'"),
        (
            BRED | {"founder": "(main 1) (main (OR 1 1))", "functions": "Write"},
            "Founder 2 uses OR, which functions",
        ),
        (BRED | {"founder": "(main 1)" * 41}, "41 founders, but population is 40"),
        (BRED | {"founder": "(main 1) (main 2)", "search": "annealing"}, "annealing improves one program"),
        (in_arena(founder="(main 1) (main UpperLeft)"), "founder: line 1, column 16: Unknown name"),
        (BRED | {"training_boards": BOARDS[0], "test_boards": BOARDS[0]}, "is in both"),
        (BRED | {"test_boards": "6-0-7"}, "test_boards: board 1 has 1 box, not 3"),
        (BRED | {"test_boards": BOARDS[0], "board_size": 2}, "^board_size: should be at least 4, not 2$"),
    ],
)
def test_what_cannot_be_bred_is_refused_with_the_reason(config, cause):
    with pytest.raises(InputError, match=cause):
        planned_runs(make_study(config))
