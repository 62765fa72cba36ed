"""Sentences, held against the tables that they stand above."""

import re
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.examples import example_table
from engine.inside.damage import DamageRecord
from engine.learners.program import door_holders, memory_finding
from engine.playing.agent import Anatomy
from engine.studies.analysis.summary import damage_finding
from engine.studies.comparing import Contrast, compare, samples
from engine.studies.configs import make_study
from engine.studies.findings import finding, span
from engine.studies.local import MemoryRows
from engine.studies.metamaze.mazes import MazeRecord
from engine.studies.metamaze.published import SIZES, archived_success, pooled_archive
from engine.studies.metamaze.results import Results
from engine.studies.metamaze.runs import TrainingRecord
from engine.studies.metamaze.summary import entry_room_remark, forgetting
from engine.studies.searching.work import ChampionRecord
from engine.studies.statistics import estimate
from engine.studies.study import Scale
from engine.studies.sweep_summary import pooled
from engine.studies.tartarus.teller import memory_takeover
from engine.tartarus.agents import SENSORS
from engine.words import figure, percent

NUMBER = r"[+−]?\d+(?:\.\d+)?"
EVIDENCE = re.compile(
    rf"({NUMBER}) against ({NUMBER}), (?:a difference of ({NUMBER})|a tie on average) \((.*?)\)"
)


def filled(settings, score):
    """A study whose run, or whose learner on a maze, scores `score(config, labels)`; None is unfinished."""
    study = make_study(settings)
    rows = MemoryRows(study.runs())
    for name, run in rows.runs.items():
        config = study.conditions()[run.condition].config
        if config.study == "tartarus":
            value = score(config, run.labels)
            true, fitness = value if isinstance(value, tuple) else (value, value)
            rows.records[name] = (
                [] if value is None else [ChampionRecord(0, fitness, true, 0, 297_040, 9, "")]
            )
        elif not run.needs:
            numbers = range(config.discovery.mazes)
            rows.records[name] = [MazeRecord(maze, 1, 2 + maze, f"{run.key} {maze}") for maze in numbers]
        else:
            numbers = range(first := run.labels["first_maze"], min(first + 25, config.discovery.mazes))
            passed = [(maze, round(100 * score(config, run.labels | {"maze": maze}))) for maze in numbers]
            rows.records[name] = [TrainingRecord(*each, 10_000, "[]", "[]", "{}") for each in passed]
    return study, rows


def summary(settings, score):
    study, rows = filled(settings, score)
    return study.summary(rows)


def tartarus(agents="memory", replicates=10, **more):
    return {"study": "tartarus", "agents": agents, "replicates": replicates, **more}


def mazes(learners, count=15, **more):
    return {
        "study": "metamaze",
        "learners": learners,
        "rooms": 5,
        "doors": 3,
        "discovery": {"mazes": count},
        **more,
    }


def test_without_bridges_modular_falls_and_plain_is_a_tie():
    def score(config, run):
        return 34 + run["maze"] - 7 if run["regime"] == "modular" and not config.mona.highest_level else 100

    said = summary(mazes("mona", mona={"highest_level": "0, 1"}), score)
    assert said.finding.startswith(
        "Mona, modular scores higher with mona.highest_level = 1 than with mona.highest_level = 0: "
        "100.00 against 34.00, a difference of +66.00 (95% interval +63."
    )
    assert said.finding.endswith(
        "Every condition gives identical results for Mona, plain; and Mona, context."
    )
    assert [row[0] for row in said.rows] == [
        *(f"Mona, modular · mona.highest_level = {level}" for level in (0, 1)),
        *(f"Mona, {regime} · every condition" for regime in ("plain", "context")),
    ]
    assert said.columns[1:3] == ["Mazes", "Percent passed in a maze, mean"]


