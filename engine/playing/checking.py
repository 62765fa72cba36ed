"""Anyone may write a world, so what one declares and returns is checked, and a fault is named."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.playing.world import World

MOST_VALUES = 256  # Of a sense, and of the actions: each fits a byte.


def check_world(world: World) -> None:
    if not isinstance(getattr(world, "name", None), str):
        raise InputError(f'The world {type(world).__name__} needs a name, as in name = "beacon".')
    senses, actions = world.senses, world.actions
    if not (_is_list(senses) and all(_is_count(getattr(each, "limit", 0), MOST_VALUES) for each in senses)):
        name, due = "senses", f"a list of one or more Sense(name, limit), with limits from 1 to {MOST_VALUES}"
    elif not (_is_list(actions) and len(actions) <= MOST_VALUES):
        name, due = "actions", f"a list of 1 to {MOST_VALUES} names"
    elif not _is_count(world.step_count):
        name, due = "step_count", "a whole number of at least 1"
    else:
        return
    found = "a method" if callable(value := getattr(world, name)) else f"{value!r:.60}"
    raise InputError(f"In the world {world.name}, {name} must be a property that gives {due}, not {found}.")


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str) and len(value) > 0


def _is_count(value: object, most: float = np.inf) -> bool:
    return isinstance(value, int | np.integer) and 1 <= int(value) <= most


def is_whole(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "biu" or (values.dtype.kind == "f" and bool((values == values.round()).all()))


def checked_facts(world: World, facts: Any, shape: tuple[int, ...]) -> dict[str, NDArray[Any]]:
    arrays = {name: np.asarray(values) for name, values in facts.items()}
    for name, values in arrays.items():
        if values.shape != shape or not is_whole(values):
            raise InputError(
                f"The fact {name} of the world {world.name} must be whole numbers of shape {shape}, "
                f"not {values.dtype} of shape {values.shape}."
            )
    if lacking := world.fact_labels.keys() - arrays.keys():
        raise InputError(f"The world {world.name} has {min(lacking)} in fact_labels, but gives no such fact.")
    return arrays


def fault_in(world: World, step: int, cause: str) -> InputError:
    return InputError(f"The world {world.name} is at fault in step {step}: {cause}.")
