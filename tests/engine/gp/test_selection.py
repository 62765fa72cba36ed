"""Selection schemes, against probabilities that are worked out slowly and exactly."""

from fractions import Fraction
from itertools import combinations, permutations, product
from statistics import median

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

from engine.agents.kinds import VOCABULARIES
from engine.agents.programs import ProgramAgent
from engine.errors import InputError
from engine.gp.language import Population
from engine.gp.selection import SELECTIONS, Candidates, Selection
from engine.gp.settings import EvolutionSettings
from engine.playing.scoring import score_starts
from engine.searches.evolution import Evolution
from engine.tartarus.agents import read_program
from engine.tartarus.placed import PlacedTartarus, read_boards
from engine.tartarus.world import Boards, Tartarus

DRAWS = 40_000


def lexicase_chances(scores, epsilon=0, sample=None):
    """Every order of every sample of the episodes is as likely as any other."""
    columns = list(zip(*scores, strict=True))
    slack = [
        median(abs(each - median(own)) for each in own) if epsilon is None else epsilon for own in columns
    ]
    samples = combinations(range(len(columns)), sample or len(columns))
    orders = [order for some in samples for order in permutations(some)]
    chances = [Fraction(0)] * len(scores)
    for order in orders:
        left = range(len(scores))
        for episode in order:
            best = max(scores[each][episode] for each in left)
            left = [each for each in left if scores[each][episode] >= best - slack[episode]]
        for each in left:
            chances[each] += Fraction(1, len(orders) * len(left))
    return chances


def candidates(scores, sizes=None):
    scores = np.array(scores)
    return Candidates(scores, scores.mean(axis=1), np.array(sizes or [1] * len(scores)))


def counts(scores, sizes=None, **changes):
    chosen = EvolutionSettings(**changes)
    parents = SELECTIONS[chosen.selection](chosen).parents(candidates(scores, sizes), DRAWS, 1)
    return np.bincount(parents, minlength=len(scores))


def agree(found, chances):
    """A right scheme fails for one program in 500 million."""
    least, most = stats.binom.interval(1 - 2e-9, found.sum(), np.array(chances, float))
    return bool(((least <= found) & (found <= most)).all())


tables = st.integers(1, 5).flatmap(
    lambda episodes: st.lists(
        st.lists(st.integers(-1, 3), min_size=episodes, max_size=episodes), min_size=2, max_size=8
    )
)


@settings(max_examples=60)
@given(tables, st.sampled_from([0, 1, 2.5, None]), st.sampled_from([1, Fraction(1, 10)]))
@example([[1, 0], [1, 0], [1, 0], [0, 1], [0, 0]], 0, 1)
def test_lexicase_agrees_with_the_enumeration(table, epsilon, unit):
    """Tenths are exact in the reference and not in floats, where 0.3 - 0.1 is under 0.2."""
    scores = [[unit * each for each in row] for row in table]
    slack = epsilon and Fraction(epsilon) * unit
    found = counts(
        np.array(scores, type(unit * 1.0) if unit != 1 else int),
        selection="lexicase",
        epsilon=slack and float(slack),
    )
    assert agree(found, lexicase_chances(scores, slack))


def test_the_comparison_tells_one_epsilon_from_another_and_lexicase_from_tournaments():
    scores = [[3, 0, 1], [2, 2, 2], [0, 3, 1], [1, 1, 3]]
    assert lexicase_chances(scores) == [Fraction(1, 3), 0, Fraction(1, 3), Fraction(1, 3)]
    assert not agree(counts(scores, selection="lexicase", epsilon=1), lexicase_chances(scores))
    assert not agree(counts(scores), lexicase_chances(scores))


@pytest.mark.slow
@pytest.mark.parametrize(("epsilon", "share"), [(0, 0.2), (0, 0.4), (1, 0.4), (None, 0.6), (1, 1)])
def test_a_down_sampled_generation_has_the_parents_that_the_enumeration_gives(epsilon, share):
    """Real programs on five boards, copied unchanged. The first child of each seed is one free draw."""
    world, turns = Tartarus(), (3, 4, 5, 6, 7)
    text = "(main (IF (LESS (Write (IF (LESS (Read 0) {0}) (ADD (Read 0) 1) 0) 0) {0}) 0 10))"
    programs = [read_program(text.format(each)) for each in turns]
    placed = " ".join(map(world.start_name, range(5)))
    boards = Boards(world, read_boards(placed, world))
    scores = [score_starts(ProgramAgent(each, world), boards).tolist() for each in programs]
    given = {"selection": "lexicase", "epsilon": epsilon, "boards": 5, "down_sampling": share}
    chosen = EvolutionSettings(population=5, elites=0, crossover=0, mutation=0, **given)
    evolution = Evolution(PlacedTartarus(placed=placed), chosen, VOCABULARIES["memory"], 1)
    found = np.zeros(5, int)
    for _ in range(2000):
        evolution.population = Population.of(programs)
        evolution.advance()
        found[programs.index(evolution.population.program(0))] += 1
    assert agree(found, lexicase_chances(scores, epsilon, round(5 * share)))
    assert evolution.steps == 2000 * 5 * round(5 * share) * 80


def test_tournaments_and_roulette_have_their_textbook_chances():
    scores = [[-2], [-1], [0], [3]]
    assert agree(counts(scores, tournament=3), [((n + 1) ** 3 - n**3) / 4**3 for n in range(4)])
    assert agree(counts(scores, selection="roulette"), [0, 1 / 8, 2 / 8, 5 / 8])


@pytest.mark.parametrize("parsimony", [0, 0.3, 1])
def test_parsimony_takes_the_smaller_of_two_selected_parents_that_often(parsimony):
    scores, sizes = [[1, 0, 0], [0, 1, 1], [0, 1, 1], [0, 0, 0]], [9, 5, 9, 1]
    alone = lexicase_chances(scores)
    chances = [(1 - parsimony) * each for each in alone]
    for first, second in product(range(4), repeat=2):
        chances[second if sizes[second] < sizes[first] else first] += parsimony * alone[first] * alone[second]
    assert agree(counts(scores, sizes, selection="lexicase", parsimony=parsimony), chances)


@pytest.mark.parametrize("name", SELECTIONS)
def test_every_installed_scheme_repeats_itself_favours_the_better_and_copes_with_ties(name):
    scores = np.arange(20)[:, None] + np.zeros(3)
    found = counts(scores, selection=name)
    assert (found == counts(scores, selection=name)).all() and found[10:].sum() > 0.55 * DRAWS
    assert counts(np.zeros((2, 1)), selection=name).sum() == DRAWS


@pytest.mark.parametrize("answer", [[0], [0, 2], [0, -1], [0.0, 1.0], None])
def test_a_scheme_that_chooses_no_programs_is_named(answer):
    class Odd(Selection):
        name = "odd"

        def choose(self, candidates, count, random):
            return answer or 1 / 0

    with pytest.raises(
        InputError, match="odd must choose 2 whole" if answer else "odd raised ZeroDivisionError"
    ):
        Odd(EvolutionSettings()).parents(candidates([[0], [1]]), 2, 1)