def test_a_sweep_leads_with_the_learner_that_its_setting_belongs_to():
    def score(config, run):
        return config.program.rounds + run["maze"] if run["learner"] == "program" else 99 - run["maze"]

    said = summary(mazes("elman,lstm,program", regimes="plain", program={"rounds": [5, 50]}), score)
    assert said.finding.startswith("Program, plain scores higher with program.rounds = 50")
    assert said.rows[0][0].startswith("Program") and len(said.columns) == 4


def test_identical_conditions_and_single_runs_get_no_winner():
    same = summary(tartarus(elites=[0, 1]), lambda config, run: run["replicate"])
    assert same.finding == "Every condition gives identical results for Memory."
    single = summary(tartarus(replicates=1, elites=[0, 1]), lambda config, run: 1 + config.elites)
    assert single.finding == (
        "For Memory, there are too few runs to tell elites = 1 from elites = 0: 2.00 against 1.00, "
        "a difference of +1.00 (it takes at least 3 more runs, 4 in all)."
    )


@pytest.mark.parametrize(
    ("means", "words"),
    [
        ((1, 5, 9), "the best scores higher than the runner-up, elites = 1: 9.55 against 5.55"),
        ((1, 8.9, 9), "it is not clear that the best differs from the runner-up, elites = 1"),
        ((1, 9, 9), "with elites = 1 or 2 than with elites = 0.*2 conditions tie for the best"),
    ],
)
def test_the_best_is_tested_against_the_runner_up(means, words):
    said = summary(
        tartarus(elites=[0, 1, 2]), lambda config, run: means[config.elites] + run["replicate"] / 10
    )
    assert re.search(words, said.finding)


def test_runs_that_an_idle_setting_repeats_count_once():
    settings = tartarus(replicates=3, boards=[10, 40], annealing={"contenders": [1, 2, 3]})
    study, rows = filled(settings, lambda config, run: config.boards / 10 + run["replicate"] / 5)
    at_ten = pooled(study.effects(rows)[0], "boards")["10"]
    assert (len(at_ten.values), round(at_ten.estimate.margin, 2)) == (3, 0.5)
    assert "annealing.contenders alone gives identical results" in study.summary(rows).remarks[0]
    seeds, rows = filled(
        tartarus(replicates=3, boards=[10, 40], seed=[1, 2]), lambda config, run: config.seed
    )
    assert len(pooled(seeds.effects(rows)[0], "boards")["10"].values) == 6


def test_boards_with_different_top_scores_are_not_ranked():
    said = summary(
        tartarus(board_size=[6, 10]), lambda config, run: config.board_size + run["replicate"] / 10
    )
    assert "not ranked or tested" in said.finding and "higher" not in said.finding


def test_one_maze_of_fifty_is_not_every_result():
    study, rows = filled(
        mazes("elman,lstm", 50, regimes="plain"),
        lambda _, run: 100 * (run["maze"] or run["learner"] == "lstm") and 100,
    )
    (gap,) = compare([Contrast.of(*samples(study, rows)[::-1])])
    assert gap.contrast.tally == (1, 49, 0)
    assert finding("LSTM", "Elman", gap).startswith(
        "It is not clear that LSTM differs from Elman: 100.00 against 98.00"
    )


def tellers_runs():
    runs = {(run["agent"], int(run["replicate"])): run for run in example_table("teller")}
    return lambda _, run: tuple(
        float(runs[run["agent"], run["replicate"]][each]) for each in ("true_score", "best_fitness")
    )


def test_tellers_claims_are_met_like_for_like():
    said = summary({"study": "tartarus"}, tellers_runs())
    assert re.match(
        r"Memory scores higher than Reactive: 3.18 against 0.94, .* That is 3.4 times the true score",
        said.finding,
    )
    sixfold, dice, adf, _, random, _, with_adf = said.remarks
    assert sixfold.endswith("sixfold in best fitness; here that ratio is 3.1.")
    assert "Memory scores higher than Random: 3.18 against 2.74" in dice  # As the guide says.
    assert "It is not clear that Memory + ADF differs from Memory" in adf
    assert "under 1" in random and "clearly higher" in random
    assert "ours is 3.48" in with_adf and "close" not in with_adf
    assert "cannot be compared" in summary({"study": "tartarus", "generations": 9}, tellers_runs()).remarks[3]


