"""Blind agents: memory without senses."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.agents.kinds import VOCABULARIES
from engine.agents.programs import ProgramAgent
from engine.gp.language import FIRST_INPUT, RANDOM, READ, WRITE
from engine.gp.sequences import Sequences
from engine.gp.settings import MAX_NODES, EvolutionSettings
from engine.kernels.random import make_stream
from engine.pausing import Parts
from engine.playing.rollout import rollout
from engine.playing.scoring import true_score
from engine.playing.tapes import Tape
from engine.searches.annealing import Annealer
from engine.searches.evolution import Evolution
from engine.tartarus.agents import read_program
from engine.tartarus.world import Tartarus
from tests.engine.searches.test_contract import Echo, method_named
from tests.engine.tartarus.programs import write_program


class Tune(Echo):
    """Whatever the cards, the same four answers are right."""

    def deal(self, count, seed):
        return Tape(super().deal(count, seed)[0], np.tile([2, 0, 1, 1], (count, 1)))


def moves(program, steps):
    world = Tartarus(steps=steps)
    return rollout(ProgramAgent(program, world), world.sample(1, 1)).actions[0].tolist()


def sequences_for(steps, size):
    return Sequences(steps, size, np.unique(Tartarus().meanings(size), return_index=True)[1])


@settings(max_examples=15)
@given(st.integers(1, 900), st.integers(3, 64))
def test_a_sequence_is_played_in_order_and_repeats_where_the_count_ends(steps, size):
    sequences = sequences_for(steps, size)
    actions = np.random.default_rng(steps).integers(3, size=sequences.length).tolist()
    program = sequences.program(actions)
    assert moves(program, steps) == np.resize(actions, steps).tolist()
    assert program.size <= MAX_NODES and read_program(write_program(program)) == program


@pytest.mark.parametrize(("steps", "size", "length"), [(80, 20, 80), (80, 3, 27), (2000, 64, 400)])
def test_a_sequence_is_as_long_as_the_episode_if_it_can_be(steps, size, length):
    assert sequences_for(steps, size).length == length


def test_edits_change_the_moves_alone():
    sequences = sequences_for(80, 20)
    program = sequences.program([0, 0, 1, 0, 2] * 16)
    population = sequences.with_edits(program, 8, make_stream(1))
    first, *edits = map(population.program, range(9))
    assert first == program and len(set(edits)) > 4
    assert [sequences.program(moves(each, 80)) for each in edits] == edits


def test_a_founder_keeps_its_moves():
    founder = read_program("(main (Write (IF (LESS (Read 1) 14) (ADD (Read 1) 3) 0) 1))")
    annealer = Annealer(Tartarus(), VOCABULARIES["blind"], 20, 4, 8)
    played = moves(annealer.editable(ProgramAgent(founder, Tartarus())).program, 80)
    assert played == moves(founder, 80) and set(played) == {0, 1, 2}


def test_the_search_finds_a_fixed_answer_in_another_world():
    search = method_named("blind").start(Tune(), 1, None)
    while search.progress < 1:
        reports = search.advance(Parts())
    assert true_score(reports[-1].best).mean == 1


def test_bred_blind_programs_have_memory_and_no_senses():
    evolution = Evolution(Tartarus(), EvolutionSettings(population=60), VOCABULARIES["blind"], 1)
    evolution.advance()
    used = set(evolution.population.nodes)
    assert used >= {READ, WRITE} and not used & set(range(FIRST_INPUT, RANDOM + 1))
