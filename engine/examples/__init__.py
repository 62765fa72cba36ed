"""Agents that this lab found. NAME.toml, run with `lab run`, makes each again as the file `made_as`.

A network comes out the same only on the type of processor that trained it.
"""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from engine.agents.files import read_agent
from engine.playing.agent import Agent
from engine.tartarus.world import Tartarus

FOLDER = Path(__file__).parent


class Example(NamedTuple):
    title: str
    file: str
    made_as: str
    score: float | None = None  # Its true score, if that takes longer than a page can wait.


BASELINES = {
    "baseline-reactive": Example("Reactive: senses, no memory", "baseline-reactive.lisp", "reactive-3.lisp"),
    "baseline-dice": Example("Dice: senses and chance, no memory", "baseline-dice.lisp", "random-5.lisp"),
    "baseline-blind": Example("Blind: memory, no senses", "baseline-blind.lisp", "blind-3.lisp"),
}
EXAMPLES = {
    "best-controller": Example("Our best controller", "best-controller.json", "controller-1.json"),
    "best-network": Example("Our best network", "best-network.json", "tartarus-gru-1.json", 9.8414),
    "best-program": Example("Our best program", "best-program.lisp", "memory-1.lisp"),
    "teller-memory": Example("Teller's GP, with memory", "teller-memory.lisp", "memory-1.lisp"),
    "teller-reactive": Example("Teller's GP, without memory", "teller-reactive.lisp", "reactive-1.lisp"),
    **BASELINES,
}
TABLES = {
    "teller": "results.csv",
    "baselines": "results.csv",
    "portegys": "overall.csv",
    "mona-as-printed": "overall.csv",
}


@cache
def example_agent(name: str) -> Agent:
    return read_agent((FOLDER / EXAMPLES[name].file).read_text("utf-8"), Tartarus())


def example_config(name: str) -> str:
    return (FOLDER / f"{name}.toml").read_text("utf-8")


def example_table(name: str) -> list[dict[str, str]]:
    """The table that TABLES names, from a run of the preset of this name, or else of NAME.toml."""
    return read_table(f"{name}-{TABLES[name]}")


def read_table(file: str) -> list[dict[str, str]]:
    return list(csv.DictReader((FOLDER / file).read_text("utf-8").splitlines()))
