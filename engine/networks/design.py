"""A network: one-hot inputs, a recurrent cell, a layer of rectifiers, and its liking for each action."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from engine.errors import InputError
from engine.networks.cells import CELLS, Array, CellKind, CellState, Weights
from engine.playing.tapes import TapeWorld
from engine.playing.world import World

MOST_UNITS = 256
MOST_WEIGHTS = 400_000  # So that its file is within the limit for an agent.
SLOW_SPAN = 4.5  # The logarithm of the steps for which a unit holds, past which it counts as slow.


class Design(NamedTuple):
    """All that decides the shapes of a network's weights."""

    cell: str
    units: int
    sense_limits: tuple[int, ...]
    actions: int
    recalls_action: bool  # Whether its last action is an input. On a tape, that has no effect to reckon with.

    @classmethod
    def of(cls, cell: str, units: int, world: World) -> Self:
        limits = tuple(sense.limit for sense in world.senses)
        return cls(cell, units, limits, len(world.actions), not isinstance(world, TapeWorld))

    @property
    def kind(self) -> CellKind:
        return CELLS[self.cell]

    @property
    def limits(self) -> tuple[int, ...]:
        """Of its readings: the senses, and then any last action, counted from 1."""
        return self.sense_limits + (self.actions + 1,) * self.recalls_action

    @property
    def inputs(self) -> int:
        return sum(self.limits) + 1

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        kind, inputs, units = self.kind, self.inputs, self.units
        return {
            **dict.fromkeys(kind.recurrent, (inputs + units, units)),
            **dict.fromkeys(kind.direct, (inputs, units)),
            **dict.fromkeys(kind.single, (1, units)),
            "readout": (inputs + kind.output_parts * units, units),
            "policy": (units, self.actions),
        }

    @property
    def weight_count(self) -> int:
        return sum(map(math.prod, self.shapes.values()))

    def check(self) -> None:
        if not 1 <= self.units <= MOST_UNITS:
            raise InputError(f"A network has from 1 to {MOST_UNITS} units, not {self.units:,}.")
        if self.weight_count > MOST_WEIGHTS:
            raise InputError(
                f"With {self.units} units and {self.inputs:,} inputs, a network has {self.weight_count:,} "
                f"weights, and the limit is {MOST_WEIGHTS:,}."
            )

    def one_hot(self, xp: Any, readings: Array) -> Array:
        """From (episodes, readings) of floats. The last input compares nothing with 0, so it is always 1."""
        sources = np.repeat(np.eye(len(self.limits), len(self.limits) + 1), [*self.limits, 1], axis=1)
        values = np.concatenate([*map(np.arange, self.limits), [0]])
        return (readings @ xp.asarray(sources, readings.dtype) == values).astype(readings.dtype)

    def think(self, xp: Any, weights: Weights, readings: Array, state: CellState) -> tuple[Array, CellState]:
        """One step: the rectifiers' outputs, which `policy` turns into preferences, and the next state."""
        x = self.one_hot(xp, readings)
        output, state = self.kind.step(xp, weights, x, state)
        return xp.maximum(xp.hstack([x, output]) @ weights["readout"], 0), state

    def first_weights(self, timescale: int, random: np.random.Generator) -> dict[str, Array]:
        """The units begin by holding what they have for anything from one step to about `timescale`."""
        kind, inputs, units = self.kind, self.inputs, self.units
        weights = {name: random.normal(0, rows**-0.5, (rows, n)) for name, (rows, n) in self.shapes.items()}
        for name in (*kind.recurrent, *kind.direct):
            weights[name][:inputs] = random.normal(0, (len(self.limits) + 1) ** -0.5, (inputs, units))
            weights[name][inputs - 1] = 0
        for name in kind.recurrent:
            weights[name][inputs:] = np.linalg.qr(random.normal(size=(units, units)))[0]
        log_spans = np.linspace(0, math.log(2 * timescale), units)
        for name, sign in kind.holding:
            # A slow unit takes in next to nothing, unless some input happens to open its gate.
            weights[name][:inputs] *= np.maximum(1.5 * (log_spans - SLOW_SPAN), 1)
            weights[name][inputs - 1] = sign * log_spans
        if kind.single:
            weights["decay"][0] = -log_spans
            weights["turn"][0] = random.uniform(-log_spans - 1, math.log(math.pi))
        return {name: values.astype(np.float32) for name, values in weights.items()}
