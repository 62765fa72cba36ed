"""What the arena says of given scores: mastery, memory horizons, POPGym, and mean curves."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.studies.arena.curves import History, mean_curve
from engine.studies.arena.horizon import courses, horizon_of
from engine.studies.arena.matrix import Result, share_of
from engine.studies.arena.summary import placing, summarise
from engine.studies.configs import make_study
from engine.words import roughly

GP, WON, LOST = "Genetic programming", [1, 1, 1], [0, 0, 0]
LENGTHS = {"worlds": "tmaze", "tmaze": {"length": [1000, 10, 100]}}


def matrix(config, scores, used_ladder=False):
    """`scores` has those of each cell's runs, by its key."""
    study = make_study({"study": "arena", "learners": "gp,annealing,dice", "replicates": 8} | config)
    left = {key: list(own) for key, own in scores.items()}
    runs = (run for run in study.runs() if left.get(run.treatment))
    return study.matrix([Result(run, left[run.treatment].pop(0), 2 * 10**6, 9, used_ladder) for run in runs])


def along_lengths(**learners):
    scores = {
        f"tmaze-{length}-{name}": runs
        for name, own in learners.items()
        for length, runs in zip((10, 100, 1000), own, strict=True)
    }
    summary = summarise(matrix(LENGTHS, scores))
    return summary.finding, summary.remarks[0]


def test_a_horizon_names_who_never_breaks_who_breaks_and_who_never_holds():
    assert along_lengths(gp=[WON] * 3, annealing=[WON, LOST, LOST], dice=[LOST] * 3) == (
        f"In T-maze, {GP} holds out longest, up to length 1,000, the most tried.",
        f"In T-maze, {GP} holds up to length 1,000, the most tried; Annealing holds up to length 10 and "
        "breaks at 100; Dice breaks at once, at length 10.",
    )


def test_learners_that_tie_share_a_horizon_and_none_is_said_to_last_longest():
    assert along_lengths(gp=[WON, WON, LOST], annealing=[WON, [0.9, 0.9, -1], [0.89] * 3]) == (
        f"In T-maze, {GP} and Annealing hold up to length 100.",
        f"In T-maze, {GP} and Annealing hold up to length 100 and break at 1,000.",
    )


def test_a_learner_that_recovers_still_breaks_where_it_first_failed():
    assert along_lengths(gp=[WON, LOST, WON], dice=[LOST, WON, WON]) == (
        f"In T-maze, {GP} holds out longest, up to length 10.",
        f"In T-maze, {GP} holds up to length 10 and breaks at 100, yet holds at 1,000; "
        "Dice breaks at once, at length 10, yet holds at 100 and 1,000.",
    )


def test_half_of_the_runs_are_not_enough_and_single_runs_are_called_so():
    assert along_lengths(gp=[[1, 0]] * 3)[0] == "In T-maze, no learner masters even length 10."
    assert along_lengths(gp=[[1], [1], [0]])[1].endswith("breaks at 1,000. Each rests on one run.")


def test_a_missing_result_is_no_breaking_point():
    assert (
        along_lengths(gp=[WON, [], LOST])[1]
        == f"In T-maze, {GP} holds up to length 10, with no result at 100."
    )
    only_later = summarise(matrix(LENGTHS, {"tmaze-100-gp": WON}))
    assert only_later.finding == f"{GP} scores 1.00 in T-maze (length 100), over 3 runs."
    assert summarise(matrix(LENGTHS, {}))[:2] == ("No run has finished yet.", [])


@settings(max_examples=60, derandomize=True)
@given(st.lists(st.booleans(), min_size=1, max_size=7))
def test_the_breaking_point_is_the_least_setting_that_is_not_mastered(mastered):
    values = [2**power for power in range(len(mastered))]
    lost = [value for value, won in zip(values, mastered, strict=True) if not won]
    horizon = horizon_of(values, mastered)
    assert horizon.breaks_at == min(lost, default=None)
    assert horizon.holds_to == max((each for each in values if each < min(lost, default=99)), default=None)
    assert not {*horizon.recovers_at} & {*lost}


def test_paired_settings_go_along_one_course_and_crossed_ones_make_several():
    lists = {"worlds": "nback,tmaze,metamaze", "nback": {"back": [3, 31], "decks": [1, 2]}}
    lists |= {"tmaze": {"cues": [2, 4]}, "metamaze": {"doors": [3, 4]}}  # Neither varies a knob.
    found = [
        [(each.title, each.values) for each in courses(matrix(lists | {"lists": way}, {}))]
        for way in ("paired", "crossed")
    ]
    assert found == [[("N-back", [3, 31])], [("N-back (decks 1)", [3, 31]), ("N-back (decks 2)", [3, 31])]]


