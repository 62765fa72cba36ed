"""Unseen instances, padded lessons, tuning and corridors, as parts of the metamaze study."""

import json

import pytest

from engine.errors import InputError
from engine.learners.registry import LEARNERS
from engine.learners.tuning import candidate_settings, with_settings
from engine.metamaze.files import read_mazes
from engine.studies.limits import planned_runs
from engine.studies.metamaze.config import Size
from engine.studies.metamaze.fairness import against_guessing
from engine.studies.metamaze.results import Results
from engine.studies.metamaze.walks import UnseenRecord
from tests.engine.metamaze.examples import FIGURE_ONE, ORIGINAL
from tests.engine.studies.test_findings import filled, mazes
from tests.engine.studies.test_metamaze import outputs, run_here, study_of, table

FAIR = {
    "learners": "elman,gru,mona",
    "regimes": "modular",
    "rooms": "6",
    "discovery.candidates": 20,
    "elman.epochs": 60,
    "gru.epochs": 40,
    "unseen": 12,
    "padding": {"rooms": 3, "copies": 2},
    "tuning": {"candidates": 3, "mazes": 2},
}


def files_of(**changes):
    study = study_of(**changes)
    return outputs(study, run_here(study))


@pytest.fixture(scope="module")
def files():
    return files_of(**FAIR)


def test_results_do_not_depend_on_slicing(files):
    study = study_of(**FAIR)
    assert outputs(study, run_here(study, seconds=0)) == files


def test_every_learner_meets_the_same_baselines_and_the_control_scores_nothing(files):
    rows = table(files, "results")
    assert len({(row["maze"], row["unseen_random"], row["unseen_planner"]) for row in rows}) == 2
    assert {(row["unseen_instances"], row["unseen_rote"]) for row in rows} == {("12", "0.0")}
    means = {row["walker"]: float(row["success"]) for row in table(files, "unseen")}
    own = [float(row["unseen_success"]) for row in rows if row["learner"] == "mona"]
    assert means["mona"] == pytest.approx(sum(own) / 2, abs=0.001)
    assert means["baseline-planner"] > means["baseline-rote"] == 0


def test_the_second_test_changes_nothing_in_the_first(files):
    without = files_of(**FAIR | {"unseen": 0})
    assert (without["curves.csv"], table(without, "unseen")) == (files["curves.csv"], [])


def test_mazes_with_no_chances_are_left_out_of_it_and_the_summary_says_so():
    study = study_of(maze_files=[FIGURE_ONE, *read_mazes(ORIGINAL)], learners="qlearning", unseen=5)
    rows = run_here(study)
    assert [row["unseen_instances"] for row in table(outputs(study, rows), "results")] == ["", "5"] * 2
    assert "No unseen instance was found in 1 of 2 mazes" in " ".join(study.summary(rows).remarks)


def test_each_network_has_the_same_budget_and_trains_with_its_best_candidate():
    slow_to_learn = FAIR | {"regimes": "plain", "gru.rate": 0.002, "tuning": {"candidates": 4, "mazes": 2}}
    files = files_of(**slow_to_learn)
    tried, results = table(files, "tuning"), table(files, "results")
    assert [(row["learner"], row["candidate"]) for row in tried] == [
        (n, c) for n in ("elman", "gru") for c in "0123"
    ]
    assert tried[0]["settings"] == "rate = 0.2, hidden = 25, spread = 1.0"
    given = {}
    for name in ("elman", "gru"):
        own = [row for row in tried if row["learner"] == name]
        best = max(own, key=lambda row: float(row["success"]))
        assert [row for row in own if row["chosen"] == "yes"] == [best]
        assert {row["tuned"] for row in results if row["learner"] == name} == {best["settings"]}
        given |= dict(f"{name}.{each}".split(" = ") for each in best["settings"].split(", "))
    assert any(row["chosen"] == "no" for row in tried if row["candidate"] == "0")
    by_hand = files_of(**slow_to_learn | {"tuning": {}} | given)
    for name, column in ("curves", "success"), ("results", "unseen_success"):
        assert [row[column] for row in table(by_hand, name)] == [row[column] for row in table(files, name)]


def test_tuning_never_sees_the_mazes_that_are_reported(files):
    config, size = study_of(**FAIR).config, Size(3, 6)
    seeds = [
        {each.candidate(number).metamaze.seed for number in range(each.candidates)}
        for each in (config.discovery_of(size), config.tuning_discovery(size))
    ]
    assert not seeds[0] & seeds[1]
    one = read_mazes(files["mazes.json"])[1:]
    assert files_of(**FAIR, maze_files=one)["tuning.csv"] == files["tuning.csv"]


@pytest.mark.parametrize("name", ["elman", "lstm", "gru"])
def test_candidates_cover_their_ranges_and_keep_within_the_limits(name):
    learner = LEARNERS[name](LEARNERS[name].settings_type())
    tried = [candidate_settings(learner, number) for number in range(12)]
    assert with_settings(learner, tried[0]) == learner
    for each, factor in learner.tunable.items():
        ratios = [own[each] / tried[0][each] for own in tried]
        assert 0.9 / factor < min(ratios) < factor**-0.5 < factor**0.5 < max(ratios) < 1.1 * factor
    extreme = with_settings(learner, {"rate": 1})
    assert all(with_settings(extreme, candidate_settings(extreme, number)) for number in range(50))


