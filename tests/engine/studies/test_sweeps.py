import pytest

from engine.errors import InputError
from engine.studies.configs import make_study
from engine.studies.limits import planned_runs
from engine.studies.local import run_locally

SMALL = {"study": "tartarus", "agents": "memory", "replicates": 2, "generations": 2, "population": 10}


def test_conditions_are_interleaved_and_each_equals_its_own_experiment():
    sweep = make_study(SMALL | {"memory_size": "5,10", "boxes": ["auto", 3]})
    assert [run.condition for run in sweep.runs()] == [1, 2, 3, 4] * 2
    rows, table = run_locally(sweep), sweep.tables()["results"]
    assert table.columns[:4] == ("condition", "memory_size", "boxes", "agent")
    alone = make_study(SMALL | {"memory_size": 10, "boxes": 3})
    expected = [
        (4, "10", "3", *(f"c4-{cell}" if str(cell).endswith(".lisp") else cell for cell in line))
        for line in alone.tables()["results"].rows(run_locally(alone))
    ]
    assert list(table.rows(rows))[-2:] == expected
    champions = [line[table.columns.index("champion")] for line in table.rows(rows)]
    assert [name for name, _ in sweep.files(rows)] == champions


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
