"""Estimates of time and storage, and the limits that rest on them."""

import pytest

from engine import RESULTS_VERSION
from engine.errors import ConfigError
from engine.studies.configs import make_study
from engine.studies.limits import counted_runs, planned_runs, stored_bytes
from engine.studies.local import MemoryRows
from engine.studies.searching.work import IndividualRecord
from engine.studies.slices import do_slice
from engine.studies.storage import in_bytes
from engine.studies.stored import results_version, stored_study
from tests.engine.metamaze.examples import FIGURE_ONE

CONTROLLERS = {
    "study": "tartarus",
    "agents": "controller",
    "generations": 500,
    "controller": {"states": 128, "evaluations": 100_000, "contenders": 1},
}
LARGE_LEARNERS = {"learners": "lstm", "lstm": {"blocks": 64, "hidden": 128, "epochs": 1}}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (CONTROLLERS | {"replicates": 2500}, r"would store about \d+ GB, and the limit is 5 GB"),
        ({"study": "metamaze", "discovery": {"mazes": 500}, "seed": "1,2", **LARGE_LEARNERS}, "would store"),
        ({"study": "metamaze", "doors": [12], "elman": {"hidden": 256, "epochs": 100_000}}, "training Elman"),
        (CONTROLLERS | {"replicates": 300, "controller": {"evaluations": 10**12}}, "365 days"),
    ],
)
def test_what_is_too_large_to_launch_still_opens_and_can_be_imported(config, cause):
    study = make_study(config)
    with pytest.raises(ConfigError, match=cause):
        planned_runs(study)
    assert counted_runs(stored_study(study.as_dict())) == study.runs()


def test_imported_mazes_have_a_limit_in_all(monkeypatch):
    monkeypatch.setattr("engine.studies.metamaze.config.MAX_IMPORTED_BYTES", 3000)
    assert planned_runs(make_study({"study": "metamaze", "maze_files": [FIGURE_ONE]}))
    with pytest.raises(ConfigError, match="the imported mazes take about"):
        planned_runs(make_study({"study": "metamaze", "maze_files": [FIGURE_ONE] * 20}))


def test_the_storage_estimate_is_near_what_a_search_leaves():
    study = make_study(CONTROLLERS | {"replicates": 1})
    done = do_slice(study, study.runs()[0], MemoryRows([]), None, float("inf"))
    agents = {each.program for each in done.records if isinstance(each, IndividualRecord)}
    assert stored_bytes(study) == pytest.approx(sum(map(len, agents)) + len(done.checkpoint), rel=0.3)


def test_a_longer_run_always_costs_more():
    lengths = [*range(60), *range(60, 10_001, 140)]
    costs = [make_study({"study": "tartarus", "generations": each}).runs()[3].cost for each in lengths]
    assert costs == sorted(set(costs))


def test_only_a_study_with_a_crowded_world_has_another_results_version():
    def version(**changes):
        return results_version(make_study({"study": "tartarus", "board_size": 14} | changes))

    assert version() == version(boxes=72, allow_blocks=True) == RESULTS_VERSION
    assert version(boxes=72) == version(boxes="6,72") != RESULTS_VERSION


def test_sizes_in_words():
    sizes = [in_bytes(each) for each in (0, 12_345, 999_999, 84.3e9, 1.26e12)]
    assert sizes == ["1 kB", "12 kB", "1 MB", "84 GB", "1,300 GB"]
