import numpy as np
import pytest

from engine.agents.files import load_agent
from engine.playing.rollout import rollout
from engine.studies import hidden
from engine.studies.hidden import Entrant, HiddenStudy, RandomAgent, baselines
from engine.studies.slices import do_slice
from engine.tartarus.world import Tartarus
from engine.worlds.registry import make_world


def scores(world, entrants, seconds=60, secret="secret"):
    study, found = HiddenStudy.of(world, secret, entrants), {}
    for run in study.runs():
        done = do_slice(study, run, None, None, seconds)
        while done.progress < 1:
            assert not done.records
            done = do_slice(study, run, None, done.checkpoint, seconds)
        (found[run.key],) = done.records
    return found


def test_a_score_is_the_mean_of_the_hidden_episodes_with_its_margin():
    world, text = Tartarus(steps=10), "(main Random)"
    played = rollout(load_agent(text, world), HiddenStudy.of(world, "secret", []).config.episodes()).scores
    entrants = [Entrant(key="entry", text=text)]
    score, margin, episodes, _ = scores(world, entrants)["entry"]
    assert (score, episodes) == (played.mean(), 2048)
    assert margin == pytest.approx(1.96 * played.std(ddof=1) / 2048**0.5)
    assert scores(world, entrants, secret="another")["entry"].score != score


def test_the_random_agent_takes_each_action_alike():
    world = make_world("counting")
    actions = rollout(RandomAgent(world), world.sample(1000, 1)).actions
    assert np.bincount(actions.ravel()) / actions.size == pytest.approx([1 / 14] * 14, abs=0.005)


def test_a_world_has_the_baselines_that_can_be_had():
    assert [(each.key, bool(each.text)) for each in baselines(Tartarus())] == [
        ("random-moves", False),
        *((key, True) for key in ("reactive", "dice", "blind")),
    ]
    assert [each.text for each in baselines(Tartarus(board_size=7))] == [""] * 4
    assert [each.key for each in baselines(make_world("counting", decks=8))] == [
        "random-moves"
    ]  # 105 actions.


@pytest.mark.slow
def test_baselines_are_what_they_are_called_however_the_work_is_sliced(monkeypatch):
    monkeypatch.setattr(hidden, "SEARCH_EDITS", 1000)
    world = make_world("simon", length=2)
    whole = scores(world, baselines(world))
    assert scores(world, baselines(world), seconds=0) == whole
    reactive, dice, blind = (load_agent(whole[key].found, world) for key in ("reactive", "dice", "blind"))
    assert reactive.is_deterministic and not reactive.uses_memory and not dice.uses_memory
    assert not any(sense.name in blind.tree["labels"] for sense in world.senses)
