"""Networks as agents and as files. Nothing here imports JAX."""

import json
import random
import re
import subprocess
import sys

import numpy as np
import pytest

import mnemolab
from engine.agents.files import load_agent, read_agent, suffix, world_named_in
from engine.agents.networks import Network
from engine.errors import ConfigError, InputError
from engine.gp.text import MAX_CHARACTERS
from engine.networks.cells import CELLS
from engine.networks.design import MOST_WEIGHTS, Design
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts, true_score
from engine.studies.configs import make_study
from engine.studies.limits import planned_runs
from engine.tartarus.world import Tartarus
from engine.worlds.registry import make_world
from tests.processes import CHECKOUT

WORLD, TMAZE = Tartarus(steps=12), make_world("tmaze", length=6)


def untrained(cell, world=WORLD, units=3):
    return Network.of(cell, Design.of(cell, units, world).first_weights(12, np.random.default_rng(1)), world)


def latch():
    """For the T-maze. Unit 0 takes in the cue and holds it, and unit 1 is idle."""
    weights = {name: np.zeros(shape) for name, shape in Design.of("gru", 2, TMAZE).shapes.items()}
    weights["update"][:3, 0], weights["new"][:3, 0] = (-20, 20, 20), (0, 3, -3)
    weights["readout"][-2], weights["policy"] = (1, -1), np.eye(2)
    return Network.of("gru", weights, TMAZE)


def by_the_book(cell, w, x, state):
    """One episode's step, from the equations of docs/networks.md."""
    h = state[0]

    def gate(name, own=h):
        return 1 / (1 + np.exp(-np.r_[x, own] @ w[name]))

    if cell == "elman":
        return [np.tanh(np.r_[x, h] @ w["new"])]
    if cell == "gru":
        return [(1 - gate("update")) * h + gate("update") * np.tanh(np.r_[x, gate("reset") * h] @ w["new"])]
    if cell == "lstm":
        store = gate("forget") * state[1] + gate("input") * np.tanh(np.r_[x, h] @ w["new"])
        return [gate("output") * np.tanh(store), store]
    factor = np.exp(-np.exp(w["decay"][0]) + 1j * np.exp(w["turn"][0]))
    taken = np.sqrt(1 + 1e-6 - abs(factor) ** 2) * (x @ (w["real"] + 1j * w["imaginary"]))
    return [(after := factor * (h + 1j * state[1]) + taken).real, after.imag]


@pytest.mark.parametrize("cell", CELLS)
def test_a_network_plays_as_its_file_and_the_equations_say(cell):
    agent = untrained(cell)
    w = {name: np.float16(rows).astype(float) for name, rows in json.loads(agent.text)["weights"].items()}
    trace = rollout(agent, WORLD.sample(3, 1))
    for views, actions, memories in zip(trace.seen, trace.actions, trace.memory, strict=True):
        state, last = np.zeros((2, 3)), 0
        for seen, action, memory in zip(views, actions, memories, strict=True):
            x = np.r_[np.eye(3)[seen].ravel(), np.eye(4)[last], 1]
            state = by_the_book(cell, w, x, state)
            output = np.ravel(state) if cell == "lru" else state[0]
            assert action == (np.maximum(np.r_[x, output] @ w["readout"], 0) @ w["policy"]).argmax()
            last = action + 1
            assert memory == pytest.approx(np.r_[np.ravel(state), last])


@pytest.mark.parametrize("cell", CELLS)
def test_a_file_and_a_record_give_the_same_network_back(cell):
    agent = untrained(cell)
    as_saved = "\ufeff\r\n" + agent.text.upper().replace("\n", "\r\n\r\n")
    assert read_agent(agent.text, WORLD) == read_agent(as_saved, WORLD) == agent
    assert load_agent(agent.stored, WORLD) == agent
    assert (world_named_in(as_saved), suffix(agent.stored)) == ("tartarus", "json")
    assert MOST_WEIGHTS * len("-0.00012344,") < MAX_CHARACTERS


def test_an_episode_goes_the_same_alone_as_among_many():
    agent, starts = untrained("lstm", units=64), WORLD.sample(600, 1)
    together = rollout(agent, starts).actions
    for place in (0, 300, 599):
        assert (rollout(agent, starts.between(place, place + 1)).actions == together[place]).all()


