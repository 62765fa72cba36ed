"""An agent's file states its world's settings, as in `back=31 decks=2`, so that it plays its own task."""

from urllib.parse import quote, unquote

from engine.playing.world import World
from engine.settings import as_typed


def write_settings(world: World) -> str:
    """Those that are not the default. A file for Tartarus has none, and is scored on the standard game."""
    changed = {} if world.is_default else world.model_dump(mode="json", exclude_defaults=True)
    return " ".join(f"{name}={quote(as_typed(value), safe=',')}" for name, value in changed.items())


def read_settings(text: str) -> dict[str, str]:
    pairs = (word.partition("=") for word in text.split())
    return {name.lower(): unquote(value) for name, _, value in pairs}