def test_a_score_never_reads_as_the_bound_or_as_perfect():
    said = summary(tartarus("controller", 1), lambda config, run: 9.9856)
    assert (
        said.finding == "Controller scores 9.986 points a board, in one run." and said.rows[0][2] == "9.986"
    )
    assert [percent(each) for each in (99.97, 100, 0.04, 68.9)] == ["99.97", "100.0", "0.04", "68.9"]
    assert figure(3.151, 3.149) == "3.151"


@pytest.mark.parametrize(
    ("scores", "count", "words"),
    [
        ((68.9, 20), 15, "Elman passes 68.9% of the trials; next is LSTM at 20.0%, clearly lower."),
        ((68.9, 68.9), 15, "Elman and LSTM tie at 68.9% of the trials."),
        ((95, 90), 15, "Elman and LSTM pass at least 90% of the trials."),
        (
            (89.96, 95),
            2,
            "LSTM passes 95.0% of the trials; next is Elman at 89.96%, on too few mazes to tell",
        ),
    ],
)
def test_the_maze_headline_has_the_tables_figures(scores, count, words):
    said = summary(
        mazes("elman,lstm", count, regimes="plain"), lambda _, run: scores[run["learner"] == "lstm"]
    )
    assert said.finding.startswith(f"In plain mazes, {words}")


def test_forgetting_is_claimed_only_for_a_learner_that_forgets():
    settings = mazes("elman,lstm", 20, regimes="context")
    study, rows = filled(
        settings, lambda _, run: 90 - (4 * run["maze"] if run["learner"] == "elman" else run["maze"] % 2)
    )
    _, elman, lstm = forgetting(Results(study.config, rows), study.samples(rows))
    assert elman.startswith("Elman on long paths scores lower than Elman on short ones: 32.00 against 72.00")
    assert lstm.startswith("LSTM on long paths scores the same")


@pytest.mark.parametrize(("learner", "verb"), [("mona", "included"), ("gru", "left out")])
def test_the_entry_room_remark_names_a_lone_learner(learner, verb):
    remark = entry_room_remark(make_study(mazes(learner)).config)
    assert re.fullmatch(
        f"Modular door trials {verb} the entry room for \\w+. In the original study only Mona's included it.",
        remark,
    )


def test_portegys_values_are_given_for_any_of_his_sizes_and_spoken_of_only_then():
    for learner, regime in [
        (name, regime)
        for name in ("elman", "lstm", "mona", "qlearning")
        for regime in ("plain", "context", "modular")
    ][:-1]:
        assert pooled_archive(learner, regime, SIZES) == pytest.approx(
            archived_success(learner, regime, SIZES), abs=0.101
        )
    his, other = (
        summary(mazes("mona", regimes="context", rooms=rooms), lambda *_: 90) for rooms in ([5, 10], [5, 7])
    )
    assert (his.rows[0][1], other.rows[0][1]) == ("90.0 (Portegys 96.6)", "90.0")
    assert "Portegys' values" in his.remarks[-1] and "Portegys has no value" in other.remarks[-1]


def test_a_takeover_counts_from_when_the_majority_lasts():
    lasting, lost = (range(4), np.array([0.6, 0.4, 0.7, 0.9])), (range(2), np.array([0.6, 0.499]))
    first, second = memory_takeover({"reactive": lost, "memory": lasting, "memory-adf": lost})
    assert first.endswith("majority from generation 2 on.")
    assert second.endswith("49.9% in generation 1, which is no majority.")


