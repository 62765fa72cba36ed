"""What every registered learner must do, and the rules particular to the simpler ones."""

import json
from dataclasses import replace

import numpy as np
import pytest

from engine.errors import InputError
from engine.inside.glance import glance
from engine.learners.lstm import Lstm, LstmSettings
from engine.learners.network import encode
from engine.learners.qlearning import QLearning, QSettings
from engine.learners.registry import LEARNERS
from engine.metamaze.files import read_mazes
from engine.metamaze.maze import MAX_DOORS, MAX_ROOMS, Link, Maze, Path
from engine.metamaze.regimes import make_task
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts
from engine.state import pack, unpack
from tests.engine.metamaze.examples import FIGURE_ONE, ORIGINAL

CASES = [(name, regime) for name, learner in LEARNERS.items() for regime in learner.regimes]


def usual(name):
    return LEARNERS[name](LEARNERS[name].settings_type(**{"rounds": 10} if name == "program" else {}))


def corridor(rooms, doors):
    links = tuple(Link(room=room, door=room % doors, to=room + 1) for room in range(rooms - 1))
    path = Path(rooms=tuple(range(rooms)), doors=tuple(link.door for link in links))
    return Maze(rooms=rooms, doors=doors, goal=rooms - 1, links=links, paths=(path,))


@pytest.mark.parametrize("entry", [False, True])
@pytest.mark.parametrize(("name", "regime"), CASES)
def test_a_stored_learner_repeats_its_score_and_its_replays_agree(name, regime, entry):
    learner, task = usual(name), make_task(FIGURE_ONE, regime, entry)
    trained = learner.train(task, 5)
    assert pack(learner.train(task, 5).state) == pack(trained.state)
    state = unpack(pack(trained.state))
    score = learner.test(state, task, 5)
    assert score == learner.test(trained.state, task, 5)
    assert set(score.measures) == set(learner.measures)
    assert len(trained.curve) == len(learner.checkpoints)
    assert trained.curve[-1] == pytest.approx(sum(score.correct) / sum(score.total))
    for number, trial in enumerate(task.testing):
        choices = learner.replay(state, task, number, 5)
        json.dumps(choices, allow_nan=False)
        doors, right = [choice.door for choice in choices], [step.door for step in trial.steps[:-1]]
        assert doors[:-1] == right[: len(doors) - 1]
        assert doors == right or doors[-1] != right[len(doors) - 1]
        if not learner.samples:
            assert score.correct[number] == score.total[number] * (doors == right)


@pytest.mark.parametrize("size", [(2, 1), (MAX_ROOMS, MAX_DOORS)])
@pytest.mark.parametrize("name", LEARNERS)
def test_the_smallest_and_largest_mazes_can_be_learned_from(name, size):
    rooms, doors = size
    rooms = min(rooms, 59) if name == "program" else rooms  # Every mark must fit a cell.
    learner, task = usual(name), make_task(corridor(rooms, doors), "plain")
    score = learner.test(learner.train(task, 0).state, task, 0)
    assert 0 <= score.correct[0] <= score.total[0] > 0
    assert size != (2, 1) or score.correct == score.total


@pytest.mark.parametrize("name", ["elman", "lstm", "gru"])
def test_networks_learn_a_maze_that_needs_memory(name):
    task = make_task(read_mazes(ORIGINAL)[0], "plain")
    curve = usual(name).train(task, 0).curve
    assert curve[0] < curve[-1] == 1


@pytest.mark.parametrize(("rooms", "row"), [(10, "0111 001 1"), (15, "00111 001 1")])
def test_inputs_are_the_mark_in_binary_then_doors_then_bias(rooms, row):
    task = make_task(corridor(rooms, 3), "plain")
    inputs = encode(task, task.training).inputs
    assert len(inputs) == rooms - 1
    assert inputs[2].tolist() == [int(bit) for bit in row.replace(" ", "")]


def test_the_lstm_stops_the_given_epochs_after_coming_within_tolerance():
    def weights(**changes):
        return pack(Lstm(LstmSettings(**changes)).train(make_task(FIGURE_ONE, "plain"), 0).state)

    assert weights(tolerance=1, extra_epochs=10) == weights(tolerance=0, epochs=11)
    assert weights(tolerance=1, extra_epochs=10) != weights(tolerance=0, epochs=12)


def test_q_values_follow_the_rule_by_hand():
    task = make_task(corridor(3, 2), "plain")
    values = QLearning(QSettings(trials=2)).train(task, 0).state["values"]
    once = 0.001 + 0.9 * (1 - 0.001)
    expected = np.full((8, 2), 0.001)
    expected[6, 1] = once + 0.81 * (1 - once)
    expected[0, 0] = 0.001 + 0.81 * (0.9 * once - 0.001)
    np.testing.assert_allclose(values, expected)


def test_q_learning_draws_doors_in_proportion_to_value():
    task, values = make_task(corridor(3, 2), "plain"), np.ones((8, 2))
    values[0], values[6] = (3, 1), (1, 1)
    score = QLearning(QSettings(test_trials=10_000)).test({"values": values}, task, 0)
    assert score.correct[0] / 10_000 == pytest.approx(3 / 4 * 1 / 2, abs=0.02)


def assert_the_agent_chooses_as_the_replays_do(learner, task):
    state = unpack(pack(learner.train(task, 5).state))
    if not (agent := learner.agent(state, task)):
        pytest.skip("It offers no agent.")
    trace = rollout(agent, agent.world.all_trials())
    assert trace.memory.shape[2] == len(agent.cells)
    assert trace.actions.max() < len(agent.world.actions)
    if learner.samples:
        starts, tested = agent.world.sample(2000, 0), learner.test(state, task, 5)
        passed = (score_starts(agent, starts) == starts.asked).mean()
        assert passed == pytest.approx(sum(tested.correct) / sum(tested.total), abs=0.1)
        return
    for number, actions in enumerate(trace.actions.tolist()):
        doors = [choice.door for choice in learner.replay(state, task, number, 5)]
        assert actions[: len(doors)] == doors


@pytest.mark.parametrize(("name", "regime"), CASES)
def test_as_an_agent_a_learner_chooses_as_in_its_test(name, regime):
    assert_the_agent_chooses_as_the_replays_do(usual(name), make_task(FIGURE_ONE, regime, True))


@pytest.mark.parametrize(
    "changes", [{"variant": "as-printed"}, {"highest_level": 3}, {"time_out": 2}, {"response": "sampled"}]
)
@pytest.mark.parametrize("regime", ["context", "modular"])
def test_monas_row_of_memory_is_all_that_she_keeps(changes, regime):
    mona = LEARNERS["mona"](LEARNERS["mona"].settings_type(**changes))
    assert_the_agent_chooses_as_the_replays_do(mona, make_task(read_mazes(ORIGINAL)[0], regime, True))


def test_a_glance_tries_the_cells_that_tell_trials_apart_and_refuses_what_is_too_large():
    task, mona = make_task(FIGURE_ONE, "modular", True), usual("mona")
    agent = mona.agent(mona.train(task, 0).state, task)
    found = glance(agent)
    assert found.cells < len(agent.cells)
    worst = max((each for each in found.damage if each.part == "cell"), key=lambda each: each.loss)
    assert worst.loss > 0.1
    with pytest.raises(InputError, match="too large"):
        glance(replace(agent, work=10**8))