def test_padding_is_the_same_for_all_and_adds_only_rooms_in_which_nothing_is_asked():
    config, bare = (study_of(entry_room="always", **{"padding.rooms": rooms}).config for rooms in (5, 0))
    task, original = (each.task(FIGURE_ONE, "modular", "gru") for each in (config, bare))
    assert task == config.task(FIGURE_ONE, "modular", "mona")
    assert task.testing == original.testing
    added = set()
    for number, trial in enumerate(task.training):
        steps = original.training[number // 32].steps
        at, count = (0 if trial.path is not None else 2), len(trial.steps) - len(steps)
        assert trial.steps[:at] + trial.steps[at + count :] == steps
        assert all(
            step.door is None and step.room != FIGURE_ONE.goal for step in trial.steps[at : at + count]
        )
        added.add((at, count))
    assert added == {(at, count) for at in (0, 2) for count in range(6)}
    assert config.task(FIGURE_ONE, "context", "gru") == bare.task(FIGURE_ONE, "context", "gru")


def test_mona_holds_a_door_along_a_corridor_for_as_long_as_her_bridges_wait():
    corridors = {"discovery.layout": "corridor", "discovery.candidates": 1, "rooms": "5,10,15"}
    study = study_of(learners="mona", regimes="modular", **corridors, **{"mona.time_out": 12})
    found = outputs(study, rows := run_here(study))
    assert [(row["paths"], row["length"]) for row in table(found, "mazes")[::2]] == [
        ("1", n) for n in ("5.0", "10.0", "15.0")
    ]
    assert [float(row["pooled"]) > 60 for row in table(found, "success")] == [True, True, False]
    assert {row["portegys"] for row in table(found, "success")} == {""}
    assert "passed up to 10 rooms by Mona" in study.summary(rows).finding


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"unseen": 5, "rooms": "51"}, "up to 50 rooms, not 51"),
        ({"tuning": {"candidates": 200, "mazes": 100}}, "trainings are too many"),
        ({"padding": {"rooms": 100, "copies": 100}, "lstm.epochs": 9000}, "training LSTM on one maze"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        planned_runs(study_of(**changes))


def test_a_candidate_that_would_be_too_slow_is_refused_at_launch():
    large = {"regimes": "context", "doors": 5, "elman.hidden": 128, "elman.epochs": 100_000}
    planned_runs(study_of(**large))
    with pytest.raises(InputError, match="training Elman on one maze"):
        planned_runs(study_of(**large, tuning={"candidates": 12}))


def walked(count, reached):
    """The finding where each walker solves `reached(name, maze)` of 100."""
    study, rows = filled(mazes("gru,mona", count, regimes="plain", unseen=100), lambda *_: 50)
    for name, run in rows.runs.items():
        for maze in range(count) if run.needs else ():
            baselines = json.dumps({"planner": 90, "random": reached("random", maze), "rote": 0})
            walks = ("1" * reached(run.labels["learner"], maze)).ljust(100, "0")
            rows.records[name].append(UnseenRecord(maze, walks, baselines))
    return study.summary(rows).finding.partition("Walking alone, ")[2]


@pytest.mark.parametrize(
    ("count", "means", "said"),
    [
        (
            15,
            (20, 60, 40),
            "Mona (refined), solves 67.0%, clearly higher. The next learner is GRU at 27.0%, clearly lower.",
        ),
        (
            15,
            (20, 10, 40),
            "solves 47.0% of the unseen instances; the best learner, GRU, solves 27.0%, clearly lower.",
        ),
        (15, (20, 20, 20), "solves 27.0%, the same. The next learner is Mona (refined) at 27.0%, the same."),
        (2, (20, 60, 40), "solves 60.5%, on too few mazes to tell"),
    ],
)
def test_the_finding_on_unseen_instances_claims_only_what_its_test_shows(count, means, said):
    of = dict(zip(("gru", "mona", "random"), means, strict=True))
    assert said in walked(count, lambda name, maze: of[name] + maze)


def test_walkers_that_differ_only_by_noise_are_not_told_apart():
    said = walked(15, lambda name, maze: 30 + (maze * len(name)) % 7)
    assert said.count("not clearly different") == 2


def test_the_finding_on_delay_stops_at_a_learners_first_failure():
    settings = mazes("elman,gru,mona", 10, regimes="context", rooms="5,10,20")
    settings["discovery"] = {"layout": "corridor", "mazes": 10}
    fails_at = {"elman": 5, "gru": 10, "mona": 0}
    study, rows = filled(settings, lambda _, run: 20 if run["rooms"] == fails_at[run["learner"]] else 100)
    assert study.summary(rows).finding.endswith(
        "up to 20 rooms, the longest tried, by Mona (refined); up to 5 rooms by GRU. "
        "Not even the shortest is passed so often by Elman."
    )
    elman, gru, _ = against_guessing(Results(study.config, rows), "context", Size(3, 10))
    assert ("Elman scores higher than a guess" in elman) and ("GRU scores lower than a guess" in gru)
    study, rows = filled(settings, lambda *_: 33)
    assert "no learner passes at least 90%" in study.summary(rows).finding
