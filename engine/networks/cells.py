"""The recurrent cells. Each is written once, over `xp`: jax.numpy in training, and NumPy everywhere else.

A cell takes one step's inputs `x` and its state, and gives its output and its next state. The last input is
always 1, so a matrix's row for it is the bias.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Array = Any  # Of NumPy or of JAX, with a row for each episode.
Weights = Mapping[str, Array]
CellState = tuple[Array, ...]


def elman(xp: Any, w: Weights, x: Array, state: CellState) -> tuple[Array, CellState]:
    hidden = xp.tanh(xp.hstack([x, *state]) @ w["new"])
    return hidden, (hidden,)


def lstm(xp: Any, w: Weights, x: Array, state: CellState) -> tuple[Array, CellState]:
    hidden, store = state
    both = xp.hstack([x, hidden])
    admit, keep, show = (_sigmoid(xp, both @ w[gate]) for gate in ("input", "forget", "output"))
    store = keep * store + admit * xp.tanh(both @ w["new"])
    hidden = show * xp.tanh(store)
    return hidden, (hidden, store)


def gru(xp: Any, w: Weights, x: Array, state: CellState) -> tuple[Array, CellState]:
    (hidden,) = state
    both = xp.hstack([x, hidden])
    reset, update = (_sigmoid(xp, both @ w[gate]) for gate in ("reset", "update"))
    hidden = hidden + update * (xp.tanh(xp.hstack([x, reset * hidden]) @ w["new"]) - hidden)
    return hidden, (hidden,)


def lru(xp: Any, w: Weights, x: Array, state: CellState) -> tuple[Array, CellState]:
    """Each unit is a complex number that shrinks and turns by a fixed amount a step."""
    real, imaginary = state
    radius, angle = xp.exp(-xp.exp(w["decay"])), xp.exp(w["turn"])
    cosine, sine, gain = radius * xp.cos(angle), radius * xp.sin(angle), xp.sqrt(1 + 1e-6 - radius**2)
    state = (
        cosine * real - sine * imaginary + gain * (x @ w["real"]),
        sine * real + cosine * imaginary + gain * (x @ w["imaginary"]),
    )
    return xp.hstack(state), state


def _sigmoid(xp: Any, x: Array) -> Array:
    return 0.5 + 0.5 * xp.tanh(0.5 * x)  # Unlike exp, it cannot overflow.


class CellKind(NamedTuple):
    step: Callable[[Any, Weights, Array, CellState], tuple[Array, CellState]]
    parts: tuple[str, ...]  # Of its state.
    recurrent: tuple[str, ...] = ()  # Its weights with a row for each input and then for each unit,
    direct: tuple[str, ...] = ()  # those with a row for each input,
    single: tuple[str, ...] = ()  # and those with one row.
    output_parts: int = 1
    holding: tuple[tuple[str, int], ...] = ()  # The gates whose bias, of this sign, holds the state.


CELLS = {
    "elman": CellKind(elman, ("unit",), ("new",)),
    "lstm": CellKind(
        lstm, ("unit", "store"), ("input", "forget", "output", "new"), holding=(("input", -1), ("forget", 1))
    ),
    "gru": CellKind(gru, ("unit",), ("reset", "update", "new"), holding=(("update", -1),)),
    "lru": CellKind(lru, ("real", "imaginary"), (), ("real", "imaginary"), ("decay", "turn"), output_parts=2),
}
