"""The test behind every verdict: against enumeration, and in seeded simulations."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from engine.studies.comparing import Contrast, Sample, Verdict, compare
from engine.studies.statistics import estimate
from engine.studies.study import Group, Scale
from engine.studies.sweep_summary import effects

RUNS, MAZES = Scale(), Scale(unit="maze", is_paired=True)
SHAPES = {  # Each has a standard deviation of 1.
    "normal": lambda random, size: random.normal(size=size),
    "skewed": lambda random, size: random.exponential(size=size),
    "tied": lambda random, size: (random.random(size) < 0.2) / 0.4,
}
SIZES = (2, 3, 4, 6, 10, 20, 50)
small = st.lists(st.integers(0, 4), min_size=2, max_size=6)


def sample(values, scale=RUNS, name="a", group=0):
    units = [str(n) if scale.is_paired else f"{name}{n}" for n in range(len(values))]
    return Sample(Group(str(group), f"Group {group}", group), scale, list(map(float, values)), units)


def contrast(ours, theirs, scale=RUNS):
    return Contrast.of(sample(ours, scale, "a"), sample(theirs, scale, "b"))


def one(ours, theirs, scale=RUNS):
    return compare([contrast(ours, theirs, scale)])[0]


def two_sided(statistics, real):
    above, below = (np.mean(side * (np.array(statistics) - real) >= -1e-9) for side in (1, -1))
    return min(1, 2 * min(above, below))


def enumerated_apart(ours, theirs):
    return two_sided([sum(chosen) for chosen in combinations([*ours, *theirs], len(ours))], sum(ours))


def enumerated_paired(gaps):
    return two_sided([np.dot(signs, gaps) for signs in product((1, -1), repeat=len(gaps))], sum(gaps))


@given(small, small)
def test_small_groups_agree_with_enumeration(ours, theirs):
    test = contrast(ours, theirs).test
    assert test.permutation_p() == pytest.approx(enumerated_apart(ours, theirs))
    assert test.p() == test.permutation_p() or len(ours) != len(theirs)


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=10), st.integers(0, 200))
def test_a_few_untied_pairs_agree_with_enumeration_among_any_number_of_ties(gaps, ties):
    padded = [0] * ties + gaps
    assert one(padded, [0] * len(padded), MAZES).judgement.p == pytest.approx(enumerated_paired(gaps))


@given(st.lists(st.integers(-9, 9), min_size=6, max_size=9).filter(any))
def test_an_interval_ends_where_enumeration_begins_to_reject(gaps):
    low, high = one(gaps, [0] * len(gaps), MAZES).interval
    rejects = [enumerated_paired(np.subtract(gaps, at)) < 0.05 for at in (low - 1e-4, low + 1e-4)]
    rejects += [enumerated_paired(np.subtract(gaps, at)) < 0.05 for at in (high - 1e-4, high + 1e-4)]
    assert rejects == [True, False, False, True] or low == high


def test_ties_get_their_exact_p():
    four_of_fifty = one([100] * 50, [0] * 4 + [100] * 46, MAZES)
    assert (four_of_fifty.judgement.p, four_of_fifty.verdict) == (0.125, Verdict.UNCLEAR)
    assert one([1, 1, 1], [2, 2, 2]).judgement.p == 0.1
    # Unpaired, among hundreds: the four failures all fall in one group about one time in eight.
    assert one([100] * 300, [0] * 4 + [100] * 296).judgement.p == pytest.approx(0.124, abs=0.01)


def test_three_replicates_are_too_few_and_show_no_interval():
    gap = one([1.2, 1.3, 1.4], [1.0, 1.1, 1.15])
    assert (gap.verdict, gap.interval, gap.needed) == (Verdict.TOO_FEW, None, 4)
    assert gap.size == pytest.approx(0.65 / 3)


@pytest.mark.parametrize("scale", [RUNS, MAZES])
@pytest.mark.parametrize("tests", [1, 3, 39])
def test_as_many_results_as_it_asks_for_can_tell_and_one_fewer_cannot(scale, tests):
    def verdict(count):
        return compare([contrast(np.arange(count) + 100, np.arange(count) / 2, scale)] * tests)[0]

    needed = verdict(1).needed
    assert [verdict(n).verdict for n in (needed - 1, needed)] == [Verdict.TOO_FEW, Verdict.HIGHER]


def test_the_same_means_identical():
    assert one([100] * 3, [100] * 5).verdict == one([1, 2], [2, 1]).verdict == Verdict.SAME
    assert one([7], [7]).verdict == Verdict.SAME
    assert one([1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1], MAZES).verdict == Verdict.UNCLEAR
    assert one([1, 2, 3, 6], [3, 3, 3, 3]).verdict == Verdict.UNCLEAR
    assert one([9], range(60)).verdict == Verdict.TOO_FEW


def test_holm_by_hand():
    gaps = [[1] * count + [0] * (10 - count) for count in (6, 9, 8, 2)]
    judged = compare([contrast(each, [0] * 10, MAZES) for each in gaps])
    assert [each.judgement.holm_p for each in judged] == [2 * 2 / 64, 4 * 2 / 512, 3 * 2 / 256, 0.5]
    assert [each.verdict for each in judged] == ["not clear", "higher", "higher", "not clear"]


def test_pairing_finds_a_small_steady_gain_in_any_order():
    before, after = sample([0, 20, 40, 60, 80, 90], MAZES), sample([1, 22, 43, 64, 85, 96], MAZES)
    (paired,) = compare(
        [Contrast.of(after._replace(values=after.values[::-1], units=after.units[::-1]), before)]
    )
    assert (paired.size, paired.contrast.effect, paired.judgement.p) == (3.5, 1, 2 / 64)
    assert one(after.values, before.values).judgement.p > 0.5


def test_a_maze_or_two_in_common_does_not_shrink_a_comparison_to_those():
    theirs = sample(range(10), MAZES)._replace(units=["0", "1", *"abcdefgh"])
    assert Contrast.of(sample(range(10), MAZES), theirs).sizes == (10, 10)


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 3)), min_size=1, max_size=30),
    st.lists(st.integers(0, 3), max_size=4),
    st.sampled_from([RUNS, MAZES]),
    st.integers(0, 50),
)
def test_verdict_interval_and_p_never_disagree_whichever_group_is_the_reference(pairs, more, scale, among):
    ours, theirs = [each for each, _ in pairs], [each for _, each in pairs] + more
    gap, mirrored = (compare([contrast(*both, scale)], among)[0] for both in ((ours, theirs), (theirs, ours)))
    low, high = gap.interval or (0, 0)
    assert (low > 0, high < 0) == (gap.verdict == "higher", gap.verdict == "lower")
    assert gap.judgement.is_clear == (gap.judgement.holm_p < 0.05)
    assert gap.judgement.is_clear == mirrored.judgement.is_clear
    assert not gap.interval or low - 1e-6 <= gap.size <= high + 1e-6


def test_large_groups_meet_students_t():
    ours, theirs = np.random.default_rng(1).normal(size=(2, 90))
    assert one(ours, theirs).interval == pytest.approx(
        stats.ttest_ind(ours, theirs).confidence_interval(), abs=0.01
    )
    assert one(ours, theirs, MAZES).interval == pytest.approx(
        stats.ttest_rel(ours, theirs).confidence_interval(), abs=0.01
    )


@given(st.lists(st.integers(0, 1000), min_size=2, max_size=30, unique=True))
def test_the_interval_of_a_mean_is_students(values):
    assert estimate(values).interval == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_the_interval_of_a_percentage_stays_within_it():
    assert str(estimate([0, 100], 0, 100)) == "50.00 (0.00 to 100.00)"
    assert str(estimate([100, 100], 0, 100)) == "100.00 (all equal)"


def report(what, shares):
    print(what, {key: round(float(share), 3) for key, share in shares.items()})
    return np.array(list(shares.values()))


@pytest.mark.slow
@pytest.mark.parametrize("scale", [RUNS, MAZES], ids=["unpaired", "paired"])
@pytest.mark.parametrize("shape", SHAPES)
class TestSimulation:
    """The share from six a group up must be within 6%. One alone may stray by its sampling error."""

    def test_with_no_difference_few_tables_and_sweeps_claim_one(self, shape, scale):
        random = np.random.default_rng(12)

        def draw(size, groups):
            common = SHAPES[shape](random, size) if scale.is_paired else 0  # Some mazes are harder for all.
            return [common + SHAPES[shape](random, size) for _ in range(groups)]

        def table(size, groups):
            reference, *others = draw(size, groups)
            return any(
                gap.judgement.is_clear
                for gap in compare([contrast(each, reference, scale) for each in others])
            )

        def sweep(size):
            by_group = [draw(size, 3) for _ in range(2)]
            results = [
                (
                    {"x": str(at)},
                    [sample(own[at], scale, str(at), group) for group, own in enumerate(by_group)],
                )
                for at in range(3)
            ]
            return any(effect.is_clear for effect in effects(results))

        for name, tries, claims in (
            ("two groups", 1000, lambda size: table(size, 2)),
            ("four groups", 300, lambda size: table(size, 4)),
            ("sweeps", 200, sweep),
        ):
            shares = report(name, {size: np.mean([claims(size) for _ in range(tries)]) for size in SIZES})
            assert shares[SIZES.index(6) :].mean() <= 0.06
            assert shares.max() <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / tries)

    def test_a_shift_of_one_and_a_half_deviations_is_found_at_ten_a_group(self, shape, scale):
        random = np.random.default_rng(13)
        draws = SHAPES[shape](random, (1000, 2, 10))
        found = np.mean([one(ours + 1.5, theirs, scale).verdict == Verdict.HIGHER for ours, theirs in draws])
        # The aim is 80%. Over all 66 outcomes of ten tied pairs, the exact share falls just short, at 79.8%.
        assert report("found", {10: found}) >= (0.78 if shape == "tied" and scale.is_paired else 0.8)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [RUNS, MAZES], ids=["unpaired", "paired"])
def test_intervals_cover_the_true_difference(scale):
    random = np.random.default_rng(14)
    designs = [(size, size, 1) for size in SIZES if size >= (6 if scale.is_paired else 4)]
    designs += [] if scale.is_paired else [(3, 12, 1), (4, 20, 3), (20, 4, 3), (10, 10, 2)]

    def covers(ours, theirs, spread):
        low, high = one(random.normal(1, spread, ours), random.normal(0, 1, theirs), scale).interval
        return low <= 1 <= high

    assert (
        report("covered", {each: np.mean([covers(*each) for _ in range(1500)]) for each in designs}).min()
        >= 0.93
    )
