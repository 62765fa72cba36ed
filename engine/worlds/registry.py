"""The worlds that a config or a script can name."""

from engine.metamaze.world import Metamaze
from engine.playing.world import World
from engine.tartarus.world import Tartarus

WORLDS: dict[str, type[World]] = {world.name: world for world in (Tartarus, Metamaze)}