def test_an_analysis_finds_the_unit_that_holds_the_cue(tmp_path):
    (file := tmp_path / "latch.json").write_text(latch().text)
    assert true_score(mnemolab.load_agent(file, make_world("tmaze", length=40))).mean == 1
    found = mnemolab.analyse(mnemolab.load_agent(file, TMAZE), boards=200)
    damage, models = found.table("damage"), found.table("models")
    harms = zip(damage["part"], damage["number"], damage["loss"], strict=True)
    assert {number for part, number, loss in harms if part == "cell" and loss > 0.5} == {0}
    assert list(models["holder"]) == ["all", "unit 0", "unit 1"] and models["is_found"][0]
    assert [bool(each) for each in models["knows"]] == [True, True, False]
    assert models["pairs"][0] > 5 * models["pairs"][1]


def test_the_network_in_the_docs_solves_the_t_maze():
    text = re.search(
        r'{"format": "tmaze-network".*?}}', (CHECKOUT / "docs/formats.md").read_text(), re.DOTALL
    )
    assert true_score(read_agent(text[0], TMAZE)).mean == 1


def changed(**changes):
    file = json.loads(latch().text)
    own = {name: changes.pop(name) for name in ("cell", "format") if name in changes}
    return json.dumps(file | own | {"weights": file["weights"] | changes})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (changed(cell="rnn"), "cell: it should be 'elman', 'lstm', 'gru' or 'lru'"),
        (changed(cell="lstm"), "those of the cell lstm are input, forget, output, new, readout and policy"),
        (changed(format="simon-network"), "a network for this world has 'tmaze-network'"),
        (changed(new=[[1, 2]]), "weights.new: with 2 units in this world, it has 8 rows of 2, not 1 of 2"),
        (changed(new=[[1, 2], [3]]), "weights.new: it needs rows, all of one length"),
        (changed(policy=[[1, 0], [0, 1e9]]), "weights.policy: each is a number from -65,504 to 65,504"),
        (changed(policy=[[1, 0], [0, float("nan")]]), "weights.policy.1.1: Input should be a finite number"),
        (changed(policy=[[1, 0], [0, "1"]]), "weights.policy.1.1: Input should be a valid number"),
        (changed(policy=[[0, 0]] * 257), "from 1 to 256 units, not 257"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_agent(text, TMAZE)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cell", CELLS)
def test_a_mangled_file_or_record_is_refused_or_plays(cell):
    chance, agent, outcomes = random.Random(1), untrained(cell, TMAZE, 2), set()
    pieces = [*'[]{}",:-.e09A/=é', "", "1e4", "1e999", "NaN", "null", "[]", "true", "9" * 30, "/3//"]
    for text, read in [(agent.text, read_agent), (agent.stored, load_agent)] * 100:
        place = chance.randrange(len(text))
        mangled = text[:place] + chance.choice(pieces) + text[place + chance.choice([0, 1, 4, 30]) :]
        try:
            found = read(mangled, TMAZE)
        except InputError:
            outcomes.add("refused")
        else:
            assert np.isfinite(rollout(found, TMAZE.sample(1, 0)).memory).all()
            outcomes.add("played")
    assert len(outcomes) == 2


def test_a_caller_is_told_what_is_wrong_with_its_arrays():
    agent = latch()
    with pytest.raises(InputError, match=r"seen must hold whole numbers from 0 to below \[3, 2\]"):
        agent.act([[3, 0]], agent.begin(1))
    with pytest.raises(InputError, match=r"memory must be numbers of shape \(1, 2\), not \(2, 2\)"):
        agent.act([[1, 0]], agent.begin(2))
    with pytest.raises(InputError, match="other senses or actions"):
        score_starts(load_agent(agent.stored, WORLD), WORLD.sample(1, 0))


def test_a_batch_too_large_to_hold_is_refused_before_launch():
    config = {"study": "arena", "worlds": "tmaze", "learners": "lstm", "tmaze": {"length": 5000}}
    assert planned_runs(make_study(config))
    with pytest.raises(ConfigError, match=r"LSTM cannot learn .* Lower lstm\.episodes or lstm\.hidden"):
        planned_runs(make_study(config | {"lstm": {"episodes": 4096}}))


@pytest.mark.slow
def test_nothing_but_training_imports_jax(tmp_path):
    (file := tmp_path / "latch.json").write_text(latch().text)
    script = f"""
import os, sys, django, mnemolab, labsite.cli
os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings")
django.setup()
import labsite.urls, labsite.experiments.tasks
from engine.studies.arena.study import ArenaStudy
from engine.studies.configs import make_study
from engine.studies.limits import planned_runs
planned_runs(make_study(dict(study="arena", learners="elman,lstm,gru,lru")))
ArenaStudy.warm_up()
assert mnemolab.analyse({str(file)!r}, boards=100).mean == 1
assert not {{"jax", "jaxlib", "optax"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=CHECKOUT, check=True)
