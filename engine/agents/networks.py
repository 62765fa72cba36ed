"""A recurrent network as an agent. It plays in NumPy, and always takes the action that it likes best."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.agents.ranges import surveyed_cells
from engine.agents.world_settings import write_settings
from engine.errors import InputError
from engine.networks.cells import Weights
from engine.networks.design import Design
from engine.playing.agent import Agent, Cell, Memory
from engine.playing.draws import Draws
from engine.playing.world import Bytes, World

PACKED_NETWORK = "network:"
HALF = np.dtype("<f2")  # How weights are kept.
LARGEST_WEIGHT = float(np.finfo(HALF).max)
LARGEST_EXPONENT = 30  # Of the weights of which a cell takes exp.
AT_ONCE = 2**14  # Units times episodes, so that their numbers stay in the processor's cache.


@dataclass(frozen=True)
class Network(Agent):
    """Its memory is its cell's state, and then any last action. It computes in double precision, so that the
    order in which a processor adds is all but sure to change no action.
    """

    cell: str
    units: int
    data: bytes  # The weights, in the order of `Design.shapes`.
    world: World
    noun, size_unit, suffix, is_slow = "network", "unit", "json", True

    @classmethod
    def of(cls, cell: str, weights: Weights, world: World) -> Self:
        """Raises InputError unless the weights are of the right shapes, and can be played with."""
        design = Design.of(cell, len(weights["policy"]), world)
        for name, shape in design.shapes.items():
            values = np.asarray(weights[name])
            if values.shape != shape:
                raise InputError(
                    f"weights.{name}: with {design.units} units in this world, it has {shape[0]} rows "
                    f"of {shape[1]}, not {len(values)} of {values.shape[-1]}"
                )
            largest = LARGEST_EXPONENT if name in design.kind.single else LARGEST_WEIGHT
            if not (abs(values) <= largest).all():
                raise InputError(f"weights.{name}: each is a number from -{largest:,.0f} to {largest:,.0f}")
        data = b"".join(np.asarray(weights[name], HALF).tobytes() for name in design.shapes)
        return cls(cell, design.units, data, world)

    @cached_property
    def design(self) -> Design:
        return Design.of(self.cell, self.units, self.world)

    @cached_property
    def weights(self) -> Weights:
        shapes = self.design.shapes
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1]
        pieces = np.split(np.frombuffer(self.data, HALF).astype(np.float64), ends)
        return {name: piece.reshape(shapes[name]) for name, piece in zip(shapes, pieces, strict=True)}

    @cached_property
    def _cell_names(self) -> list[str]:
        names = [f"{part} {unit}" for part in self.design.kind.parts for unit in range(self.units)]
        return names + ["last action"] * self.design.recalls_action

    def begin(self, count: int) -> Memory:
        return np.zeros((count, len(self._cell_names)))

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        seen, memory = self.checked_array("seen", seen, self.design.sense_limits), np.asarray(memory)
        after, actions = self.begin(len(seen)), np.zeros(len(seen), np.uint8)
        if memory.shape != after.shape or memory.dtype.kind not in "biuf":
            raise InputError(f"memory must be numbers of shape {after.shape}, not {memory.shape}.")
        design, units, count = self.design, self.units, AT_ONCE // self.units
        width = units * len(design.kind.parts)
        for first in range(0, len(seen), count):
            some = slice(first, first + count)
            readings = np.hstack([seen[some], memory[some, width:]], dtype=np.float64)
            state = tuple(memory[some, start : start + units].copy() for start in range(0, width, units))
            features, state = design.think(np, self.weights, readings, state)
            actions[some] = (features @ self.weights["policy"]).argmax(axis=1)
            np.concatenate(state, axis=1, out=after[some, :width])
        after[:, width:] = actions[:, None] + 1.0
        return actions, after

    @cached_property
    def cells(self) -> Sequence[Cell]:
        return surveyed_cells(self, self._cell_names)

    @property
    def kind(self) -> str:
        return self.cell

    @property
    def size(self) -> int:
        return self.units

    @property
    def step_work(self) -> int:
        return 8000 + 600 * self.units + 8 * self.design.weight_count

    @property
    def stepped_work(self) -> int:
        return 2 * self.step_work

    @property
    def is_deterministic(self) -> bool:
        return True

    @property
    def uses_memory(self) -> bool:
        return True

    @property
    def text(self) -> str:
        matrices = ",\n".join(
            f'"{name}": [\n'
            + ",\n".join(f"[{','.join(row)}]" for row in values.astype(HALF).astype(str).tolist())
            + "\n]"
            for name, values in self.weights.items()
        )
        heading = f'"format": "{self.world.name}-network", "cell": "{self.cell}"'
        if settings := write_settings(self.world):
            heading += f', "settings": "{settings}"'
        return f'{{{heading}, "weights": {{\n{matrices}\n}}}}\n'

    @property
    def stored(self) -> str:
        return f"{PACKED_NETWORK}{self.cell}:{self.units}:{base64.b64encode(self.data).decode()}"
