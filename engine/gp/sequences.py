"""Programs that count the steps and look up their move.

Without senses or chance, any program plays one fixed sequence of moves. Editing that sequence gets much
further than editing a tree, which has first to invent a clock.
"""

from math import ceil

import numpy as np

from engine.gp.language import ADD, IF, LESS, OR, READ, SUB, WRITE, Integers, Nodes, Population, Program
from engine.kernels.compiling import bare_kernel
from engine.kernels.random import Stream, below

LARGEST_BASE = 20  # Of the count, which has a cell for each digit.
MOST_MOVES = 800  # At six nodes each, they fit one tree.
LONGEST_SPLICE = 4
MOVE = -1  # A leaf that has yet to be given its move.


class Sequences:
    """All have the same tree but for its moves. Where an episode outlasts the count, the moves repeat."""

    def __init__(self, steps: int, memory_size: int, outputs: Integers) -> None:
        """`outputs` has a constant for each action."""
        self._memory_size, self._outputs, self._base = memory_size, outputs, min(memory_size, LARGEST_BASE)
        self._digits = 1
        while self._base**self._digits < steps and self._has_room_for(self._digits + 1):
            self._digits += 1
        self.length: int = min(steps, self._base**self._digits)
        tree = np.array([OR, *self._lookup(0, self.length, self._digits - 1), SUB, 0, *self._count(0)])
        self._tree, self._moves = tree.astype(np.uint8), np.flatnonzero(tree == MOVE)

    def program(self, actions: list[int]) -> Program:
        tree = self._tree.copy()
        tree[self._moves] = self._outputs[actions]
        return Program(tree.tobytes(), b"", self._memory_size)

    def with_edits(self, program: Program, count: int, stream: Stream) -> Population:
        """One of these programs, and then edited copies of it."""
        trees = np.tile(np.frombuffer(program.main, np.uint8), (count + 1, 1))
        _splice(stream, trees, self._moves, self._outputs)
        bounds = np.arange(1, 2 * len(trees) + 2) // 2 * program.size
        return Population(trees.ravel(), bounds, self._memory_size)

    def _has_room_for(self, digits: int) -> bool:
        return bool(digits <= self._memory_size and self._base**digits <= MOST_MOVES)

    def _lookup(self, first: int, end: int, digit: int) -> list[int]:
        """A binary search among these steps, whose higher digits are the same."""
        if end - first == 1:
            return [MOVE]
        unit = self._base**digit
        if end - first <= unit:
            return self._lookup(first, end, digit - 1)
        middle = first + ceil((end - first) / unit) // 2 * unit
        test = LESS, READ, digit, middle // unit % self._base
        return [IF, *test, *self._lookup(first, middle, digit), *self._lookup(middle, end, digit)]

    def _count(self, digit: int) -> list[int]:
        reset = [WRITE, 0, digit]
        carry = [OR, *reset, *self._count(digit + 1)] if digit + 1 < self._digits else reset
        return [IF, LESS, READ, digit, self._base - 1, WRITE, ADD, READ, digit, 1, digit, *carry]


@bare_kernel
def _splice(stream: Stream, trees: Nodes, moves: Integers, outputs: Integers) -> None:
    """In each tree but the first, replace a few moves with a few others: random, or copied from elsewhere."""
    length = len(moves)
    for tree in range(1, len(trees)):
        at, source, is_copy = below(stream, length), below(stream, length), below(stream, 2)
        removed, added = below(stream, LONGEST_SPLICE + 1), below(stream, LONGEST_SPLICE + 1)
        for step in range(at, length):
            if step >= at + added:
                trees[tree, moves[step]] = trees[0, moves[(step - added + removed) % length]]
            elif is_copy:
                trees[tree, moves[step]] = trees[0, moves[(source + step) % length]]
            else:
                trees[tree, moves[step]] = outputs[below(stream, len(outputs))]