def test_a_part_counts_under_either_harm_and_only_if_its_loss_is_clear():
    def said(*losses):
        return damage_finding(
            [
                DamageRecord("sensor", 1, harm, 1, *loss)
                for harm, loss in zip(("noise", "zero"), losses, strict=True)
            ],
            1000,
            Anatomy((), SENSORS, has_states=False),
        )

    assert said((-1, 0.02), (0.4, 0.02)) == (
        "It clearly relies on 1 of its 8 sensors, but on no single memory cell. "
        "The largest loss measured is 0.40 points a board, when UpperMiddle is stuck at zero."
    )
    assert "noise or UpperMiddle is stuck" in said((0.4, 0.02), (0.4, 0.02))
    assert said((0.4, 0.39), (0, 0.3)).startswith("No single part")
    assert said((0, 0), (0, 0)).startswith("No single part")
    alone = damage_finding(
        [DamageRecord("sensor", 0, "zero", 1, 0.4, 0.02)], 1000, Anatomy((), ("Card",), False)
    )
    assert alone.startswith("It clearly relies on its one sensor, but on no single memory cell. ")


@pytest.mark.parametrize(
    ("cells", "holders", "words"),
    [
        (
            [[0, 0, 1], [4, 4, 4]],
            [],
            "only in part: it is the same after doors 0 and 1. .* cell 0 has 0, 0, 1.$",
        ),
        ([[0, 0, 1], [2, 0, 1]], [1], "^Cell 1 holds the door. .* cell 1 has 2, 0, 1.$"),
        ([[0, 0, 1], [0, 1, 1]], [], "^No single cell holds the door, but several do together"),
        ([[3, 3, 3]], [], "^No cell holds the door"),
        ([[3]], [], "^$"),
    ],
)
def test_a_cell_holds_the_door_only_if_it_tells_all_doors_apart(cells, holders, words):
    memories = np.array(cells, np.uint8).T
    assert door_holders(memories) == holders
    assert re.search(words, memory_finding(memories))


def number(text):
    return float(text.replace("−", "-"))


def assert_true_of(sentence, ours, theirs):
    """The figures are those of the two groups, and the words are those that the figures allow."""
    if re.search("the same|identical", sentence):
        assert sorted(ours) == sorted(theirs) or len({*ours, *theirs}) == 1
        return
    first, second, gap, sureness = EVIDENCE.search(sentence).groups()
    shown = [number(first), number(second), number(gap or "0")]
    assert shown == pytest.approx([fmean(ours), fmean(theirs), fmean(ours) - fmean(theirs)], abs=0.0051)
    low, high = map(number, re.findall(NUMBER, sureness)[-2:]) if "interval" in sureness else (0, 0)
    assert ("scores higher" in sentence, "scores lower" in sentence) == (low > 0, high < 0)
    assert ("too few" in sentence) == ("interval" not in sureness)
    assert (first == second) == (abs(fmean(ours) - fmean(theirs)) < 1e-9)
    assert min(len(ours), len(theirs)) > 1 or "too few" in sentence


@st.composite
def tables(draw, rows):
    """Scores with many ties, some rows repeated, and some far apart."""
    count = draw(st.integers(1, 9))
    row = st.builds(
        np.add,
        st.lists(st.sampled_from([0, 0.5, 2]), min_size=count, max_size=count),
        st.sampled_from([0, 0, 3, 6]),
    )
    kinds = draw(st.lists(row, min_size=1, max_size=rows))
    return [draw(st.sampled_from(kinds)).tolist() for _ in range(rows)]


