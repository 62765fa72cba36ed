"""The worked example of docs/architecture.md is what the translator and the evaluator really do."""

import re

import numpy as np

from engine.agents.files import load_agent
from engine.gp import instructions as do
from engine.gp.language import FIRST_INPUT
from engine.playing.draws import Draws
from engine.tartarus.world import Tartarus
from tests.processes import CHECKOUT

PAGE = (CHECKOUT / "docs/architecture.md").read_text()
EXAMPLE = PAGE.partition("## From a tree to lanes")[2].partition("\n## ")[0]
WORLD = Tartarus()
SENSES = [sense.name for sense in WORLD.senses]
OPERANDS = {"EXCHANGE": "abc", "SUM": "ac", "IF_LESS": "abcd"}


def block(language):
    return re.search(rf"```{language}\n(.*?)```", EXAMPLE, re.DOTALL)[1]


def row_name(row):
    if row > do.FIRST_RESULT:  # That one takes the values that nothing uses.
        return f"r{row - do.FIRST_RESULT - 1}"
    if row >= do.CELL_ROWS:
        return f"cell{row - do.CELL_ROWS}"
    return SENSES[row - FIRST_INPUT] if row >= FIRST_INPUT else str(row)


def written_out(instruction):
    (name,) = (name for name in OPERANDS if instruction["operation"] & getattr(do, name))
    operands = ", ".join(row_name(instruction[each]) for each in OPERANDS[name])
    return f"{row_name(instruction['result'])} = {name}({operands})"


def value_after(count, lineup, seen, memory):
    """Of the last of the first `count` instructions, which is made to store what it would only pass on."""
    code, listings = lineup.mind.code[:count].copy(), lineup.listings.copy()
    code["operation"][-1] &= ~np.uint32(do.FEEDS)
    listings["end"] = count
    shortened = lineup._replace(mind=lineup.mind._replace(code=code), listings=listings)
    wanted = code["result"][-1:].astype(np.int64)
    return shortened.one_step(seen, memory, Draws.fresh(len(seen)), wanted).ravel().tolist()


def test_the_tree_translates_to_the_instructions_shown():
    agent = load_agent(block("lisp"), WORLD)
    assert f"{agent.size} nodes" in EXAMPLE
    shown = [line.partition(";")[0].strip() for line in block("text").splitlines()]
    assert shown == [written_out(each) for each in agent.lineup.mind.code]


def test_the_lanes_hold_the_values_shown():
    lineup = load_agent(block("lisp"), WORLD).lineup
    _, _, *rows = (line.strip("| ").split(" | ")[1:] for line in EXAMPLE.splitlines() if line.startswith("|"))
    ahead, before, *values, after = ([int(cell) for cell in row] for row in rows[:-1])
    seen, memory = np.zeros((len(ahead), len(SENSES)), np.uint8), lineup.begin(len(ahead))
    seen[:, SENSES.index("UpperMiddle")], memory[:, 3] = ahead, before

    counts = range(1, len(lineup.mind.code) + 1)
    assert values == [value_after(count, lineup, seen, memory) for count in counts]
    actions, memory = lineup.act(seen, memory)
    assert after == memory[:, 3].tolist()
    assert rows[-1] == [WORLD.actions[action] for action in actions]
