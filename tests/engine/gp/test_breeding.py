import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.gp import language as gp
from engine.gp.breeding import Breeder
from engine.gp.language import Interface, Population, Program
from engine.gp.settings import EvolutionSettings
from engine.gp.symbols import symbol_tables
from engine.gp.text import parse, unparse

INTERFACE = Interface(("Mark", "Door"), (20, 2))


def breeder(adf=True, **changes):
    chosen = EvolutionSettings(**changes)
    return Breeder(chosen, symbol_tables(INTERFACE, chosen, gp.Vocabulary(memory=True, adf=adf)))


def members(population):
    return [population.program(index) for index in range(len(population.sizes))]


@settings(max_examples=25)
@given(
    st.integers(4, 60), st.integers(2, 8), st.booleans(), st.sampled_from([0, 0.9, 1]), st.integers(0, 2**48)
)
def test_children_are_well_formed_and_within_the_limits(max_nodes, max_depth, adf, bias, seed):
    limits = {
        "max_nodes": max_nodes,
        "max_depth": max_depth,
        "max_initial_depth": max_depth,
        "function_bias": bias,
    }
    breeding = breeder(adf, population=20, memory_size=5, crossover=0.5, mutation=0.5, **limits)
    population = breeding.first(seed)
    for generation in range(4):
        for program in members(population):
            assert parse(unparse(program, INTERFACE), INTERFACE) == program
            assert max(len(program.main), len(program.adf)) <= max_nodes
            assert program.depth <= max_depth
            assert bool(program.adf) == adf
        population = breeding.next(population, population.sizes, seed + generation)


def test_the_first_generation_is_ramped_half_and_half():
    programs = members(breeder(adf=False, population=100).first(1))
    assert [program.depth for program in programs[1::2]] == [2, 3, 4, 5, 6] * 10
    assert {program.depth for program in programs[::2]} == {1, 2, 3, 4, 5, 6}


def test_elites_lead_and_tournaments_favour_the_fit():
    parents = Population.of(Program(bytes([value])) for value in range(20))
    children = breeder(adf=False, population=4000, elites=2, crossover=0, mutation=0).next(
        parents, np.arange(20), 1
    )
    assert children.nodes[:2].tolist() == [19, 18]
    assert abs((children.nodes == 19).mean() - (1 - (19 / 20) ** 7)) < 0.03


def test_crossover_keeps_main_and_adf_apart():
    parents = Population.of([Program(bytes([gp.ADF, 1, 1]), bytes([gp.NOT, 2]))])
    children = members(
        breeder(population=200, crossover=1, mutation=0, function_bias=0.5).next(parents, np.zeros(1, int), 1)
    )
    assert len(set(children)) > 4
    assert {symbol for child in children for symbol in child.main} == {gp.ADF, 1}
    assert {symbol for child in children for symbol in child.adf} == {gp.NOT, 2}


def test_no_program_is_made_that_would_expand_past_the_limit():
    breeding = breeder(
        population=20, min_initial_depth=10, max_initial_depth=10, max_nodes=5000, tournament=3
    )
    population = breeding.first(1)
    for generation in range(30):
        expanded = np.array([program.expanded_size for program in members(population)])
        assert expanded.max() <= gp.MAX_EXPANDED_NODES
        population = breeding.next(population, expanded, generation)
    assert expanded.max() > 0.95 * gp.MAX_EXPANDED_NODES
