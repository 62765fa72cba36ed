"""Does memory model the world? How much it tells of a hidden fact, beyond what the present sensors tell.

Half of the boards fill tables of counts, a quarter choose which cells to combine, and the last quarter are
the test. The measure is the share of the sensors' log loss that memory removes there.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.playing.rollout import Trace, rollout

Codes = NDArray[np.int64]  # One for each step of each board.
Floats = NDArray[np.float64]

WHOLE = "all"
MOST_STEPS, MOST_BOARDS = 160_000, 4000
PRIOR = 20  # A table's row is trusted over the coarser one once it has about this many counts.
MOST_COMBINED = 6  # Cells.
MOST_STATES = 12  # Of a controller, shown singly.
LEAST_GAIN = 0.02
BANDS = 8
FEWEST_BOARDS = 8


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


def map_fact(agent: Agent, fact: str, seed: int, parts: Parts | None = None) -> Iterator[ModelRecord]:
    starts = agent.world.sample(min(MOST_STEPS // agent.world.step_count, MOST_BOARDS), seed)
    games, states = rollout(agent, starts, with_facts=True), agent.size * agent.has_states
    return map_trace(games, agent.anatomy.cells, fact, seed, parts, states)


def map_trace(
    games: Trace, cell_names: Sequence[str], fact: str, seed: int, parts: Parts | None = None, states: int = 0
) -> Iterator[ModelRecord]:
    """`states` is their number, if memory is one cell of states."""
    parts = parts or Parts()
    # Memory as each step begins, so that nothing in it comes from the present view. The first step is left
    # out: its blank memory would give the time away.
    played = np.arange(1, games.actions.shape[1]) < games.lengths[:, None]
    views = np.zeros(played.sum(), np.int64)
    for sense in games.seen[:, 1:][played].T[::-1]:
        views = 256 * (views if views.max(initial=0) < 2**50 else _numbered(views)) + sense
    facts, episodes = games.facts[fact][:, 1:][played].astype(np.int64), played.nonzero()[0]
    if len(np.unique(episodes)) < FEWEST_BOARDS:
        raise InputError("Too few episodes last two steps, so memory has nothing to tell.")
    probe = _Probe(_numbered(views), facts - min(facts.min(), 0), _numbered(episodes), seed)
    cells = [_levels(cell) for cell in games.memory[:, :-1][played].T]
    holders = dict(zip(cell_names, cells, strict=True))
    if states:
        busiest = np.argsort(-np.bincount(cells[0], minlength=states), kind="stable")[:MOST_STATES]
        holders = {f"state {state}": (cells[0] == state).astype(np.int64) for state in sorted(busiest)}
    for holder, values in {WHOLE: cells, **{name: [each] for name, each in holders.items()}}.items():
        yield ModelRecord(fact, holder, *parts.once(probe.measure, values, parts).tolist())


def _levels(cell: NDArray[Any]) -> Codes:
    """A cell of small whole numbers as it is, and any other cut into bands that hold equal shares."""
    if cell.min() >= 0 and cell.max() < 256 and (cell.dtype.kind != "f" or (cell == cell.round()).all()):
        return cell.astype(np.int64)
    return np.digitize(cell, np.quantile(cell, np.arange(1, BANDS) / BANDS), right=True)


def _numbered(values: NDArray[Any]) -> Codes:
    return np.unique(values, return_inverse=True)[1]


class _Probe:
    def __init__(self, views: Codes, facts: Codes, episodes: Codes, seed: int) -> None:
        self._views, self._facts, self._kinds = views, facts, int(facts.max()) + 1
        boards = int(episodes[-1]) + 1
        self._fitting, tuned = episodes.searchsorted([boards // 2, 3 * boards // 4]).tolist()
        self._tested = episodes[tuned:] - episodes[tuned]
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
        by_board = np.bincount(self._tested, control - real) * (self._tested[-1] + 1) / len(real)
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
