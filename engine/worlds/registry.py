"""The worlds that a config or a script can name."""

from collections.abc import Mapping
from typing import Any

from engine.agents.files import settings_named_in, world_named_in
from engine.metamaze.world import Metamaze
from engine.playing.checking import check_world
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
_BUILT_IN = [Tartarus, Metamaze, TMaze, Simon, NBack, Counting, Dilemma]
WORLDS = Registry[World]("world", GROUP, World, _BUILT_IN, lambda kind: check_world(kind()), named_worlds)


def make_world(name: str, /, **settings: Any) -> World:
    """Any setting may be text, as typed."""
    return validated(WORLDS.named(name), settings)


def world_of_file(text: str, changes: Mapping[str, str] = {}) -> World:
    """The one that an agent's file names. A change may have that name before it, as in nback.back."""
    name = world_named_in(text) or Tartarus.name
    own = {key.removeprefix(f"{name}."): value for key, value in changes.items()}
    return make_world(name, **settings_named_in(text) | own)
