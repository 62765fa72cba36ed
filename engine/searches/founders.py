"""Programs that a search starts from."""

from collections.abc import Sequence
from functools import lru_cache

from engine.errors import InputError
from engine.gp.language import (
    ADF,
    FIRST_INPUT,
    NAMES,
    PARAMETER1,
    PARAMETER2,
    RANDOM,
    READ,
    WRITE,
    Interface,
    Program,
    Vocabulary,
)
from engine.gp.settings import EvolutionSettings
from engine.gp.symbols import chosen_symbols
from engine.gp.text import parse_several, symbol_names

FOUNDER = "Founders", "Programs to start from, one after another. Blank starts from nothing."


@lru_cache(maxsize=8)  # Every condition of a sweep is checked in every slice.
def read_founders(text: str, interface: Interface) -> tuple[Program, ...]:
    return tuple(parse_several(text, interface)) if text.strip() else ()


def breedable(
    founders: Sequence[Program], interface: Interface, settings: EvolutionSettings, vocabulary: Vocabulary
) -> list[Program]:
    """The founders as members of a population; or an InputError, if they or its symbols do not suit it."""
    functions, terminals = chosen_symbols(interface, settings, vocabulary)
    allowed = {*range(FIRST_INPUT), *functions, *terminals, ADF, PARAMETER1, PARAMETER2}
    if len(founders) > settings.population:
        raise InputError(f"There are {len(founders):,} founders, but population is {settings.population}.")
    fitted = []
    for number, given in enumerate(founders, 1):
        name = f"Founder {number}" if len(founders) > 1 else "The founder"
        fitted.append(founder := fit_founder(given, settings.memory_size, vocabulary, name))
        if lacking := {*founder.main, *founder.adf} - allowed:
            setting = "senses" if min(lacking) < RANDOM else "functions"
            raise InputError(
                f"{name} uses {symbol_names(interface)[min(lacking)]}, which {setting} leaves out."
            )
        if (nodes := max(len(founder.main), len(founder.adf))) > settings.max_nodes:
            raise InputError(f"{name} has a tree of {nodes} nodes, but max_nodes is {settings.max_nodes}.")
        if founder.depth > settings.max_depth:
            raise InputError(f"{name} is {founder.depth} deep, but max_depth is {settings.max_depth}.")
    return fitted


def fit_founder(
    founder: Program, memory_size: int, vocabulary: Vocabulary, name: str = "The founder"
) -> Program:
    """The founder in this vocabulary, with an ADF only if that has one; or an InputError."""
    if founder.memory_size != memory_size:
        raise InputError(f"{name} has M = {founder.memory_size}, but memory_size is {memory_size}.")
    if vocabulary.adf:
        founder = founder._replace(adf=founder.adf or bytes([PARAMETER1]))
    elif ADF not in founder.main:
        founder = founder._replace(adf=b"")
    for symbol in (ADF, READ, WRITE, RANDOM):
        if founder.uses(symbol) and symbol not in vocabulary.symbols:
            raise InputError(f"{name} uses {NAMES[symbol]}, which a {vocabulary.name} agent does not have.")
    if vocabulary.blind and any(map(founder.uses, range(FIRST_INPUT, RANDOM))):
        raise InputError(f"{name} uses a sense, and a blind agent has none.")
    return founder
