"""Translating programs to code for the evaluator."""

import mmap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.gp.drafting import DRAFTER, ENTRY, NO_CELL
from engine.gp.instructions import FIRST_RESULT, INSTRUCTION, LISTING, NODE_NOTES, NOTHING, Record, Records
from engine.gp.language import MAX_EXPANDED_NODES, Integers, Interface, Nodes, Population
from engine.gp.pruning import assemble, prune
from engine.gp.sets import ANYTHING, lowest
from engine.gp.settings import MAX_DEPTH
from engine.gp.walking import FRAME, draft_program
from engine.kernels.compiling import bare_helper, bare_kernel
from engine.kernels.indexing import forward
from engine.kernels.random import mix

# No node makes more entries than a traced Write with a damaged cell, or an IF-T-E with its two arguments.
MAX_ENTRIES = FIRST_RESULT + 5 * MAX_EXPANDED_NODES + 1
CODE_SPACE = 2 * MAX_ENTRIES
HASH_BITS = 2**40 - 1  # Few enough that no product overflows.


class Translation(NamedTuple):
    """The code of some programs, and a listing for each."""

    code: Records
    listings: Records


class Translator:
    """Working space for one world and memory size. Only the part that programs reach is ever paged in.

    `meanings` gives what the world makes of each output, such as the action; without it, all differ.
    Traced code keeps every write, and notes the nodes that run and the cells that they touch. A damaged
    cell ignores writes, and the world may put anything in it before each step.
    """

    def __init__(
        self,
        interface: Interface,
        memory_size: int,
        meanings: Sequence[int] | None = None,
        traced: bool = False,
        damaged_cell: int = NO_CELL,
    ) -> None:
        self.memory_size = memory_size
        self._state = np.zeros(1, DRAFTER)
        state = self._state[0]
        state["top"], state["traced"], state["damaged_cell"] = memory_size - 1, traced, damaged_cell
        for index, limit in enumerate(interface.input_limits):
            state["inputs"][index] = _as_set(np.arange(memory_size) < limit)
        classes = np.arange(memory_size) if meanings is None or traced else np.asarray(meanings)
        state["alike"][:memory_size] = [_as_set(classes == each) for each in classes]
        self._draft = _untouched(MAX_ENTRIES, ENTRY)
        fixed = self._draft[:FIRST_RESULT]
        fixed["operation"], fixed["allowed"], fixed["row"] = NOTHING, ANYTHING, range(FIRST_RESULT)
        self._frames = np.zeros(2 * MAX_DEPTH + 2, FRAME)
        self._free_rows = _untouched(MAX_ENTRIES, np.dtype(np.int64))
        self._code = _untouched(CODE_SPACE, INSTRUCTION)

    def translate(self, population: Population, share: bool = True) -> Iterator[Translation]:
        """Translate the programs in order, as many at a time as fit. Each part overwrites the one before.

        With `share`, a program whose code equals an earlier one's names that one as its original.
        """
        if population.memory_size != self.memory_size:
            raise ValueError("The programs are for another memory size.")
        bounds = population.bounds
        while len(bounds) > 1:
            listings = np.zeros(len(bounds) // 2, LISTING)
            by_trees, by_code = np.full((2, 2 * len(listings) * share), -1, np.int64)
            space = self._state, self._draft, self._frames, self._free_rows
            count = _translate(population.nodes, bounds, self._code, listings, by_trees, by_code, *space)
            yield Translation(self._code, listings[:count])
            bounds = bounds[2 * count :]


def _as_set(members: NDArray[np.bool_]) -> int:
    return int((1 << np.flatnonzero(members)).sum())


def _untouched(count: int, record: np.dtype[Any]) -> Records:
    """Zeros straight from the system. NumPy would ask for huge pages, which are slow to clear."""
    return np.frombuffer(mmap.mmap(-1, count * record.itemsize, access=mmap.ACCESS_COPY), record)


@bare_kernel
def _translate(
    nodes: Nodes,
    bounds: Integers,
    code: Records,
    listings: Records,
    by_trees: Integers,
    by_code: Integers,
    states: Records,
    draft: Records,
    frames: Records,
    free_rows: Integers,
) -> int:
    state, used = states[0], 0
    code, draft, frames, free_rows = forward(code), forward(draft), forward(frames), forward(free_rows)
    for index in range(len(listings)):
        if used + MAX_ENTRIES > len(code):
            return index
        twin = _twin(nodes, bounds, index, by_trees) if len(by_trees) else index
        if twin != index:
            listings[index] = listings[twin]
            continue
        main, adf, end = bounds[2 * index], bounds[2 * index + 1], bounds[2 * index + 2]
        output, outputs = draft_program(state, draft, frames, forward(nodes[main:end]), adf - main)
        alike = state.alike[lowest(outputs)]
        if not outputs & ~alike:
            output, outputs = lowest(alike), 1 << lowest(alike)
        listing = listings[index]
        listing.start, listing.outputs = used, outputs
        listing.rows = NODE_NOTES + end - main if state.traced else FIRST_RESULT
        listing.remembered = prune(state, draft, output)
        assemble(state, draft, code, listing, free_rows)
        listing.output = draft[output].row
        listing.original = _original(code, listings, index, by_code) if len(by_code) else index
        if listing.original == index:
            used = listing.end
        else:
            listing.start, listing.end = listings[listing.original].start, listings[listing.original].end
    return len(listings)


@bare_helper
def _twin(nodes: Nodes, bounds: Integers, index: int, by_hash: Integers) -> int:
    """An earlier program with the very same nodes, or else this one. A few twins go unnoticed."""
    own, digest = nodes[bounds[2 * index] : bounds[2 * index + 2]], 0
    for node in range(len(own)):
        digest += own[node] * (node + 1)
    slot = mix(digest) % len(by_hash)
    twin: int = by_hash[slot]
    by_hash[slot] = index
    if twin < 0 or bounds[2 * twin + 2] - bounds[2 * twin] != len(own):
        return index
    other = nodes[bounds[2 * twin] :]
    differs = 0
    for node in range(len(own)):
        differs |= own[node] ^ other[node]
    return index if differs else twin


@bare_helper
def _original(code: Records, listings: Records, index: int, by_hash: Integers) -> int:
    listing = listings[index]
    digest = listing.output
    for position in range(listing.start, listing.end):
        it = code[position]
        operands = it.operation + 16 * it.a + 4099 * it.b + 65_537 * it.c
        digest = (1_000_003 * digest + operands + (it.detail & HASH_BITS)) & HASH_BITS
    slot = mix(digest) % len(by_hash)
    while by_hash[slot] >= 0:
        if _same_code(code, listing, listings[by_hash[slot]]):
            return int(by_hash[slot])
        slot = (slot + 1) % len(by_hash)
    by_hash[slot] = index
    return index


@bare_helper
def _same_code(code: Records, one: Record, other: Record) -> bool:
    if one.output != other.output or one.end - one.start != other.end - other.start:
        return False
    for offset in range(one.end - one.start):
        x, y = code[one.start + offset], code[other.start + offset]
        operands = (x.a ^ y.a) | (x.b ^ y.b) | (x.c ^ y.c) | (x.d ^ y.d)
        if operands | (x.operation ^ y.operation) | (x.result ^ y.result) or x.detail != y.detail:
            return False
    return True
