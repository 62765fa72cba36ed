"""Whole generations: the first one, and each from the one before."""

from typing import NamedTuple

import numpy as np

from engine.chance import Stream, below, fraction, make_stream
from engine.compiled import bare_helper, bare_kernel
from engine.gp.instructions import Records
from engine.gp.language import Integers, Nodes, Population, Program, subtree_end
from engine.gp.settings import MAX_NODES, EvolutionSettings
from engine.gp.variation import copy, depth_of, expands_too_far, grow, pick_node

ROOM_FOR_A_CHILD = 3 * MAX_NODES  # Two trees, and a graft that may prove too large.


class Rules(NamedTuple):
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
    def __init__(self, settings: EvolutionSettings, vocabularies: Records) -> None:
        self._settings, self._vocabularies = settings, vocabularies
        self._rules = Rules(*(getattr(settings, name) for name in Rules._fields))
        self._open_at = np.zeros(ROOM_FOR_A_CHILD, np.int64)

    def first(self, seed: int) -> Population:
        """Random programs, ramped half-and-half."""
        nodes, bounds = self._space(2 * self._rules.max_nodes)
        _sow(make_stream(seed), self._rules, self._vocabularies, nodes, bounds, self._open_at)
        return Population(nodes[: bounds[-1]].copy(), bounds, self._settings.memory_size)

    def descendants(self, founder: Program, seed: int) -> Population:
        """The founder, and mutants of it."""
        rules = self._rules._replace(crossover=0.0, mutation=1.0)
        return self._breed(Population.of([founder]), np.zeros(1, np.int64), 1, rules, seed)

    def next(self, parents: Population, fitness: Integers, seed: int) -> Population:
        return self._breed(parents, fitness, self._settings.elites, self._rules, seed)

    def _breed(
        self, parents: Population, fitness: Integers, elites: int, rules: Rules, seed: int
    ) -> Population:
        largest = int(parents.sizes.max())
        nodes, bounds = self._space(largest + rules.max_nodes)
        best = np.argsort(-fitness, kind="stable")[:elites].copy()
        old = parents.nodes, parents.bounds, fitness, best
        _breed(make_stream(seed), rules, self._vocabularies, *old, nodes, bounds, self._open_at)
        return Population(nodes[: bounds[-1]].copy(), bounds, parents.memory_size)

    def _space(self, largest: int) -> tuple[Nodes, Integers]:
        count = self._settings.population
        return np.empty(count * largest + ROOM_FOR_A_CHILD, np.uint8), np.zeros(2 * count + 1, np.int64)


@bare_kernel
def _sow(
    stream: Stream, rules: Rules, words: Records, out: Nodes, bounds: Integers, open_at: Integers
) -> None:
    depths = rules.max_initial_depth - rules.min_initial_depth + 1
    for index in range(len(bounds) // 2):
        depth = rules.min_initial_depth + index // 2 % depths
        full_to = depth if index % 2 else 1
        while True:
            for tree in range(2):
                at = bounds[2 * index + tree]
                if words[tree].count:
                    at = grow(stream, words[tree], out, at, depth, full_to, rules.max_nodes, open_at)
                bounds[2 * index + tree + 1] = at
            if not expands_too_far(out, bounds[2 * index], bounds[2 * index + 1], bounds[2 * index + 2]):
                break
            depth -= 1


@bare_helper
def _tournament(stream: Stream, fitness: Integers, size: int) -> int:
    winner = below(stream, len(fitness))
    for _ in range(size - 1):
        rival = below(stream, len(fitness))
        winner = rival if fitness[rival] > fitness[winner] else winner
    return winner


@bare_kernel
def _breed(
    stream: Stream,
    rules: Rules,
    words: Records,
    nodes: Nodes,
    bounds: Integers,
    fitness: Integers,
    elites: Integers,
    out: Nodes,
    out_bounds: Integers,
    open_at: Integers,
) -> None:
    for child in range(len(out_bounds) // 2):
        is_elite = child < len(elites)
        parent = elites[child] if is_elite else _tournament(stream, fitness, rules.tournament)
        main, adf, end = bounds[2 * parent], bounds[2 * parent + 1], bounds[2 * parent + 2]
        start = out_bounds[2 * child]
        way = fraction(stream)
        if not is_elite and way < rules.crossover + rules.mutation:
            cut = pick_node(stream, nodes, main, end, rules.function_bias)
            tree = int(cut >= adf)
            at = copy(nodes, main, cut, out, start)
            if way < rules.crossover:
                donor = 2 * _tournament(stream, fitness, rules.tournament) + tree
                graft = pick_node(stream, nodes, bounds[donor], bounds[donor + 1], rules.function_bias)
                at = copy(nodes, graft, subtree_end(nodes, graft), out, at)
            else:
                at = grow(stream, words[tree], out, at, rules.mutation_depth, 0, rules.max_nodes, open_at)
            new_end = copy(nodes, subtree_end(nodes, cut), end, out, at)
            new_adf = start + adf - main if tree else new_end - (end - adf)
            first, last = (new_adf, new_end) if tree else (start, new_adf)
            if (
                last - first <= rules.max_nodes
                and depth_of(out, first, last, open_at) <= rules.max_depth
                and not expands_too_far(out, start, new_adf, new_end)
            ):
                out_bounds[2 * child + 1], out_bounds[2 * child + 2] = new_adf, new_end
                continue
        out_bounds[2 * child + 1] = start + adf - main
        out_bounds[2 * child + 2] = copy(nodes, main, end, out, start)
