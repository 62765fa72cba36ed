"""Whole generations: the first one, and each from the one before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.gp.instructions import Records
from engine.gp.language import Integers, Nodes, Population, Program, subtree_end
from engine.gp.settings import MAX_NODES, EvolutionSettings
from engine.gp.variation import copy, depth_of, expands_too_far, grow, pick_node
from engine.kernels.compiling import bare_helper, bare_kernel
from engine.kernels.random import Stream, below, fraction, make_stream

ROOM_FOR_A_CHILD = 3 * MAX_NODES  # Two trees, and a graft that may prove too large.
NONE = np.zeros(0, np.int64)


class Breeding(NamedTuple):
    """The settings that kernels need."""

    min_initial_depth: int
    max_initial_depth: int
    mutation_depth: int
    max_depth: int
    max_nodes: int
    tournament: int
    crossover: float
    mutation: float
    function_bias: float


class Breeder:
    def __init__(self, settings: EvolutionSettings, symbols: Records) -> None:
        self._settings, self._symbols = settings, symbols
        self._breeding = Breeding(*(getattr(settings, name) for name in Breeding._fields))
        self._open_at = np.zeros(ROOM_FOR_A_CHILD, np.int64)

    def first(self, seed: int) -> Population:
        """Random programs, ramped half-and-half."""
        nodes, bounds = self._space(2 * self._breeding.max_nodes)
        _grow_population(make_stream(seed), self._breeding, self._symbols, nodes, bounds, self._open_at)
        return Population(nodes[: bounds[-1]].copy(), bounds, self._settings.memory_size)

    def descendants(self, founders: Sequence[Program], seed: int) -> Population:
        """The founders, and mutants of each as often as of any other."""
        breeding = self._breeding._replace(crossover=0.0, mutation=1.0)
        return self._breed(
            Population.of(founders), np.zeros(len(founders), np.int64), NONE, len(founders), breeding, seed
        )

    def next(self, parents: Population, fitness: Integers, seed: int, chosen: Integers = NONE) -> Population:
        """`chosen` has two parents for each child. Without it, they win tournaments as they are needed."""
        return self._breed(parents, fitness, chosen, self._settings.elites, self._breeding, seed)

    def _breed(
        self,
        parents: Population,
        fitness: Integers,
        chosen: Integers,
        elites: int,
        breeding: Breeding,
        seed: int,
    ) -> Population:
        largest = int(parents.sizes.max())
        nodes, bounds = self._space(largest + breeding.max_nodes)
        best = np.argsort(-fitness, kind="stable")[:elites].copy()
        old = parents.nodes, parents.bounds, fitness, chosen, best
        _breed(make_stream(seed), breeding, self._symbols, *old, nodes, bounds, self._open_at)
        return Population(nodes[: bounds[-1]].copy(), bounds, parents.memory_size)

    def _space(self, largest: int) -> tuple[Nodes, Integers]:
        count = self._settings.population
        return np.empty(count * largest + ROOM_FOR_A_CHILD, np.uint8), np.zeros(2 * count + 1, np.int64)


@bare_kernel
def _grow_population(
    stream: Stream, breeding: Breeding, symbols: Records, out: Nodes, bounds: Integers, open_at: Integers
) -> None:
    depths = breeding.max_initial_depth - breeding.min_initial_depth + 1
    for index in range(len(bounds) // 2):
        depth = breeding.min_initial_depth + index // 2 % depths
        full_to = depth if index % 2 else 1
        while True:
            for tree in range(2):
                at = bounds[2 * index + tree]
                if symbols[tree].count:
                    at = grow(stream, symbols[tree], out, at, depth, full_to, breeding.max_nodes, open_at)
                bounds[2 * index + tree + 1] = at
            if not expands_too_far(out, bounds[2 * index], bounds[2 * index + 1], bounds[2 * index + 2]):
                break
            depth -= 1


@bare_helper
def _parent(stream: Stream, fitness: Integers, size: int, chosen: Integers, place: int) -> int:
    if len(chosen):
        return chosen[place]  # type: ignore[no-any-return]
    winner = below(stream, len(fitness))
    for _ in range(size - 1):
        rival = below(stream, len(fitness))
        winner = rival if fitness[rival] > fitness[winner] else winner
    return winner


@bare_kernel
def _breed(
    stream: Stream,
    breeding: Breeding,
    symbols: Records,
    nodes: Nodes,
    bounds: Integers,
    fitness: Integers,
    chosen: Integers,
    elites: Integers,
    out: Nodes,
    out_bounds: Integers,
    open_at: Integers,
) -> None:
    for child in range(len(out_bounds) // 2):
        is_elite = child < len(elites)
        parent = (
            elites[child] if is_elite else _parent(stream, fitness, breeding.tournament, chosen, 2 * child)
        )
        main, adf, end = bounds[2 * parent], bounds[2 * parent + 1], bounds[2 * parent + 2]
        start = out_bounds[2 * child]
        way = fraction(stream)
        if not is_elite and way < breeding.crossover + breeding.mutation:
            cut = pick_node(stream, nodes, main, end, breeding.function_bias)
            tree = int(cut >= adf)
            at = copy(nodes, main, cut, out, start)
            if way < breeding.crossover:
                donor = 2 * _parent(stream, fitness, breeding.tournament, chosen, 2 * child + 1) + tree
                graft = pick_node(stream, nodes, bounds[donor], bounds[donor + 1], breeding.function_bias)
                at = copy(nodes, graft, subtree_end(nodes, graft), out, at)
            else:
                at = grow(
                    stream, symbols[tree], out, at, breeding.mutation_depth, 0, breeding.max_nodes, open_at
                )
            new_end = copy(nodes, subtree_end(nodes, cut), end, out, at)
            new_adf = start + adf - main if tree else new_end - (end - adf)
            first, last = (new_adf, new_end) if tree else (start, new_adf)
            if (
                last - first <= breeding.max_nodes
                and depth_of(out, first, last, open_at) <= breeding.max_depth
                and not expands_too_far(out, start, new_adf, new_end)
            ):
                out_bounds[2 * child + 1], out_bounds[2 * child + 2] = new_adf, new_end
                continue
        out_bounds[2 * child + 1] = start + adf - main
        out_bounds[2 * child + 2] = copy(nodes, main, end, out, start)
