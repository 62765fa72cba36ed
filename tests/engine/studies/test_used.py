import contextlib

import pytest

from engine.errors import ConfigError
from engine.settings import declared_settings
from engine.studies.configs import make_study, with_changes
from engine.studies.local import run_locally
from engine.studies.used import uploaded_mazes, used_settings
from tests.engine.metamaze.examples import FIGURE_ONE

SMALL = {"study": "tartarus", "agents": "memory", "replicates": 1, "generations": 2}
MAZES = {"study": "metamaze", "learners": "qlearning", "regimes": "context", "maze_files": [FIGURE_ONE]}
CASES = {
    "bred": (SMALL | {"population": 30}, "tournament", "annealing.evaluations"),
    "annealed": (
        SMALL | {"search": "annealing", "annealing": {"evaluations": 1000}},
        "memory_size",
        "boards",
    ),
    "controller": (
        SMALL | {"agents": "controller", "controller": {"evaluations": 100_000, "states": 2}},
        "controller.states",
        "search",
    ),
    "uploaded": (MAZES, "qlearning.rate", "discovery.mazes"),
    "swept": (SMALL | {"search": "generational, annealing"}, "annealing.evaluations", "controller.states"),
}


@pytest.mark.parametrize(("config", "used", "unused"), CASES.values(), ids=CASES)
def test_an_experiment_uses_some_settings_and_not_others(config, used, unused):
    names = used_settings(make_study(config))
    assert used in names and unused not in names


def test_an_upload_is_described_by_its_own_sizes():
    assert uploaded_mazes(make_study(MAZES)) == "1 of 3 doors, 4 rooms"
    assert uploaded_mazes(make_study(MAZES | {"maze_files": []})) == uploaded_mazes(make_study(SMALL)) == ""


def results(config):
    study = make_study(config)
    return list(study.tables()["results"].rows(run_locally(study)))


@pytest.mark.slow
@pytest.mark.parametrize("case", ["bred", "annealed", "controller", "uploaded"])
def test_no_result_depends_on_a_setting_that_is_called_unused(case):
    config = changed = CASES[case][0]
    study = make_study(config)
    unused = {name for name, _ in declared_settings(type(study.config))} - set(used_settings(study))
    for name in sorted(unused):
        value = study.config.value_of(name)
        if isinstance(value, int | float):
            other = (not value) if isinstance(value, bool) else type(value)(value * 0.7)
            with contextlib.suppress(ConfigError):
                make_study(trial := with_changes(changed, {name: other}))
                changed = trial
    assert make_study(changed) != study
    assert results(changed) == results(config) != []