def test_many_tasks_get_a_tally_that_keeps_ties_and_says_where_a_ladder_was_used():
    worlds = {"worlds": "tartarus,tmaze,simon,dilemma"}
    scores = {"tmaze-gp": WON, "tmaze-annealing": WON, "simon-dice": LOST, "tartarus-gp": [9.4] * 3}
    assert summarise(matrix(worlds, scores)).finding == (
        f"Of 3 tasks, {GP} and Annealing master 1 each. No learner masters Tartarus or Simon Says (length 3)."
    )
    climbed = summarise(matrix(worlds, {"tmaze-gp": WON}, used_ladder=True))
    assert (
        climbed.finding
        == f"Of 1 task, {GP} masters 1. In T-maze, learners climbed a ladder of easier settings."
    )
    assert climbed.rows[0][0] == f"{GP} in T-maze (length 10), with a ladder"
    assert summarise(matrix(worlds, {"tmaze-gp": LOST})).finding == "No learner masters T-maze (length 10)."


def test_a_little_more_than_tit_for_tat_earns_is_no_mastery():
    (row,) = matrix({"worlds": "dilemma"}, {"dilemma-gp": [2.88] * 3, "dilemma-annealing": [2.8] * 3})
    assert [each.learner.name for each in row.masters] == ["gp"]


def test_few_tasks_get_tests_which_stay_within_each():
    spread = [n / 100 for n in range(6)]
    scores = {"tmaze-dice": [each - 0.5 for each in spread], "tmaze-gp": spread, "simon-gp": [-0.9, -0.7]}
    summary = summarise(matrix({"worlds": "tmaze,simon"}, scores))
    assert summary.finding.startswith(f"{GP} scores higher than Dice in T-maze (length 10): 0.0")
    assert summary.finding.endswith(f"{GP} scores -0.80 in Simon Says (length 3), over 2 runs.")
    assert summary.remarks == []


@pytest.mark.parametrize(
    ("ours", "said"),
    [
        ([0.9, 0.8, 0.7, 0.6, 0.5], f"{GP} scores higher than the best baseline, Dice"),
        ([0.0, 0.1, 0.2, 0.3, 0.4], f"{GP} scores the same as the best baseline, Dice"),
        ([0.1, 0.1, 0.2, 0.3, 0.4], f"It is not clear that {GP} differs from the best baseline, Dice"),
        ([1], f"There are too few runs to tell {GP} from the best baseline, Dice"),
    ],
)
def test_a_cell_is_tested_against_the_best_baseline(ours, said):
    scores = {"tmaze-gp": ours, "tmaze-dice": [0.0, 0.1, 0.2, 0.3, 0.4], "tmaze-reactive": [-0.1] * 5}
    (row,) = matrix({"worlds": "tmaze", "learners": "gp,reactive,dice"}, scores)
    first, second = placing(row, row.standings[0])
    assert first.endswith("The best possible is 1.00.") and second.startswith(said)
    assert row.ends == (pytest.approx(0.2), 1)


def test_popgyms_scores_stand_beside_its_own_tasks_alone():
    tasks = {"worlds": "nback", "lists": "paired", "nback": {"back": [3, 31, 63], "decks": [1, 2, 3]}}
    scores = {"nback-3-1-gp": WON, "nback-31-2-gp": [1, 0.8, -1], "nback-63-3-gp": [1, 0.19, 0.19]}
    summary = summarise(matrix(tasks, scores))
    assert summary.finding.endswith("best learner here is above on 1, level on 1 and below on 1.")
    said = "scores 0.80, and the median run took 2 million steps. POPGym calls the task RepeatPrevious Medium"
    assert any(said in remark and "published as 0.789" in remark for remark in summary.remarks)
    other = summarise(matrix(tasks | {"nback": {"back": 31, "decks": 1}}, {"nback-gp": WON}))
    assert "POPGym" not in " ".join([other.finding, *other.remarks])


def test_a_share_stays_on_its_bar_even_if_the_baseline_is_perfect():
    assert [share_of(score, -0.5, 1) for score in (-1, -0.5, 0.25, 1)] == [0, 0, 0.5, 1]
    assert [share_of(score, 1, 1) for score in (0.5, 1)] == [0, 1]


def test_a_run_that_ends_early_stays_in_the_mean_and_one_under_way_does_not():
    slow = History([10, 100, 10_000], [0, 0, 0.5], True)
    ended, going = (mean_curve([History([1, 100], [0, 1], has), slow], 0, 1) for has in (True, False))
    assert (ended.x[0], ended.x[-1]) == (10, 10_000)
    assert (ended.mean[0], ended.mean[-2], ended.mean[-1], ended.results[-1]) == (0, 0.5, 0.75, 2)
    assert (going.mean[-1], going.results[-1]) == (0.5, 1)
    assert mean_curve([History([7], [1], True)], 0, 1).mean.tolist() == [1]


def test_large_counts_are_put_in_words():
    counts = 12, 99_949, 999_999, 580_400_000, 3.14159e9
    assert list(map(roughly, counts)) == ["12", "99,900", "1 million", "580 million", "3.14 billion"]
