"""What the pages and docs say of the baselines, held against the runs that come with the lab."""

from pathlib import Path

import pytest

from engine.examples import BASELINES, example_agent, example_config, example_table
from engine.playing.rollout import rollout
from engine.playing.scoring import true_score
from engine.studies.configs import make_study, preset_config, read_config
from engine.studies.local import MemoryRows
from engine.studies.searching.work import ChampionRecord
from engine.studies.slices import do_slice
from engine.studies.statistics import estimate
from engine.studies.tartarus.teller import AGENTS

DOC = (Path(__file__).parents[3] / "docs" / "records.md").read_text("utf-8")
RUNS = example_table("baselines")


def scores(agent):
    return [float(run["true_score"]) for run in RUNS if run["agent"] == agent]


def test_the_table_has_every_run_of_the_preset_and_the_docs_report_them_all():
    study = make_study(preset_config("baselines"))
    assert [int(run["seed"]) for run in RUNS] == [run.seed for run in study.runs()]
    for own in map(scores, study.config.agents):
        mean = estimate(own, 0, 10)
        assert f"| {mean.figure} | {mean.span} | {', '.join(f'{score:.2f}' for score in own)} |" in DOC


@pytest.mark.parametrize(("name", "example"), BASELINES.items())
def test_an_example_is_the_best_of_its_runs(name, example):
    (run,) = (run for run in RUNS if run["champion"] == example.made_as)
    score = true_score(example_agent(name)).mean
    assert score == float(run["true_score"]) == max(scores(run["agent"]))
    assert f"| **{score:.4f}** | `{example.file}` |" in DOC


def test_fixed_moves_beat_every_bred_champion_and_tellers_figure():
    agent = example_agent("baseline-blind")
    actions = rollout(agent, agent.world.sample(50, 1)).actions
    assert (actions == actions[0]).all()
    bred = [float(run["true_score"]) for run in example_table("teller")]
    assert len(bred) == 40 and f"the best of which scores {max(bred):.2f}" in DOC
    assert min(scores("blind")) > max(*bred, AGENTS["memory-adf"].published.value)
    assert min(scores("memory")) > max(*scores("reactive"), *scores("random"), *scores("blind"))


def test_the_presets_summary_sets_memory_against_each_baseline():
    study = make_study(preset_config("baselines"))
    rows = MemoryRows(study.runs())
    for key, run in zip(rows.runs, RUNS, strict=True):
        rows.records[key] = [ChampionRecord(0, 1, float(run["true_score"]), 0, 297_040, 9, "")]
    summary = study.summary(rows)
    said = " ".join([summary.finding, *summary.remarks])
    for beaten in ("Reactive: 7.07 against 2.22", "Random: 7.07 against 4.30", "Blind: 7.07 against 5.43"):
        assert said.count(f"Memory scores higher than {beaten}") == 1


@pytest.mark.slow
@pytest.mark.parametrize(("name", "example"), BASELINES.items())
def test_an_examples_config_makes_it_again(name, example):
    study = make_study(read_config(example_config(name)))
    run = study.runs()[-1]
    champion = do_slice(study, run, MemoryRows([]), None, 10**6).records[-1]
    assert (f"{run.key}.lisp", champion.program) == (example.made_as, example_agent(name).stored)
