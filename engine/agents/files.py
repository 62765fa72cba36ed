"""Agents from text: a program in Teller's notation, or a controller or a network in JSON."""

import base64
import re
from contextlib import suppress
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, StrictInt, ValidationError, model_validator

from engine.agents.controllers import MAX_STATES, PACKED, Controller, views_of
from engine.agents.network_files import NetworkFile, unpack_network
from engine.agents.networks import PACKED_NETWORK, Network
from engine.agents.programs import ProgramAgent
from engine.agents.world_settings import read_settings
from engine.errors import InputError
from engine.gp.text import MAX_CHARACTERS, parse, stated_world
from engine.keywords import as_keyword, lower_keys
from engine.playing.agent import Agent
from engine.playing.world import World
from engine.words import listing

_Number = Annotated[StrictInt, Field(ge=0)]
_FORMAT = re.compile(r'"format"\s*:\s*"\s*([^"]{1,80})-(controller|network)\s*"', re.IGNORECASE)
_SETTINGS = re.compile(r'"settings"\s*:\s*"([^"]*)"', re.IGNORECASE)


class _ControllerFile(BaseModel):
    format: str
    start: _Number = 0
    states: list[dict[str, tuple[str, _Number]]] = Field(min_length=1, max_length=MAX_STATES)
    _in_any_case = model_validator(mode="before")(lower_keys)


def read_agent(text: str, world: World) -> Agent:
    """From its file. Raises InputError, which names the place and the cause."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"An agent may have at most {MAX_CHARACTERS:,} characters.")
    if _is_json(text := text.removeprefix("\ufeff")):
        if (found := _FORMAT.search(text)) and found[2].lower() == Network.noun:
            return _parsed(NetworkFile, Network.noun, text, world).network(world)
        return _read_controller(text, world)
    return ProgramAgent(parse(text, world.interface), world)


def world_named_in(text: str) -> str | None:
    """The world that an agent's file is for, if it says."""
    if not _is_json(text := text.removeprefix("\ufeff")):
        return next((name.lower() for name in stated_world(text)), None)
    found = _FORMAT.search(text)
    return found[1].lower() if found else None


def settings_named_in(text: str) -> dict[str, str]:
    """Of that world, as typed."""
    if not _is_json(text := text.removeprefix("\ufeff")):
        return read_settings(" ".join(stated_world(text)[1:]))
    found = _SETTINGS.search(text)
    return read_settings(found[1]) if found else {}


def _is_json(text: str) -> bool:
    return text.lstrip().startswith("{")


def _parsed[FileT: (_ControllerFile, NetworkFile)](
    schema: type[FileT], noun: str, text: str, world: World
) -> FileT:
    try:
        file = schema.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            ": ".join(filter(None, (".".join(map(str, first["loc"]))[:80], first["msg"])))
        ) from None
    if as_keyword(file.format) != f"{world.name}-{noun}":
        raise InputError(
            f"format: a {noun} for this world has '{world.name}-{noun}', not {file.format!r:.80}"
        )
    return file


def _read_controller(text: str, world: World) -> Controller:
    file = _parsed(_ControllerFile, Controller.noun, text, world)
    numbered, views = f"the states are numbered from 0 to {len(file.states) - 1}", views_of(world)
    if file.start >= len(file.states):
        raise InputError(f"start: {numbered}")
    columns = {name: column for column, name in enumerate(views.names)}
    actions = {name.lower(): action for action, name in enumerate(world.actions)}
    transitions = np.full((len(file.states), len(columns)), len(actions), np.uint16)
    for number, state in enumerate(file.states):
        for view, (action, following) in state.items():
            if following >= len(file.states):
                raise InputError(f"states.{number}.{view:.40}: {numbered}")
            if as_keyword(action) not in actions:
                raise InputError(
                    f"states.{number}.{view:.40}: the action should be {listing([*map(repr, actions)], 'or')}"
                )
            if view in columns:
                transitions[number, columns[view]] = following << 8 | actions[as_keyword(action)]
            elif not _is_reading(view, world):  # One that the world never shows does no harm.
                raise InputError(
                    f"states.{number}.{view:.40}: a view has a value for each sense, as in {views.names[0]}"
                )
    return Controller(transitions, world, file.start)


def _is_reading(view: str, world: World) -> bool:
    values = view.split("-") if "-" in view else list(view)
    return len(values) == len(world.senses) and all(
        value in map(str, range(sense.limit)) for value, sense in zip(values, world.senses, strict=True)
    )


def load_agent(stored: str, world: World) -> Agent:
    """From `Agent.stored`. Records can come from an archive, and kernels trust what they are given."""
    if stored.startswith(PACKED_NETWORK):
        return unpack_network(stored, world)
    if not stored.startswith(PACKED):
        return ProgramAgent(parse(stored, world.interface), world)
    view_count = len(views_of(world).names)
    with suppress(ValueError):
        _, start, data = stored.split(":")
        table = np.frombuffer(base64.b64decode(data), "<u2").reshape(-1, view_count).astype(np.uint16)
        states = range(len(table)) if len(table) <= MAX_STATES else ()
        if (
            int(start) in states
            and int(table.max()) >> 8 in states
            and (table & 255).max() <= len(world.actions)
        ):
            return Controller(table, world, int(start))
    raise InputError("A stored controller is damaged.")


def suffix(stored: str) -> str:
    """Of the file for a stored agent, without reading it."""
    if stored.startswith(PACKED_NETWORK):
        return Network.suffix
    return Controller.suffix if stored.startswith(PACKED) else ProgramAgent.suffix


def as_written(stored: str, world: World) -> str:
    """A stored agent's file. One that nobody wrote is laid out by the lab."""
    return stored if stored.endswith("\n") else load_agent(stored, world).text
