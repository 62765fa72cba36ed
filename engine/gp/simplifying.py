"""Shortening a program without changing what it does.

The translator already folds constants and drops dead code, so it is the judge: a cut is kept only if the
shorter program translates to the very same code.
"""

from collections.abc import Iterator

import numpy as np

from engine.gp.language import ADF, ARITY, RANDOM, Population, Program, subtree_end
from engine.gp.translation import Translator

MOST_WORK = 20_000_000  # Nodes translated: under a second. Beyond it, a huge program is only partly cut.


def simplify(program: Program, translator: Translator) -> Program:
    """One with Random is left as it is, because its draws depend on where each node stands."""
    work, before = 0, None
    while program != before and not program.uses(RANDOM):
        before, node = program, 0
        while node < program.size:
            if work > MOST_WORK:
                return program
            shorter = sorted(set(_cuts(program, node)), key=lambda each: (each.size, each))
            work += sum(each.expanded_size for each in shorter)
            listings = (
                next(translator.translate(Population.of([program, *shorter]))).listings if shorter else None
            )
            if listings is not None and len(same := np.flatnonzero(listings["original"][1:] == 0)):
                program = shorter[same[0]]
            else:
                node += 1
        program = program if ADF in program.main else program._replace(adf=b"")
    return program


def _cuts(program: Program, node: int) -> Iterator[Program]:
    """The program with a constant, an argument or an argument's argument in place of this function."""
    nodes = program.main + program.adf
    if not ARITY[nodes[node]]:
        return
    symbols = np.frombuffer(nodes, np.uint8)
    ends = {node: subtree_end(symbols, node)}
    for _ in range(2):
        for start in list(ends):
            child = start + 1
            for _ in range(ARITY[nodes[start]]):
                ends[child] = subtree_end(symbols, child)
                child = ends[child]
    end, split = ends.pop(node), len(program.main)
    constants = range(program.memory_size if end - node <= 4 else 2)
    for part in [
        *(bytes([value]) for value in constants),
        *(nodes[start:stop] for start, stop in ends.items()),
    ]:
        cut = nodes[:node] + part + nodes[end:]
        at = split + len(cut) - len(nodes) if node < split else split
        yield Program(cut[:at], cut[at:], program.memory_size)
