import numpy as np
import pytest
from scipy import stats

from engine.errors import InputError
from engine.studies.comparing import Sample, compare, holm
from engine.studies.configs import make_study
from engine.studies.limits import planned_runs
from engine.studies.local import run_locally
from engine.studies.study import Group

SMALL = {"study": "tartarus", "agents": "memory", "replicates": 2, "generations": 2, "population": 10}


def sample(values, problems=None):
    return Sample(Group("", "", 0), list(map(float, values)), problems or [None] * len(values))


def test_conditions_are_interleaved_and_each_equals_its_own_experiment():
    sweep = make_study(SMALL | {"memory_size": "5,10", "boxes": ["auto", 3]})
    assert [run.condition for run in sweep.runs()] == [1, 2, 3, 4] * 2
    rows, table = run_locally(sweep), sweep.tables()["results"]
    assert table.columns[:4] == ("condition", "memory_size", "boxes", "agent")
    alone = make_study(SMALL | {"memory_size": 10, "boxes": 3})
    expected = [
        (4, "10", "3", *line[:-1], f"c4-{line[-1]}")
        for line in alone.tables()["results"].rows(run_locally(alone))
    ]
    assert list(table.rows(rows))[-2:] == expected
    assert [name for name, _ in sweep.files(rows)] == [line[-1] for line in table.rows(rows)]


def test_a_nested_setting_can_be_swept_and_a_list_of_one_value_is_no_sweep():
    assert make_study({"study": "metamaze", "elman": {"hidden": [5, 10]}}).describe(2) == "elman.hidden = 10"
    assert make_study(SMALL | {"population": "10, 10,"}) == make_study(SMALL)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"generations": "1,000"}, "generations: a comma makes a list"),
        ({"memory_size": [5, 2]}, "memory_size: should be at least 3"),
        ({"seed": list(range(100_000))}, "100,000 conditions; the limit is 200"),
        ({"seed": list(range(200)), "replicates": 2000}, "more than 20,000 runs"),
    ],
)
def test_a_bad_sweep_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        planned_runs(make_study(SMALL | changes))


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_independent_groups_by_hand():
    higher, same, lone = compare(
        sample([1, 2, 3, 4]), [sample([5, 6, 7, 8]), sample([1, 2, 3, 4]), sample([9])]
    )
    assert (higher.pairs, higher.difference, higher.effect) == (0, 4, 1)
    assert (higher.p, higher.holm_p) == pytest.approx((2 / 70, 4 / 70))
    assert (same.effect, same.holm_p, lone) == (0, 1, None)


def test_pairing_finds_a_small_steady_gain_in_any_order():
    mazes = list("abcdef")
    before, after = [0, 20, 40, 60, 80, 90], [1, 22, 43, 64, 85, 96]
    (paired,) = compare(sample(before, mazes), [sample(after[::-1], mazes[::-1])])
    assert (paired.pairs, paired.difference, paired.effect, paired.p) == (6, 3.5, 1, 2 / 64)
    assert compare(sample(before), [sample(after)])[0].p > 0.5


def test_groups_with_no_spread_do_not_differ():
    for problems in (None, list("abc")):
        (gap,) = compare(sample([100] * 3, problems), [sample([100] * 3, problems)])
        assert gap[1:] == (0, 0, 0, 0, 1, 1)


def test_the_interval_agrees_with_scipys_bootstrap():
    first, second = np.random.default_rng(1).exponential(1, (2, 60))
    (gap,) = compare(sample(first), [sample(second)])
    theirs = stats.bootstrap(
        (second, first), lambda a, b, axis: a.mean(axis) - b.mean(axis), method="percentile", rng=1
    )
    assert (gap.low, gap.high) == pytest.approx(theirs.confidence_interval, abs=0.04)
