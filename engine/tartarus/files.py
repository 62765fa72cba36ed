"""Agents as text: a program in Teller's notation, or a controller in JSON."""

import base64
import json
from contextlib import suppress
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, StrictInt, ValidationError, model_validator

from engine.errors import InputError
from engine.gp.language import ADF, ARITY, RANDOM, READ, WRITE, Program
from engine.gp.settings import DEFAULT_MEMORY
from engine.gp.text import MAX_CHARACTERS, symbol_names
from engine.keywords import as_keyword, lower_keys
from engine.tartarus.agents import ACTIONS, INTERFACE, read_program, write_program
from engine.tartarus.controllers import MAX_STATES, NO_RULE, VIEWS, Controller
from engine.tartarus.settings import AgentType

Agent = Program | Controller
FORMAT = "tartarus-controller"
PACKED = "controller:"
VIEW_NAMES = ["".join(map(str, view)) for view in VIEWS]

_NAMES, _ARITIES = symbol_names(INTERFACE), ARITY.tolist()
_Lower = BeforeValidator(as_keyword)
_Rule = tuple[Annotated[Literal["forward", "left", "right"], _Lower], Annotated[StrictInt, Field(ge=0)]]


class _ControllerFile(BaseModel):
    format: Annotated[Literal["tartarus-controller"], _Lower]
    start: StrictInt = Field(0, ge=0)
    states: list[dict[Annotated[str, Field(pattern="^[012]{8}$")], _Rule]] = Field(
        min_length=1, max_length=MAX_STATES
    )
    _in_any_case = model_validator(mode="before")(lower_keys)


def read_agent(text: str) -> Agent:
    """Raises InputError, which names the place and the cause."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"An agent may have at most {MAX_CHARACTERS:,} characters.")
    text = text.removeprefix("\ufeff")
    return _read_controller(text) if text.lstrip().startswith("{") else read_program(text)


def _read_controller(text: str) -> Controller:
    try:
        file = _ControllerFile.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            ": ".join(filter(None, (".".join(map(str, first["loc"]))[:80], first["msg"])))
        ) from None
    count, columns = len(file.states), {name: column for column, name in enumerate(VIEW_NAMES)}
    if file.start >= count:
        raise InputError(f"start: the states are numbered from 0 to {count - 1}")
    rules = np.full((count, len(VIEWS)), NO_RULE, np.uint16)
    for number, state in enumerate(file.states):
        for view, (action, following) in state.items():
            if following >= count:
                raise InputError(f"states.{number}.{view}: the states are numbered from 0 to {count - 1}")
            if view in columns:  # No board shows any other.
                rules[number, columns[view]] = following << 8 | ACTIONS.index(action)
    return Controller(rules, file.start)


def write_agent(agent: Agent) -> str:
    if isinstance(agent, Program):
        return write_program(agent)
    states = (
        {
            name: (ACTIONS[rule & 255], rule >> 8)
            for name, rule in zip(VIEW_NAMES, state, strict=True)
            if rule != NO_RULE
        }
        for state in agent.rules.tolist()
    )
    lines = ",\n".join(json.dumps(state, separators=(",", ":")) for state in states)
    return f'{{"format": "{FORMAT}", "start": {agent.start}, "states": [\n{lines}\n]}}\n'


def suffix(agent_text: str) -> str:
    """Of the file for a stored agent."""
    return "json" if agent_text.startswith(PACKED) else "lisp"


def store_agent(agent: Agent) -> str:
    """One short line, for records. A controller's JSON would take eight times the room."""
    if isinstance(agent, Program):
        sections = [f"(memory {agent.memory_size})"] * (agent.memory_size != DEFAULT_MEMORY)
        trees = [
            _on_one_line(name, tree) for name, tree in (("main", agent.main), ("adf", agent.adf)) if tree
        ]
        return " ".join(sections + trees)
    return f"{PACKED}{agent.start}:{base64.b64encode(agent.rules.astype('<u2').tobytes()).decode()}"


def _on_one_line(section: str, tree: bytes) -> str:
    """Every generation stores a program, and indenting it would take a tenth of the time."""
    words, missing = [f"({section}"], [1]  # The arguments that each open bracket still lacks.
    for symbol in tree:
        missing[-1] -= 1
        if arity := _ARITIES[symbol]:
            missing.append(arity)
        words.append("(" * bool(arity) + _NAMES[symbol])
        while missing and not missing[-1]:
            missing.pop()
            words[-1] += ")"
    return " ".join(words)


def load_agent(stored: str) -> Agent:
    if not stored.startswith(PACKED):
        return read_program(stored)
    # Records can come from an archive, and kernels trust what they are given.
    with suppress(ValueError):
        _, start, data = stored.split(":")
        rules = np.frombuffer(base64.b64decode(data), "<u2").reshape(-1, len(VIEWS)).astype(np.uint16)
        states = range(len(rules)) if len(rules) <= MAX_STATES else ()
        if int(start) in states and int(rules.max()) >> 8 in states and (rules & 255).max() <= NO_RULE:
            return Controller(rules, int(start))
    raise InputError("A stored controller is damaged.")


def kind_of(agent: Agent) -> AgentType:
    """The least kind of agent that has all that this one uses. Random with memory counts as memory."""
    if not isinstance(agent, Program):
        return "controller"
    if ADF in agent.main:
        return "memory-adf"
    return (
        "memory" if agent.uses(READ) or agent.uses(WRITE) else "random" if agent.uses(RANDOM) else "reactive"
    )
