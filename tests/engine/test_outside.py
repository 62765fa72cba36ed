"""Agents that a user brings, and what is recorded of them."""

import json

import numpy as np
import pytest

import mnemolab
from engine.agents.outside import as_agent
from engine.errors import InputError
from engine.examples import example_agent
from engine.studies.configs import make_study
from engine.studies.limits import planned_runs

SMALL = mnemolab.world("tartarus", board_size=5, boxes=2, steps=12)


class Echo(mnemolab.TapeWorld):
    """Say the card before this one. It names no hidden facts."""

    name = "echo"
    senses = property(lambda self: [mnemolab.Sense("Card", 2)])
    actions = property(lambda self: ["zero", "one"])
    step_count = property(lambda self: 6)

    def deal(self, count, seed):
        cards = np.random.default_rng(seed).integers(2, size=(count, 6))
        answers = np.roll(cards, 1, axis=1)
        answers[:, 0] = mnemolab.NO_ANSWER
        return mnemolab.Tape(cards[..., None], answers)


class Remembers:
    cell_names = "last card", "idle"

    def begin(self, count):
        return np.zeros((count, 2))

    def act(self, seen, memory):
        return (memory[:, 0] > 0).astype(int), np.stack([seen[:, 0] - 0.5, memory[:, 1]], axis=1)


class Spoiled:
    """It counts the steps, and in step 3 returns what `spoil` makes of its answer."""

    def __init__(self, spoil=lambda *answer: answer):
        self.spoil = spoil

    def begin(self, count):
        return np.zeros((count, 1))

    def act(self, seen, memory):
        answer = (seen[:, 1] == 2) * 1, memory + 1
        return self.spoil(*answer) if memory[0, 0] == 3 else answer


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda actions, memory: actions, "a ndarray, not the pair"),
        (lambda actions, memory: (actions[:, None], memory), r"as actions int64 of shape \(\d+, 1\)"),
        (lambda actions, memory: (actions * 1.0, memory), "as actions float64"),
        (lambda actions, memory: (actions * 0 + 256, memory), r"the action 256 .* 2 \(right\)"),
        (lambda actions, memory: (actions * 0 - 1, memory), "the action -1"),
        (lambda actions, memory: (actions, memory.T), "as memory float64"),
        (lambda actions, memory: (actions, None), "as memory object"),
        (lambda actions, memory: (actions, [[1], [1, 2]]), "as memory a list that NumPy cannot read"),
        (lambda actions, memory: (actions, memory * np.nan), "a memory that holds NaN"),
    ],
)
def test_a_wrong_answer_is_refused_with_its_step_and_cause(spoil, cause):
    with pytest.raises(InputError, match=f"In step 3, act returned {cause}"):
        mnemolab.score(Spoiled(spoil), SMALL)


def test_an_agents_own_error_gets_through_with_its_step():
    with pytest.raises(ZeroDivisionError, match="in step 3"):
        mnemolab.score(Spoiled(lambda *_: 1 / 0), SMALL)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"act": None}, "has no act"),
        ({"begin": lambda count: np.zeros(count)}, r"Before step 0, begin\(\d+\) returned float64"),
        ({"cell_names": ["a", "b"]}, "2 names for 1 cells"),
        ({"cell_names": ["<b>"]}, "A cell's name"),
    ],
)
def test_what_is_no_agent_is_refused(changes, cause):
    vars(agent := Spoiled()).update(changes)
    with pytest.raises(InputError, match=cause):
        mnemolab.score(agent, SMALL)


def test_a_program_in_disguise_gets_its_own_score_on_every_start():
    program = as_agent(example_agent("teller-memory"), SMALL)
    vars(disguised := Spoiled()).update(begin=program.begin, act=program.act)
    assert mnemolab.score(disguised, SMALL).score == mnemolab.score(program).score
    with pytest.raises(InputError, match="This program is for tartarus"):
        mnemolab.score(program, Echo())


def test_an_analysis_finds_the_cell_in_use_in_a_world_with_no_hidden_facts():
    result = mnemolab.analyse(Remembers(), Echo(), boards=500)
    damage = result.table("damage")
    harmed = {
        (part, number)
        for part, number, loss in zip(damage["part"], damage["number"], damage["loss"], strict=True)
        if loss
    }
    assert (result.mean, harmed, result.table("models")["fact"]) == (1, {("cell", 0), ("sensor", 0)}, [])
    assert "1 memory cell" in result.finding and "no hidden facts" in result.finding


@pytest.fixture(scope="module")
def config():
    return mnemolab.analyse(Spoiled(), SMALL, boards=100).study.as_dict()


def test_a_recording_is_taken_as_it_was_made_but_never_run(config):
    with pytest.raises(InputError, match="recorded elsewhere"):
        planned_runs(make_study(config))


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (("episodes", 0, "score"), 9.0, "episode 1: its actions do not give"),
        (("episodes", 1, "actions"), [1] * 12, "episode 2: its actions do not give"),
        (("episodes", 0, "actions", 0), 3, "no action 3"),
        (("episodes", 0, "seen", 0, 0), 7, "do not give its senses"),
        (("episodes", 0, "memory", 5), [1, 2], "must have 1 cells"),
        (("episodes", 0, "memory", 5), [float("inf")], "episodes.0.memory.5"),
        (("episodes", 0, "memory", 5), ["<script>"], "episodes.0.memory.5"),
        (("episodes",), [], "one episode for each start"),
        (("starts", "best"), "99-0-5", "Squares are numbered"),
        (("damage",), [["cell", 5, "zero"]], "numbered from 0 to 0"),
        (("cells", 0, 0), "<img src=x>", "A cell's name"),
        (("score", 2), 1.99, "not one that tartarus can give"),
        (("score", 3, 0), 0, "not one that tartarus can give"),
        (("world_version",), 7, "version 7 of tartarus"),
    ],
)
def test_a_recording_that_was_tampered_with_is_refused(config, path, value, cause):
    (subject,) = config["subjects"]
    part = recording = json.loads(subject["text"])
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with pytest.raises(InputError, match=cause):
        make_study(config | {"subjects": [subject | {"text": json.dumps(recording)}]})
