"""The practical's answers are those of real runs, from the addresses and programs on its sheet."""

import re
from statistics import mean

import pytest
from django.http import QueryDict

import mnemolab
from engine.agents.files import read_agent
from engine.examples import BASELINES, example_agent
from engine.playing.scoring import true_score
from engine.studies.comparing import Contrast, Verdict, compare, samples
from labsite.agents.world_choice import Choice
from labsite.course.set_forms import query_in, study_of, world_of
from tests.practical import CONTEST, CUE, EVOLUTION, EXAMPLES, LATCH, OVERWRITER, PAGE
from tests.processes import CHECKOUT

pytestmark = pytest.mark.slow
TARTARUS = mnemolab.world("tartarus")


def says(question, words):
    answers = re.split(r"^\d+\. ", PAGE.partition("\n## The answers")[2], flags=re.MULTILINE)
    assert words in " ".join(answers[question].split()).replace("−", "-")


def starter(world):
    text = (CHECKOUT / f"templates/agents/starters/{world.name}.lisp").read_text()
    return text.replace("{{ size }}", "20")


def score(text, world):
    return true_score(read_agent(text, world))


def rows(table):
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def analysed(agent):
    """The parts that it relies on, and the facts that it models."""
    result = mnemolab.analyse(agent, boards=20_480)
    harms = (row for row in rows(result.table("damage")) if row["loss"] > row["margin"])
    facts = (row for row in rows(result.table("models")) if row["holder"] == "all" and row["is_found"])
    return sorted({(row["part"], row["number"]) for row in harms}), list(facts)


def test_the_parts_take_ninety_minutes():
    assert sum(map(int, re.findall(r"\((\d+) minutes\)", PAGE))) == 90


def test_pushing_boxes():
    (flip,) = re.findall(r"Replace\s+`(.*?)`", PAGE)
    given, pushing = (score(starter(TARTARUS).replace(flip, each), TARTARUS).mean for each in (flip, "0"))
    says(2, f"It scores {given:.2f}, and {pushing:.2f} when")


def test_holding_the_cue():
    world = Choice.read(QueryDict(CUE.partition("?")[2])).world()
    for question, text in ((3, starter(world)), (4, OVERWRITER)):
        found = score(text, world)
        says(question, f"It scores {found.mean:.2f} ± {found.margin:.2f}")
    says(4, f"{score(OVERWRITER, world.model_copy(update={'distractors': 0})).mean:.2f} without them")
    says(5, f"It scores {score(LATCH, world).mean:.2f}")
    parts, (cue,) = analysed(read_agent(LATCH, world))
    assert parts == [("cell", 0), ("sensor", 0)]
    says(6, f"costs {cue['loss']:.2f} points when the cues differ, and {cue['loss_control']:.2f} when")


def test_evolution():
    result = mnemolab.run(study_of(query_in(EVOLUTION)).as_dict(), jobs=2)
    true, fit = (
        [
            mean(row[column] for row in rows(result.table()) if row["agent"] == agent)
            for agent in ("reactive", "random", "memory")
        ]
        for column in ("true_score", "best_fitness")
    )
    says(7, "Reactive scores {:.2f}, Random {:.2f} and Memory {:.2f}".format(*true))
    says(8, f"by {true[2] - true[0]:.2f}. Its lead of {true[2] - true[1]:.2f}")
    *without, memory = samples(result.study, result.rows)
    verdicts = [each.verdict for each in compare([Contrast.of(memory, each) for each in without])]
    assert verdicts == [Verdict.HIGHER, Verdict.UNCLEAR]
    says(9, "{:.2f} for Reactive, {:.2f} for Random and {:.2f} for Memory".format(*fit))


def test_looking_inside():
    blind, controller = map(example_agent, EXAMPLES)
    parts, facts = analysed(blind)
    sensors = sum(part == "sensor" for part, _ in parts)
    says(10, f"It scores {true_score(blind).mean:.2f} and relies on {sensors} sensors")
    _, (wall,) = analysed(controller)
    assert facts == []
    says(11, f"It scores {true_score(controller).mean:.2f}")
    says(11, f"“{TARTARUS.fact_labels[wall['fact']]}”: a swap costs {wall['loss']:.2f} points")
    says(11, f"and {wall['loss_control']:.2f} between")


def test_the_contest(db):
    study = study_of(query_in(QueryDict(CONTEST.partition("?")[2])["link"]))
    assert world_of(study) == TARTARUS
    scores = mnemolab.run(study.as_dict(), replicates=10, jobs=2).table()["true_score"]
    says(12, f"from {min(scores):.2f} to {max(scores):.2f}, with a mean of {mean(scores):.2f}")
    baselines = (true_score(example_agent(name)).mean for name in BASELINES)
    says(12, "{:.2f} for Reactive, {:.2f} for Dice and {:.2f} for Blind".format(*baselines))
