"""What the trees of a population may be grown from."""

import numpy as np

from engine.errors import InputError
from engine.gp.instructions import Records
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
    Vocabulary,
)
from engine.gp.settings import FUNCTIONS, EvolutionSettings
from engine.gp.variation import ANY_CONSTANT, SYMBOL_TABLE

_SYMBOLS = {name: symbol for symbol, name in NAMES.items()}


def symbol_tables(interface: Interface, settings: EvolutionSettings, vocabulary: Vocabulary) -> Records:
    """One for main and one for the ADF, functions first. Without an ADF, its table is empty."""
    functions, terminals = chosen_symbols(interface, settings, vocabulary)
    adf = vocabulary.adf
    trees = [(functions + [ADF] * adf, terminals)] + [(functions, [*terminals, PARAMETER1, PARAMETER2])] * adf
    records = np.zeros(2, SYMBOL_TABLE)
    for record, (functions, terminals) in zip(records, trees, strict=False):
        record["memory_size"], record["functions"] = settings.memory_size, len(functions)
        record["count"] = len(functions + terminals)
        record["symbols"][: record["count"]] = functions + terminals
    return records


def chosen_symbols(
    interface: Interface, settings: EvolutionSettings, vocabulary: Vocabulary
) -> tuple[list[int], list[int]]:
    """The functions and the terminals; or an InputError, if they cannot make this kind of agent."""
    functions = [_SYMBOLS[name] for name in settings.functions.among(FUNCTIONS, "function")]
    functions = [each for each in functions if vocabulary.memory or each not in (READ, WRITE)]
    try:
        senses = settings.senses.among(interface.input_names, "sense")
    except InputError as error:
        raise InputError(f"senses: {error}") from None
    inputs = [] if vocabulary.blind else [FIRST_INPUT + interface.input_names.index(each) for each in senses]
    terminals = [ANY_CONSTANT] * settings.constants + inputs + [RANDOM] * vocabulary.random
    agent = f"a {vocabulary.name} agent"
    if not functions:
        raise InputError(f"functions leaves {agent} with none, so no tree can grow")
    if vocabulary.memory and WRITE not in functions:
        raise InputError(f"functions lacks Write, without which {agent} can remember nothing")
    if not terminals:
        raise InputError(f"{agent} has no senses and constants is 0, so a tree can have no leaves")
    if not (inputs or vocabulary.memory or vocabulary.random):
        raise InputError(f"senses leaves {agent} with none, so it could only repeat one action")
    return functions, terminals
