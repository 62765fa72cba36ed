import pytest
from pydantic import ValidationError

from engine.agents.kinds import VOCABULARIES
from engine.errors import InputError
from engine.gp import language as gp
from engine.gp.settings import EvolutionSettings
from engine.searches.evolution import Evolution
from engine.state import pack, unpack
from engine.tartarus.agents import read_program
from engine.tartarus.scoring import true_score
from engine.tartarus.world import Tartarus

WORLD, SMALL = Tartarus(), EvolutionSettings(population=60)
FOUNDER = read_program("(main (IF (EQ UpperMiddle 2) 10 (IF (LESS (Write (ADD (Read 4) 1) 4) 9) 0 19)))")


def reports(evolution, count):
    return [report for _ in range(count) for report in evolution.advance()]


@pytest.mark.parametrize("agent", VOCABULARIES)
def test_resuming_with_another_budget_changes_nothing(agent):
    straight = reports(Evolution(WORLD, SMALL, VOCABULARIES[agent], 7), 6)
    first = Evolution(WORLD, EvolutionSettings(population=60, generations=2), VOCABULARIES[agent], 7)
    begun = reports(first, 3)
    assert (
        begun + reports(Evolution(WORLD, SMALL, VOCABULARIES[agent], 7, unpack(pack(first.save()))), 3)
        == straight
    )
    assert [report.generation for report in straight] == list(range(6))
    assert reports(Evolution(WORLD, SMALL, VOCABULARIES[agent], 8), 6) != straight


@pytest.mark.parametrize(
    ("agent", "symbols"),
    [
        ("reactive", set()),
        ("random", {gp.RANDOM}),
        ("memory", {gp.READ, gp.WRITE}),
        ("memory-random", {gp.READ, gp.WRITE, gp.RANDOM}),
        ("memory-adf", {gp.READ, gp.WRITE, gp.ADF}),
    ],
)
def test_each_agent_type_has_its_own_symbols(agent, symbols):
    evolution = Evolution(WORLD, SMALL, VOCABULARIES[agent], 1)
    assert set(evolution.population.nodes) & {gp.RANDOM, gp.READ, gp.WRITE, gp.ADF} == symbols


def test_memory_evolves_and_beats_reaction():
    settings = EvolutionSettings(population=400)
    reactive, memory = (
        reports(Evolution(WORLD, settings, VOCABULARIES[agent], 1), 40) for agent in ("reactive", "memory")
    )
    assert true_score(memory[-1].best, WORLD).mean > 2 * true_score(reactive[-1].best, WORLD).mean
    assert {report.memory_share for report in reactive} == {0}
    assert memory[0].memory_share < 0.5 < memory[-1].memory_share


@pytest.mark.parametrize("agent", ["memory", "memory-adf"])
def test_a_founder_starts_the_population_with_its_mutants(agent):
    evolution = Evolution(WORLD, SMALL, VOCABULARIES[agent], 1, founders=[FOUNDER])
    programs = [evolution.population.program(index) for index in range(60)]
    assert programs[0].main == FOUNDER.main
    assert len(set(programs)) > 50
    assert reports(evolution, 3)[0].best_fitness > 0


@pytest.mark.parametrize(
    ("agent", "changes", "cause"),
    [
        ("reactive", {}, "uses Read"),
        ("memory", {"memory_size": 30}, "M = 20"),
        ("memory", {"max_nodes": 10}, "max_nodes"),
        ("memory", {"max_depth": 4, "max_initial_depth": 4}, "max_depth"),
    ],
)
def test_a_founder_that_does_not_fit_is_refused(agent, changes, cause):
    with pytest.raises(InputError, match=cause):
        Evolution(WORLD, EvolutionSettings(**changes), VOCABULARIES[agent], 1, founders=[FOUNDER])


@pytest.mark.parametrize(
    "changes",
    [
        {"min_initial_depth": 7},
        {"max_depth": 5},
        {"crossover": 0.95},
        {"elites": 800},
        {"population": 20_000, "max_nodes": 5000},
        {"population": 20_000, "boards": 4096},
    ],
)
def test_settings_that_contradict_each_other_are_named(changes):
    with pytest.raises(ValidationError, match=f"Value error, .*{list(changes)[-1]}"):
        EvolutionSettings(**changes)
