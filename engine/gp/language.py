"""Teller's language. A tree is its symbols in prefix order, one byte each; a constant is its own symbol."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.gp.settings import DEFAULT_MEMORY, MAX_MEMORY
from engine.kernels.compiling import bare_helper

MAX_INPUTS = 32
MAX_EXPANDED_NODES = 200_000  # With the ADF written out at each call.

FIRST_INPUT = MAX_MEMORY
RANDOM, PARAMETER1, PARAMETER2 = range(FIRST_INPUT + MAX_INPUTS, FIRST_INPUT + MAX_INPUTS + 3)
NOT, READ, OR, LESS, EQ, ADD, SUB, WRITE, ADF, IF = range(PARAMETER2 + 1, PARAMETER2 + 11)
FIRST_FUNCTION = NOT

NAMES = {
    RANDOM: "Random",
    PARAMETER1: "Parameter1",
    PARAMETER2: "Parameter2",
    NOT: "NOT",
    READ: "Read",
    OR: "OR",
    LESS: "LESS",
    EQ: "EQ",
    ADD: "ADD",
    SUB: "SUB",
    WRITE: "Write",
    ADF: "ADF",
    IF: "IF-T-E",
}
ARITY = np.zeros(256, np.int64)
ARITY[[NOT, READ]] = 1
ARITY[[OR, LESS, EQ, ADD, SUB, WRITE, ADF]] = 2
ARITY[IF] = 3

Nodes = NDArray[np.uint8]
Integers = NDArray[np.int64]


class Program(NamedTuple):
    """A main tree and an ADF, which may be empty. Nodes are numbered through main and on through the ADF."""

    main: bytes
    adf: bytes = b""
    memory_size: int = DEFAULT_MEMORY

    @property
    def size(self) -> int:
        return len(self.main) + len(self.adf)

    @property
    def expanded_size(self) -> int:
        return len(self.main) + self.main.count(ADF) * len(self.adf)

    @property
    def depth(self) -> int:
        """That of the deeper tree. A lone terminal has depth 0."""
        return _depth(self.main + self.adf)

    def uses(self, symbol: int) -> bool:
        return symbol in self.main or symbol in self.adf


@lru_cache(maxsize=8)  # A founder's is asked for by every condition of a sweep.
def _depth(trees: bytes) -> int:
    depths: list[int] = []
    for symbol in reversed(trees):
        depths.append(max((depths.pop() + 1 for _ in range(ARITY[symbol])), default=0))
    return max(depths)


class Population(NamedTuple):
    """Programs end to end. Program i has its main from bounds[2i] and its ADF from bounds[2i + 1]."""

    nodes: Nodes
    bounds: Integers
    memory_size: int

    @classmethod
    def of(cls, programs: Iterable[Program]) -> Population:
        programs = list(programs)
        (memory_size,) = {program.memory_size for program in programs}
        trees = [tree for program in programs for tree in (program.main, program.adf)]
        nodes = np.frombuffer(bytearray().join(trees), np.uint8)
        return cls(nodes, np.cumsum([0, *map(len, trees)], dtype=np.int64), memory_size)

    @property
    def sizes(self) -> Integers:
        return np.diff(self.bounds[::2])

    @property
    def expanded_sizes(self) -> Integers:
        calls = np.diff(np.flatnonzero(self.nodes == ADF).searchsorted(self.bounds[::2]))
        trees = np.diff(self.bounds)
        return np.asarray(trees[::2] + calls * trees[1::2])

    def between(self, first: int, end: int) -> Population:
        return self._replace(bounds=self.bounds[2 * first : 2 * end + 1])

    def program(self, index: int) -> Program:
        main, adf, end = self.bounds[2 * index : 2 * index + 3]
        return Program(self.nodes[main:adf].tobytes(), self.nodes[adf:end].tobytes(), self.memory_size)


class Interface(NamedTuple):
    """What a world tells the language about itself."""

    input_names: tuple[str, ...]
    input_limits: tuple[int, ...]  # Input i is from 0 to input_limits[i] - 1, and below M.
    world: str = ""  # Its name, which a program's text may state.


class Vocabulary(NamedTuple):
    """What a program may use besides the constants and the plain functions. Unless blind, it has senses."""

    memory: bool = False
    random: bool = False
    adf: bool = False
    blind: bool = False

    @classmethod
    def used_by(cls, program: Program) -> Vocabulary:
        """The least that has senses and all that it uses. As in the paper, an ADF comes with memory."""
        has_adf = ADF in program.main
        return cls(has_adf or program.uses(READ) or program.uses(WRITE), program.uses(RANDOM), has_adf)

    @property
    def name(self) -> str:
        if self.blind:
            return "blind"
        return "-".join(word for word, has in zip(self._fields, self, strict=True) if has) or "reactive"

    @property
    def symbols(self) -> set[int]:
        return {*[READ, WRITE] * self.memory, *[RANDOM] * self.random, *[ADF] * self.adf}


@bare_helper
def subtree_end(nodes: Nodes, start: int) -> int:
    missing = 1
    while missing:
        missing += ARITY[nodes[start]] - 1
        start += 1
    return start
