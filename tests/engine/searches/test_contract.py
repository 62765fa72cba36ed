"""What every registered search must do."""

import numpy as np
import pytest

from engine.errors import InputError
from engine.networks.cells import CELLS
from engine.pausing import Parts
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts, true_score
from engine.playing.tapes import Tape, TapeWorld
from engine.playing.world import Sense
from engine.searches.registry import SEARCHES
from engine.validation import validated
from engine.worlds.registry import make_world

SMALL = {"population": 60, "generations": 8, "evaluations": 1000, "contenders": 1, "steps": 60_000}
FOR_PROGRAMS = [name for name in SEARCHES.built_in if name not in CELLS]
EVERY = [pytest.param(name, marks=[pytest.mark.slow] * (name in CELLS)) for name in SEARCHES]


class Echo(TapeWorld):
    name, test_size = "echo", 64
    suits: int = 3

    @property
    def senses(self):
        return [Sense("Card", self.suits)]

    @property
    def actions(self):
        return [f"suit{each}" for each in range(self.suits)]

    @property
    def step_count(self):
        return 4

    def deal(self, count, seed):
        cards = np.random.default_rng(seed).integers(self.suits, size=(count, 4))
        return Tape(cards[..., None], cards)


def method_named(name, **changes):
    kind = SEARCHES[name].settings_type
    small = {setting: value for setting, value in SMALL.items() if setting in kind.model_fields}
    return SEARCHES[name](validated(kind, small | changes))


def as_stored(reports):
    return [each._replace(best=each.best.stored) for each in reports]


@pytest.mark.parametrize("name", EVERY)
def test_a_search_resumed_after_every_step_gives_the_same(name):
    method, world = method_named(name), Echo()
    method.check(world)
    whole, resumed, reports = method.start(world, 1, None), method.start(world, 1, None), []
    while whole.progress < 1:
        reports += (due := whole.advance(Parts()))
        assert as_stored(resumed.advance(Parts())) == as_stored(due)
        resumed = method.start(world, 1, resumed.save())
    assert resumed.progress == 1 and resumed.steps == whole.steps > 0
    assert method.cost(world) > 0 and len(reports) == method.report_count
    if name in SEARCHES.built_in:
        champion, starts = reports[-1].best, world.sample(20, 2)
        score = true_score(champion).mean
        assert score < 0.5 if name == "blind" else score == 1
        assert (rollout(champion, starts).scores == score_starts(champion, starts)).all()


@pytest.mark.parametrize("name", FOR_PROGRAMS)
def test_memory_grows_to_hold_a_worlds_values_or_the_world_is_refused(name):
    assert [method_named(name).memory_size(Echo(suits=suits)) for suits in (3, 52)] == [20, 52]
    with pytest.raises(InputError, match="M must be 52 or more, not 20"):
        method_named(name, memory_size=20).check(Echo(suits=52))
    with pytest.raises(InputError, match="at most 64 values, and echo needs 65"):
        method_named(name).check(Echo(suits=65))


def test_a_world_is_made_from_typed_text_or_refused_with_the_cause():
    assert make_world(" Tartarus", board_size="8", boxes="auto").box_count == 12
    with pytest.raises(InputError, match=r"no world 'hades'\. Choose from tartarus"):
        make_world("hades")
    with pytest.raises(InputError, match=r"box: there is no such setting\. Did you mean boxes"):
        make_world("tartarus", box=3)
