"""Annealed local search with racing: edits of one incumbent are dropped once they fall behind it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.agents.programs import Assembler, ProgramAgent
from engine.gp.edits import ROOM_TO_GROW, make_candidates
from engine.gp.language import Population, Program, Vocabulary
from engine.gp.palette import make_palette
from engine.gp.sequences import Sequences
from engine.gp.settings import MAX_NODES
from engine.kernels.random import make_stream
from engine.pausing import Parts
from engine.playing.scoring import score_lineup, total
from engine.playing.world import Starts, World

BATCH = 24  # Candidates raced together. At most one of them wins.
DOUBT = 1.4  # A candidate is dropped once it is this many standard deviations behind.


class Annealer:
    """Edits name the first `cells` cells and write values below `levels`, so that writes and reads meet.

    A blind program is edited as a sequence of moves instead.
    """

    def __init__(
        self,
        world: World,
        vocabulary: Vocabulary,
        memory_size: int,
        cells: int,
        levels: int,
        stores: bool = False,
    ) -> None:
        self._assembler = Assembler(world, memory_size)
        meanings, cells = self._assembler.meanings, cells if vocabulary.memory else 0
        self._palette = make_palette(
            world.interface, memory_size, meanings, cells, levels, vocabulary.random, stores
        )
        outputs = self._palette.outputs
        self._sequences = Sequences(world.step_count, memory_size, outputs) if vocabulary.blind else None
        largest = MAX_NODES + ROOM_TO_GROW
        self._nodes, self._draft = np.empty((BATCH + 1) * largest, np.uint8), np.empty(largest, np.uint8)
        self._open_at = np.empty(largest + 3, np.int64)
        self.episodes = 0  # That the last call of `improve` played.

    def editable(self, agent: ProgramAgent) -> ProgramAgent:
        """The agent in the form that `improve` takes."""
        if not self._sequences:
            return agent
        nothing, memory, actions = np.zeros((1, len(agent.world.senses)), np.uint8), agent.begin(1), []
        for _ in range(self._sequences.length):
            action, memory = agent.act(nothing, memory)
            actions.append(int(action[0]))
        return ProgramAgent(self._sequences.program(actions), agent.world)

    def improve(
        self,
        program: Program,
        rounds: Sequence[Starts],
        batches: int,
        temperature: float,
        node_cost: float,
        seed: int,
        parts: Parts | None = None,
    ) -> tuple[Program, float]:
        """Race some batches of edits through the rounds. Return the last incumbent, and its total score.

        A candidate must gain `node_cost` for each node that it adds, less a random allowance whose mean is
        `temperature`.
        """
        stream, random, parts = make_stream(seed), np.random.default_rng(seed), parts or Parts()
        own = self._assembler.lineup(program)
        held = [score_lineup(own, starts, parts)[0].astype(np.float64) for starts in rounds]
        self.episodes = sum(map(len, held))
        shares = np.cumsum([len(each) for each in held]) / sum(map(len, held))
        for allowances in temperature * random.exponential(size=(batches, BATCH)):
            population = self._candidates(program, stream)
            needed = node_cost * (population.sizes[1:] - program.size) - allowances
            lineup = next(self._assembler.lineups(population))
            originals = lineup.listings["original"][1:]
            gain, squares = np.zeros((2, BATCH))
            racing = np.flatnonzero(originals == np.arange(1, BATCH + 1))
            results = []
            for starts, scores, share in zip(rounds, held, shares, strict=True):
                if not len(racing):
                    break
                results.append((racing, score_lineup(lineup.only(racing + 1), starts, parts)))
                self.episodes += results[-1][1].size
                gaps = results[-1][1] - scores
                # Rounded, so that the order in which a processor adds makes no difference.
                gain[racing] += gaps.sum(axis=1).round(9)
                squares[racing] += (gaps * gaps).sum(axis=1).round(9)
                doubt = DOUBT * np.sqrt(squares[racing] * (1 - share))
                racing = racing[gain[racing] + doubt >= needed[racing] * share]
            finishers = np.concatenate([racing, np.flatnonzero((originals == 0) & (needed <= 0))])
            if len(finishers):
                winner = finishers[(gain - needed)[finishers].argmax()]
                program = population.program(winner + 1)
                if originals[winner]:
                    held = [scores[ran == winner][0].astype(np.float64) for ran, scores in results]
        return program, sum(map(total, held))

    def _candidates(self, program: Program, stream: NDArray[np.int64]) -> Population:
        """The incumbent first, so that edits which translate to its very code need not be played."""
        if self._sequences:
            return self._sequences.with_edits(program, BATCH, stream)
        size = program.size
        self._nodes[:size] = np.frombuffer(program.main, np.uint8)
        bounds = np.full(2 * BATCH + 3, size, np.int64)
        bounds[0] = 0
        tree = self._nodes[:size]
        make_candidates(stream, self._palette, tree, self._nodes, bounds[2:], self._draft, self._open_at)
        return Population(self._nodes, bounds, program.memory_size)
