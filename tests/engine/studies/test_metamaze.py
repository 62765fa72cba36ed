import csv
from collections import Counter

import pytest
from scipy import stats

from engine.errors import InputError
from engine.metamaze.files import read_mazes
from engine.studies.configs import make_study, preset_config, read_config, with_changes, write_config
from engine.studies.limits import planned_runs
from engine.studies.local import MemoryRows, run_locally
from engine.studies.metamaze.results import Results, success
from engine.studies.output import all_files
from engine.studies.slices import do_slice
from tests.engine.metamaze.examples import FIGURE_ONE, ORIGINAL

SMALL = {"rooms": "5,10", "doors": "3", "discovery.mazes": 2, "discovery.candidates": 300}


def study_of(**changes):
    return make_study(with_changes(preset_config("portegys"), SMALL | changes))


def run_here(study, seconds=60):
    """With no seconds, every run is saved and resumed after each step."""
    rows = MemoryRows(study.runs())
    for run in study.runs():
        done = None
        while not done or done.progress < 1:
            done = do_slice(study, run, rows.needed_by(run), done and done.checkpoint, seconds)
            rows.records[run.key] += done.records
    return rows


def outputs(study, rows):
    return {name: "".join(pieces) for name, pieces in all_files(study, rows)}


def table(files, name):
    return list(csv.DictReader(files[f"{name}.csv"].splitlines()))


@pytest.fixture(scope="module")
def files():
    return outputs(study_of(), run_here(study_of()))


def test_results_do_not_depend_on_slicing_or_processes(files):
    study = study_of()
    assert outputs(study, run_here(study, seconds=0)) == files
    assert outputs(study, run_locally(study, jobs=2)) == files


def test_a_training_does_not_depend_on_what_else_is_run(files):
    study = study_of(**{"learners": "lstm", "regimes": "context", "rooms": "10", "discovery.mazes": 1})
    (alone,) = table(outputs(study, run_here(study)), "results")
    assert any(alone.items() <= row.items() for row in table(files, "results"))


def test_exported_mazes_give_the_same_results_when_imported(files):
    study = study_of(maze_files=read_mazes(files["mazes.json"]), rooms="50")
    assert outputs(study, run_here(study))["results.csv"] == files["results.csv"]
    again = make_study(read_config(write_config(study)))
    assert again.config.maze_files == study.config.maze_files and again.runs() == study.runs()


def test_every_table_adds_up_to_the_results(files):
    def chosen(name):
        return [row for row in table(files, name) if (row["learner"], row["regime"]) == ("elman", "context")]

    correct, total = ([int(row[column]) for row in chosen("results")] for column in ("correct", "total"))
    assert total == [3 * int(row["paths"]) for row in table(files, "mazes")]
    assert float(chosen("curves")[-1]["success"]) == pytest.approx(100 * sum(correct) / sum(total), abs=1e-3)
    assert float(chosen("success")[0]["pooled"]) == pytest.approx(
        100 * sum(correct[:2]) / sum(total[:2]), abs=1e-3
    )
    assert [row["portegys"] for row in chosen("success")] == ["88.1", "56.5"]
    lengths = {len(path.rooms) for maze in read_mazes(files["mazes.json"]) for path in maze.paths}
    assert [int(row["length"]) for row in chosen("lengths")] == sorted(lengths)
    assert not [
        row for row in table(files, "results") if (row["learner"], row["regime"]) == ("qlearning", "modular")
    ]


def test_pooling_weighs_trials_and_per_maze_means_weigh_mazes():
    scores = [(1, 2), (8, 20), (6, 10), (5, 8)]
    shares = [100 * correct / total for correct, total in scores]
    assert success(scores).success == 50
    per_maze = success(scores, "per-maze")
    assert per_maze[1:3] == pytest.approx(stats.ttest_1samp(shares, 0).confidence_interval(), abs=1e-3)
    assert success(scores[:1]) == (50, None, None, 1)


@pytest.mark.parametrize(("choice", "shown"), [("original", "no"), ("always", "yes"), ("never", "no")])
def test_results_and_summary_say_whether_door_trials_had_the_entry(choice, shown):
    study = study_of(maze_files=[FIGURE_ONE], learners="elman", regimes="modular", entry_room=choice)
    rows = run_here(study)
    assert table(outputs(study, rows), "results")[0]["entry_room"] == shown
    assert ("included the entry room" in " ".join(study.summary(rows).remarks)) == (shown == "yes")


def test_an_experiment_with_no_records_has_a_summary_and_empty_tables():
    study = study_of()
    rows = MemoryRows(study.runs())
    assert study.summary(rows).rows == []
    assert table(outputs(study, rows), "success") == []


def test_a_size_with_no_solvable_maze_says_so():
    study = study_of(**{"rooms": "100", "discovery.links": 1, "discovery.candidates": 5})
    with pytest.raises(InputError, match="none of the 5 candidates with 3 doors, 100 rooms can be solved"):
        run_here(study)


def test_a_size_with_few_solvable_mazes_uses_those_and_says_so():
    study = study_of(
        **{"learners": "qlearning", "rooms": "5", "discovery.mazes": 30, "discovery.candidates": 30}
    )
    assert any("of the 30 mazes wanted" in remark for remark in study.summary(run_here(study)).remarks)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"learners": "qlearning", "regimes": "modular"}, "none of these learners"),
        ({"rooms": "1"}, "rooms: should be at least 2"),
        ({"discovery.mazes": 301}, "cannot be kept"),
        ({"doors": "12", "elman.hidden": 256, "elman.epochs": 100_000}, "training Elman on one maze"),
        ({"rooms": list(range(2, 70))}, "68 sizes"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        planned_runs(study_of(**changes))


def test_imported_mazes_are_numbered_within_their_size():
    study = study_of(maze_files=[FIGURE_ONE, *read_mazes(ORIGINAL * 2)], learners="gru", regimes="plain")
    results = table(outputs(study, run_here(study)), "results")
    assert [(row["doors"], row["maze"]) for row in results] == [("2", "0"), ("2", "1"), ("3", "0")]


@pytest.mark.slow
def test_the_authors_mazes_give_his_results(check_data):
    """Every third maze, for time; docs/metamazes.md has the figures for all."""
    folder, step = check_data / "metamaze", 3
    mazes = [maze for path in folder.glob("*.out") for maze in read_mazes(path.read_text())[::step]]
    study = study_of(maze_files=mazes, learners="elman,lstm,gru,qlearning")
    results, correct, total = Results(study.config, run_here(study)), Counter(), Counter()
    for row in csv.DictReader((folder / "recorded.csv").read_text().splitlines()):
        if int(row["maze"]) % step == 0:
            correct[row["learner"], row["regime"]] += int(row["correct"])
            total[row["learner"], row["regime"]] += int(row["total"])

    def ours(*who):
        return results.success(*who).success

    for network in ("elman", "lstm"):
        assert ours(network, "plain") >= 96
        assert ours(network, "modular") < 30
    for who, points in {
        ("elman", "context"): 10,
        ("lstm", "context"): 10,
        ("qlearning", "plain"): 4,
        ("qlearning", "context"): 4,
    }.items():
        assert ours(*who) == pytest.approx(100 * correct[who] / total[who], abs=points)
    assert min(ours("gru", "plain"), ours("gru", "context")) >= 99
