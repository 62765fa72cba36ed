"""An assignment's world in words, and whether an agent's is the same."""

from engine.playing.world import World
from engine.studies.arena.tasks import Task
from engine.tartarus.world import Tartarus
from engine.words import listing


def described(world: World) -> str:
    """With its knob, and the settings that are not the default: "N-back (back 5, decks 2)"."""
    return Task(world, tuple(world.model_dump(exclude_defaults=True))).label


def misfit(own: World, wanted: World) -> str:
    """Why an agent that plays in `own` cannot be handed in, if it cannot."""
    if own.name != wanted.name:
        return f"This agent plays {own.title()}, and the assignment is in {wanted.title()}."
    ours, theirs = Task(_spelt_out(own)), Task(_spelt_out(wanted))
    if not (names := [name for name in type(own).model_fields if ours.typed(name) != theirs.typed(name)]):
        return ""
    has, needs = (listing([each.describe([name]) for name in names]) for each in (ours, theirs))
    return f"This agent plays {own.title()} with {has}, and the assignment has {needs}."


def _spelt_out(world: World) -> World:
    """A blank in Tartarus' settings stands for a number, and makes the same game as that number."""
    if isinstance(world, Tartarus):
        return world.model_copy(update={"boxes": world.box_count, "steps": world.step_count})
    return world
