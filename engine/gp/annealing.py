"""Annealed local search with racing: edits of one incumbent are dropped once they fall behind it."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.chance import make_stream
from engine.gp.edits import ROOM_TO_GROW, Palette, make_candidates
from engine.gp.language import Population, Program
from engine.gp.settings import MAX_NODES
from engine.gp.translation import Translation, Translator

BATCH = 24  # Candidates raced together. At most one of them wins.
DOUBT = 1.4  # A candidate is dropped once it is this many standard deviations behind.
Heat = Callable[[Translation], NDArray[np.uint8]]  # Plays some cases, and gives points by program and case.


class Annealer:
    def __init__(self, palette: Palette, translator: Translator, program: Program) -> None:
        self.program, self._palette, self._translator = program, palette, translator
        largest = MAX_NODES + ROOM_TO_GROW
        self._nodes, self._draft = np.empty((BATCH + 1) * largest, np.uint8), np.empty(largest, np.uint8)
        self._open_at = np.empty(largest + 3, np.int64)

    def search(
        self, heats: Sequence[Heat], batches: int, temperature: float, node_cost: float, seed: int
    ) -> int:
        """Try some batches of edits, and return the points that the last incumbent has in all the heats.

        A candidate must gain `node_cost` points for each node that it adds, less a random allowance whose
        mean is `temperature`.
        """
        stream, chance = make_stream(seed), np.random.default_rng(seed)
        (own,) = self._translator.translate(Population.of([self.program]))
        held = [heat(own)[0].astype(np.int32) for heat in heats]
        shares = np.cumsum([len(each) for each in held]) / sum(map(len, held))
        for allowances in temperature * chance.exponential(size=(batches, BATCH)):
            population = self._candidates(stream)
            needed = node_cost * (population.sizes[1:] - self.program.size) - allowances
            code, listings = next(self._translator.translate(population))
            originals = listings["original"][1:]
            gain, squares = np.zeros((2, BATCH), np.int64)
            racing = np.flatnonzero(originals == np.arange(1, BATCH + 1))
            results = []
            for heat, points, share in zip(heats, held, shares, strict=True):
                if not len(racing):
                    break
                runners = listings[racing + 1]
                runners["original"] = range(len(racing))
                results.append((racing, heat(Translation(code, runners))))
                gaps = results[-1][1] - points
                gain[racing] += gaps.sum(axis=1)
                squares[racing] += (gaps * gaps).sum(axis=1)
                doubt = DOUBT * np.sqrt(squares[racing] * (1 - share))
                racing = racing[gain[racing] + doubt >= needed[racing] * share]
            finishers = np.concatenate([racing, np.flatnonzero((originals == 0) & (needed <= 0))])
            if len(finishers):
                winner = finishers[(gain - needed)[finishers].argmax()]
                self.program = population.program(winner + 1)
                if originals[winner]:
                    held = [points[ran == winner][0].astype(np.int32) for ran, points in results]
        return sum(int(each.sum()) for each in held)

    def _candidates(self, stream: NDArray[np.int64]) -> Population:
        """The incumbent first, so that edits which translate to its very code need not be played."""
        size = self.program.size
        self._nodes[:size] = np.frombuffer(self.program.main, np.uint8)
        bounds = np.full(2 * BATCH + 3, size, np.int64)
        bounds[0] = 0
        tree = self._nodes[:size]
        make_candidates(stream, self._palette, tree, self._nodes, bounds[2:], self._draft, self._open_at)
        return Population(self._nodes, bounds, self.program.memory_size)
