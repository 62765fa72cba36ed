"""Does memory model the world? How much it tells of a hidden fact, beyond what the present sensors tell.

Half of the boards fill tables of counts, a quarter choose which cells to combine, and the last quarter are
the test. The measure is the share of the sensors' log loss that memory removes there.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.gp.language import Program
from engine.pausing import Parts
from engine.tartarus.files import Agent
from engine.tartarus.inside.facts import FACTS
from engine.tartarus.inside.traces import trace
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import sample_starts

Codes = NDArray[np.int64]  # One for each step of each board.
Floats = NDArray[np.float64]

WHOLE = "all"
MOST_STEPS, MOST_BOARDS = 160_000, 4000
PRIOR = 20  # A table's row is trusted over the coarser one once it has about this many counts.
MOST_COMBINED = 6  # Cells.
MOST_STATES = 12  # Of a controller, shown singly.
LEAST_GAIN = 0.02


class ModelRecord(NamedTuple):
    """`holder` is a cell, a state or WHOLE. `control` is the gain with its values shuffled within each view.

    `margin` is three standard errors of their difference, over boards.
    """

    fact: str
    holder: str
    gain: float
    control: float
    margin: float

    @property
    def is_found(self) -> bool:
        return self.gain >= LEAST_GAIN and self.gain - self.control > self.margin


def map_fact(
    agent: Agent, world: WorldSettings, fact: str, seed: int, parts: Parts | None = None
) -> Iterator[ModelRecord]:
    parts = parts or Parts()
    boards = min(MOST_STEPS // world.step_count, MOST_BOARDS)
    games = trace(agent, world, sample_starts(world, boards, seed), activity=False)
    # Memory as each step begins, so that nothing in it comes from the present view. The first step is left
    # out: its blank memory would give the time away.
    views = _numbered(games.sensors[:, 1:].reshape(-1, 8) @ 3 ** np.arange(8))
    facts = FACTS[fact].of(games, world.board_size)[:, 1:].astype(np.int64).ravel()
    probe, memory = _Probe(views, facts, boards, seed), games.memory[:, :-1]
    cells = list(memory.reshape(len(views), -1).T.astype(np.int64))
    holders: Mapping[str, Codes]
    if isinstance(agent, Program):
        holders = {f"cell {number}": cell for number, cell in enumerate(cells)}
    else:
        busiest = np.argsort(-np.bincount(cells[0], minlength=agent.size), kind="stable")[:MOST_STATES]
        holders = {f"state {state}": (cells[0] == state).astype(np.int64) for state in sorted(busiest)}
    for holder, values in {WHOLE: cells, **{name: [each] for name, each in holders.items()}}.items():
        yield ModelRecord(fact, holder, *parts.once(probe.measure, values, parts).tolist())


def _numbered(values: NDArray[Any]) -> Codes:
    return np.unique(values, return_inverse=True)[1]


class _Probe:
    def __init__(self, views: Codes, facts: Codes, boards: int, seed: int) -> None:
        self._views, self._facts, self._kinds = views, facts, int(facts.max()) + 1
        self._steps = len(views) // boards
        self._fitting, tuned = self._steps * (boards // 2), self._steps * (3 * boards // 4)
        self._tuning, self._testing = slice(tuned - self._fitting), slice(tuned - self._fitting, None)
        self._held = np.arange(len(views) - self._fitting), facts[self._fitting :]
        self._overall = self._refined(np.zeros_like(views), np.full(self._kinds, 1 / self._kinds))
        self._by_view = self._refined(views, self._overall)
        self._baseline = self._losses(self._with_cell(np.zeros_like(views)))
        self._shuffle = np.empty_like(views)
        chance = np.random.default_rng(seed).random(len(views))
        self._shuffle[np.argsort(views, kind="stable")] = np.lexsort((chance, views))

    def measure(self, cells: Sequence[Codes], parts: Parts) -> Floats:
        """The gain, the control and the margin. A cell that never changes tells nothing."""
        cells = [cell for cell in cells if cell.min() < cell.max()]
        unknown = self._baseline[self._testing].mean()
        if not cells or unknown < 1e-3:
            return np.zeros(3)
        real = parts.once(self._best_losses, cells, parts)
        control = parts.once(self._best_losses, [cell[self._shuffle] for cell in cells], parts)
        by_board = (control - real).reshape(-1, self._steps).mean(axis=1)
        margin = 3 * by_board.std(ddof=1) / np.sqrt(len(by_board))
        gain, shuffled = 1 - real.mean() / unknown, 1 - control.mean() / unknown
        # Rounded, because processors differ in the last digits of a logarithm.
        return np.array([round(float(each), 4) + 0 for each in (gain, shuffled, margin / unknown)])

    def _best_losses(self, cells: Sequence[Codes], parts: Parts) -> Floats:
        """Begin with the most telling cell, and add each of the next that helps."""

        def loss_with(cell: Codes) -> Floats:
            return np.array(self._tuned(self._with_cell(cell)))

        ranked = (
            sorted(cells, key=lambda cell: float(parts.once(loss_with, cell))) if len(cells) > 1 else cells
        )
        joint, chances = ranked[0], self._with_cell(ranked[0])
        for cell in ranked[1:MOST_COMBINED]:
            wider = _numbered(joint * (cell.max() + 1) + cell)
            finer = self._refined(_numbered(wider * (self._views.max() + 1) + self._views), chances)
            if self._tuned(finer) < self._tuned(chances):
                joint, chances = wider, finer
        return self._losses(chances)[self._testing]

    def _with_cell(self, cell: Codes) -> Floats:
        """Where view and value were seldom seen together, take them as independent clues."""
        apart = self._by_view * self._refined(cell, self._overall) / self._overall
        return self._refined(
            cell * (self._views.max() + 1) + self._views, apart / apart.sum(axis=1, keepdims=True)
        )

    def _refined(self, codes: Codes, prior: Floats) -> Floats:
        """The chance of each value of the fact, at each held-out step, from the counts for its code."""
        pairs = (codes * self._kinds + self._facts)[: self._fitting]
        table = np.bincount(pairs, minlength=(codes.max() + 1) * self._kinds).reshape(-1, self._kinds)
        held = codes[self._fitting :]
        return np.asarray((table[held] + PRIOR * prior) / (table.sum(axis=1)[held, None] + PRIOR))

    def _losses(self, chances: Floats) -> Floats:
        return -np.log(chances[self._held])

    def _tuned(self, chances: Floats) -> float:
        return round(float(self._losses(chances)[self._tuning].mean()), 9)