@given(tables(6))
def test_every_sentence_of_a_sweep_is_true_of_its_table(table):
    scores = {"Reactive": table[:3], "Memory": table[3:]}
    settings = tartarus("reactive,memory", len(table[0]), elites=[0, 1, 2])
    said = summary(
        settings, lambda config, run: scores[run["agent"].title()][config.elites][run["replicate"] - 1]
    )
    for name, _, mean, _ in said.rows:
        label, _, condition = name.partition(" · ")
        for at in range(3) if condition == "every condition" else [int(condition[-1])]:
            assert float(mean) == pytest.approx(fmean(scores[label][at]), abs=0.0051)
    sentences = re.split(r"(?<=\.) (?=[A-Z])", " ".join([said.finding, *said.remarks]))
    assert all(any(label in sentence for sentence in sentences) for label in scores)
    for sentence in sentences:
        for label, own in (each for each in scores.items() if each[0] in sentence):
            best, named = (
                max(map(fmean, own)),
                [own[int(at)] for at in re.findall(r"elites = (\d)", sentence)],
            )
            if sentence.startswith("Every condition"):
                assert len({tuple(sorted(each)) for each in own}) == 1
            elif "beats the worst" in sentence:
                (detail, *_) = (each for each in said.remarks if label in each)
                assert ("also beats" in sentence) == ("scores higher" in detail)
            elif "tie for the best" in sentence:
                assert sum(fmean(each) == best for each in own) > 1
            else:
                ours, theirs = [max(own, key=fmean), *named] if "runner-up" in sentence else named
                assert fmean(ours) == best
                assert "runner-up" in sentence or fmean(theirs) == min(map(fmean, own))
                assert_true_of(sentence, ours, theirs)


@given(tables(4), st.sets(st.sampled_from(["reactive", "random", "memory", "memory-adf"]), min_size=2))
def test_every_sentence_about_agents_is_true_of_their_table(table, agents):
    scores = dict(zip(["Reactive", "Random", "Memory", "Memory + ADF"], table, strict=True))
    by_key = dict(zip(["reactive", "random", "memory", "memory-adf"], table, strict=True))
    said = summary(
        tartarus(list(agents), len(table[0]), generations=9),
        lambda _, run: by_key[run["agent"]][run["replicate"] - 1],
    )
    assert [float(row[2].split()[0]) for row in said.rows] == pytest.approx(
        [fmean(scores[row[0]]) for row in said.rows], abs=0.0051
    )
    for sentence in [
        said.finding,
        *(each.partition("True scores: ")[2] for each in said.remarks if "True scores" in each),
    ]:
        assert_true_of(
            sentence, *(scores[name] for name in re.findall(r"Reactive|Random|Memory(?: \+ ADF)?", sentence))
        )


@given(tables(3), st.sampled_from([1, 12]))
def test_the_maze_headline_is_true_of_its_table(table, stretch):
    scores = dict(zip(["Elman", "LSTM", "GRU"], np.minimum(np.array(table) * stretch + 20, 100), strict=True))
    settings = mazes("elman,lstm,gru", len(table[0]), regimes="plain")
    said = summary(settings, lambda config, run: scores[config.learner(run["learner"]).label][run["maze"]])
    cells = {label: cell.split()[0] for label, cell in said.rows}
    lead, _, rest = said.finding.partition("; next is ")
    leaders, others = ([label for label in cells if (label in lead) == side] for side in (True, False))
    if "at least" in lead:
        assert leaders == [label for label in cells if float(cells[label]) >= 90]
    else:
        assert all(f" {cells[label]}%" in lead for label in leaders)
    assert bool(others) == bool(rest)
    if others:
        follower = max(others, key=lambda label: float(cells[label]))
        assert rest.startswith(f"{follower} at {cells[follower]}%")
        assert all(float(cells[follower]) < float(cells[label]) for label in leaders)
        if rest.endswith("clearly lower."):
            assert all(
                (scores[label] != scores[follower]).sum() >= 7 for label in leaders
            )  # Else p > 0.05 / 3.


def test_the_ends_of_a_narrow_interval_are_told_apart():
    close = [-0.489, -0.490, -0.491, -0.4885, -0.4915]
    assert estimate(close).span == "-0.492 to -0.488"
    scale = Scale(most=1, least=-1)
    (narrow,), (flat,) = (compare([Contrast.apart([1] * 5, low, scale)]) for low in (close, [-0.49] * 5))
    low, high = map(float, span(narrow).split(" to "))
    assert 1.488 <= low < 1.49 < high <= 1.492
    assert span(flat) == "+1.49 at both ends"
