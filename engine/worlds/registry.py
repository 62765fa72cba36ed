"""The worlds that a config or a script can name."""

from typing import Any

from engine.errors import InputError
from engine.metamaze.world import Metamaze
from engine.playing.world import World
from engine.plugins import Registry
from engine.tartarus.world import Tartarus
from engine.validation import validated
from engine.worlds.counting import Counting
from engine.worlds.dilemma import Dilemma
from engine.worlds.named import named_worlds
from engine.worlds.nback import NBack
from engine.worlds.simon import Simon
from engine.worlds.tmaze import TMaze

GROUP = "mnemolab.worlds"  # Of entry points.


def _check(kind: type[World]) -> None:
    world = kind()
    counts = [len(world.actions), *(sense.limit for sense in world.senses)]
    if not (world.senses and all(1 <= count <= 256 for count in counts) and world.step_count >= 1):
        raise InputError("it needs a step, a sense, and from 1 to 256 actions and values of each sense")


_BUILT_IN = [Tartarus, Metamaze, TMaze, Simon, NBack, Counting, Dilemma]
WORLDS = Registry[World]("world", GROUP, World, _BUILT_IN, _check, named_worlds)


def make_world(name: str, /, **settings: Any) -> World:
    """Any setting may be text, as typed."""
    return validated(WORLDS.named(name), settings)
