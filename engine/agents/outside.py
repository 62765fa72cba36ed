"""Any object with `begin` and `act` as an agent. What it returns is checked at every step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from engine.agents.programs import ProgramAgent
from engine.agents.ranges import surveyed_cells
from engine.errors import InputError
from engine.gp.language import Program
from engine.playing.agent import Agent, Cell, Memory
from engine.playing.draws import Draws
from engine.playing.rollout import play_steps
from engine.playing.world import Bytes, World
from engine.words import listing

MOST_CELLS = 4096


def as_agent(player: Any, world: World) -> Agent:
    """An agent of another world moves to this one if it senses and acts there just the same."""
    if isinstance(player, Program):
        return ProgramAgent(player, world)
    if not isinstance(player, Agent):
        return OutsideAgent(player, world)
    own = player.world
    if (own.name, list(own.senses), list(own.actions)) != (
        world.name,
        list(world.senses),
        list(world.actions),
    ):
        raise InputError(
            f"This {player.noun} is for {own.name}, with the senses {_senses(own)} and "
            f"{len(own.actions)} actions; {world.name} has {_senses(world)} and {len(world.actions)}."
        )
    return player if own == world else replace(player, world=world)  # type: ignore[type-var]


def _senses(world: World) -> str:
    return listing([f"{name} (below {limit})" for name, limit in world.senses], most=4)


@dataclass(frozen=True, eq=False)
class OutsideAgent(Agent):
    """`player.act(seen, memory)` also gets the step's Draws if `player.needs_draws` is true.

    `player.cell_names` may name the columns of its memory.
    """

    player: Any
    world: World

    def __post_init__(self) -> None:
        if isinstance(self.player, type):
            name = self.player.__name__
            raise InputError(f"An agent is an object, and {name} is a class: pass {name}() instead.")
        if lacking := [name for name in ("begin", "act") if not callable(getattr(self.player, name, None))]:
            raise InputError(
                "An agent needs begin(count) and act(seen, memory); "
                f"{type(self.player).__name__} has no {lacking[0]}."
            )

    def begin(self, count: int) -> Memory:
        memory = _array(self.player.begin(count))
        if memory.ndim != 2 or len(memory) != count or memory.dtype.kind not in "biuf":
            raise InputError(
                f"Before step 0, begin({count}) returned {_shape(memory)}; "
                f"memory is one array of numbers, of shape ({count}, cells). Join several with numpy.hstack."
            )
        if memory.shape[1] > MOST_CELLS:
            raise InputError(f"Memory may have {MOST_CELLS:,} cells, and begin returned {memory.shape[1]:,}.")
        return memory

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        draws = draws or Draws.fresh(len(seen))
        # As wide integers, in which a user's arithmetic cannot wrap round unseen.
        given = (
            seen.astype(np.int64),
            memory.copy(),
            *([draws] if getattr(self.player, "needs_draws", False) else []),
        )
        try:
            returned = self.player.act(*given)
        except Exception as error:
            error.add_note(f"The agent raised this in step {draws.step}.")
            raise
        if fault := self._fault(returned, memory):
            raise InputError(f"In step {draws.step}, act returned {fault}.")
        return np.asarray(returned[0]).astype(np.uint8), np.asarray(returned[1])

    def repeats_itself(self) -> bool:
        """Whether some steps of play, asked again in reverse order, get the same answers."""
        starts, asked = self.world.sample(16, 0), []

        def note(seen: Bytes, memory: Memory, draws: Draws) -> tuple[Bytes, Memory]:
            asked.append((seen, memory.copy(), draws))
            return seen, memory

        steps = islice(play_steps(self, starts, starts.begin(), note), 100)
        answers = [(step.actions, step.memory.copy()) for step in steps]
        again = (self.act(*given) for given in reversed(asked))
        return all(
            np.array_equal(actions, first[0]) and np.allclose(memory, first[1], atol=1e-4)
            for (actions, memory), first in zip(again, reversed(answers), strict=True)
        )

    def _fault(self, returned: Any, memory: Memory) -> str:
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            return f"a {type(returned).__name__}, not the pair (actions, memory)"
        actions, after, names = _array(returned[0]), _array(returned[1]), self.world.actions
        if actions.shape != (len(memory),) or actions.dtype.kind not in "biu":
            return f"as actions {_shape(actions)}; they are whole numbers of shape ({len(memory)},)"
        if (illegal := (actions < 0) | (actions >= len(names))).any():
            legal = listing([f"{number} ({name})" for number, name in enumerate(names)], "or")
            return f"the action {actions[illegal][0]} for episode {illegal.argmax()}; an action is {legal}"
        if after.shape != memory.shape or after.dtype.kind not in "biuf":
            return f"as memory {_shape(after)}; it must stay numbers of shape {memory.shape}"
        return "" if np.isfinite(after).all() else "a memory that holds NaN or infinity"

    @cached_property
    def cells(self) -> Sequence[Cell]:
        given, count = getattr(self.player, "cell_names", None), self.begin(1).shape[1]
        names = [f"cell {n}" for n in range(count)] if given is None else list(map(str, given))
        check_cell_names(names)
        return surveyed_cells(self, names)

    @property
    def kind(self) -> str:
        return "outside"


def check_cell_names(names: Sequence[str]) -> None:
    """They go into tables and figures, where "all" stands for memory as a whole."""
    for name in names:
        if name == "all" or not re.fullmatch(r"\w[\w .-]{0,39}", name):
            raise InputError(
                f"A cell's name is up to 40 letters, digits, spaces, dots and dashes, and not 'all'; "
                f"{name!r:.60} is not."
            )
    if len(set(names)) < len(names):
        raise InputError("Two cells have the same name.")


def _array(value: Any) -> Memory:
    try:
        return np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:  # Ragged lists, and tensors that keep gradients.
        return np.array(f"a {type(value).__name__} that NumPy cannot read ({error})")


def _shape(array: Memory) -> str:
    if array.dtype.kind == "U" and not array.ndim:
        return f"{array!s:.200}"
    return f"{array.dtype} of shape {array.shape}"
