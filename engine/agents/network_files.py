"""Networks from text: the JSON of a file, or the packed line of a record."""

import base64
from contextlib import suppress

import numpy as np
from pydantic import BaseModel, ConfigDict, StrictFloat, field_validator, model_validator

from engine.agents.networks import HALF, Network
from engine.errors import InputError
from engine.keywords import as_keyword, lower_keys
from engine.networks.cells import CELLS
from engine.networks.design import Design
from engine.playing.world import World
from engine.words import listing


class NetworkFile(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    format: str
    cell: str
    weights: dict[str, list[list[StrictFloat]]]
    _in_any_case = model_validator(mode="before")(lower_keys)
    _named_in_any_case = field_validator("weights", mode="before")(lower_keys)

    def network(self, world: World) -> Network:
        if (cell := as_keyword(self.cell)) not in CELLS:
            raise InputError(f"cell: it should be {listing([*map(repr, CELLS)], 'or')}")
        design = Design.of(cell, len(self.weights.get("policy", ())), world)
        if self.weights.keys() != design.shapes.keys():
            raise InputError(f"weights: those of the cell {cell} are {listing([*design.shapes], most=9)}")
        design.check()
        for name, rows in self.weights.items():
            if len({len(row) for row in rows}) != 1:
                raise InputError(f"weights.{name}: it needs rows, all of one length")
        return Network.of(cell, self.weights, world)


def unpack_network(stored: str, world: World) -> Network:
    with suppress(ValueError, KeyError):
        _, cell, units, packed = stored.split(":")
        network = Network(cell, int(units), base64.b64decode(packed), world)
        network.design.check()
        if len(network.data) == HALF.itemsize * network.design.weight_count:
            with np.errstate(invalid="ignore"):
                return Network.of(cell, network.weights, world)
    raise InputError("A stored network is damaged, or is for a world with other senses or actions.")
