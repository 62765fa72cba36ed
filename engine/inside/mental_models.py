"""Does an agent model a hidden fact? Only if its memory knows the fact, and it gains by that.

All three answers come from matched games (see `trading`), so the view, the clock and the last step count for
nothing. docs/mental-models.md explains the method.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.inside import probes
from engine.inside.contrasts import ERRORS, Contrast, shares_of
from engine.inside.trading import Floats, Pairs, effects_of_trade, pair_games, trade
from engine.pausing import Parts
from engine.playing.agent import Agent, Damage
from engine.playing.rollout import Trace, rollout
from engine.playing.scoring import stepped_pieces
from engine.playing.world import Flags, Starts
from engine.seeds import derive_seed

WHOLE = "all"
LEAST_KNOWLEDGE = 0.05
LEAST_RATIO = 2  # Of the points lost, and of the odds that actions change.
FEWEST_PAIRS = 30
MOST_GAMES = 40_960
ROUND_WORK = 400_000_000  # Games are paired within rounds of this size, so it is part of what a seed gives.
SHOWN_GAMES, SHOWN_WORK = 1024, 10**10  # Among which a trade is found for a replay.


class FactRecord(NamedTuple):
    """One fact and one `holder`, which is a cell or WHOLE.

    `knowledge` is the share of the differences in the fact between matched games that memory predicts.
    `change` is the share of games whose actions a trade changes, and `loss` the points that it costs, where
    the two games differ in the fact; each `control` is the same where they agree. `pairs` differ in the fact,
    and `compared` is the lesser side of that contrast. `follows` is a fact that explains this one away.
    """

    fact: str
    holder: str
    pairs: int
    knowledge: float
    knowledge_margin: float
    compared: int
    change: float
    change_control: float
    change_margin: float
    loss: float
    loss_control: float
    loss_margin: float
    follows: str = ""

    @property
    def knows(self) -> bool | None:
        """None, here and below, if there are too few pairs to tell."""
        if self.pairs < FEWEST_PAIRS:
            return None
        return self.knowledge >= LEAST_KNOWLEDGE and self.knowledge > self.knowledge_margin

    @property
    def acts(self) -> bool | None:
        if self.gains is not False:
            return self.gains
        odds, control = self.change * (1 - self.change_control), self.change_control * (1 - self.change)
        return self.change - self.change_control > self.change_margin and odds >= LEAST_RATIO * control

    @property
    def gains(self) -> bool | None:
        if self.compared < FEWEST_PAIRS:
            return None
        return self.costs_more and self.loss >= LEAST_RATIO * self.loss_control

    @property
    def costs_more(self) -> bool:
        return self.compared >= FEWEST_PAIRS and self.loss - max(self.loss_control, 0) > self.loss_margin

    @property
    def is_found(self) -> bool | None:
        """None for a cell: trading one alone can make a memory that no game has, and so do harm by itself."""
        return bool(self.knows and self.gains and not self.follows) if self.holder == WHOLE else None


COLUMNS = ("fact", "holder", "is_found", "knows", "acts", "gains", *FactRecord._fields[2:])


class ModelRecord(NamedTuple):
    """Version 0.1.0's: what memory tells beyond the view alone. A clock passes, so it has no verdict."""

    fact: str
    holder: str
    gain: float
    control: float
    margin: float


def holders(agent: Agent) -> dict[str, list[int]]:
    """The cells of each. A lone cell is the whole."""
    own = {cell.name: [number] for number, cell in enumerate(agent.cells)}
    return {WHOLE: list(range(len(own))), **(own if len(own) > 1 else {})}


def map_models(
    agent: Agent, starts: Starts, seed: int, parts: Parts | None = None, only: str = ""
) -> list[FactRecord]:
    """Every fact against every holder, or against `only` that one."""
    if not (facts := list(starts.world.fact_labels)):
        return []
    parts, pieces = parts or Parts(), stepped_pieces(agent, starts, ROUND_WORK)
    pieces = pieces[: max(1, len(pieces) * MOST_GAMES // starts.count)]
    paired = [parts.once(pair_games, agent, piece, derive_seed(seed, n)) for n, piece in enumerate(pieces)]
    pairs = np.concatenate(paired)
    differences, varies = _Differences.of(pairs, starts.world.is_shuffled), probes.varying(pairs["memory"])

    def measure(cells: Sequence[int]) -> Floats:
        effects = np.zeros((2, len(pairs)))
        if any(varies[cell] and not agent.ignores(Damage("cell", cell)) for cell in cells):
            traded = zip(pieces, paired, strict=True)
            effects = np.hstack([parts.once(effects_of_trade, agent, *each, cells) for each in traded])
        misses = differences.in_fact.astype(np.float64)
        if varies[cells].any():
            misses = probes.misses(pairs["memory"][..., cells], pairs["facts"], agent.has_states)
        return np.array(list(_Evidence(differences, misses, effects).judged()))

    return [
        _record(row[:-1], fact, holder)._replace(follows=facts[int(row[-1])] if row[-1] >= 0 else "")
        for holder, cells in holders(agent).items()
        if only in ("", holder)
        for fact, row in zip(facts, parts.once(measure, cells).tolist(), strict=True)
    ]


def _record(numbers: Sequence[float], fact: str = "", holder: str = "") -> FactRecord:
    # Rounded, because processors differ in the last digits of a matrix product.
    rounded: list[Any] = [float(f"{round(each, 6):.4g}") + 0 for each in numbers]
    return FactRecord(fact, holder, *rounded)._replace(pairs=int(numbers[0]), compared=int(numbers[3]))


class _Differences(NamedTuple):
    """Between the two games of each pair."""

    matches: NDArray[np.int64]
    in_fact: Flags  # (facts, pairs)
    in_past: Flags
    is_shuffled: bool

    @classmethod
    def of(cls, pairs: Pairs, is_shuffled: bool) -> _Differences:
        """A shuffled world's views say nothing of its facts, so all the pairs of a step can be compared."""
        in_fact, in_past = (pairs[name][:, 0] != pairs[name][:, 1] for name in ("facts", "past"))
        matches = np.unique(pairs["step" if is_shuffled else "match"][:, 0], return_inverse=True)[1]
        return cls(matches, in_fact.T, in_past, is_shuffled)


@dataclass
class _Evidence:
    """About one holder."""

    differences: _Differences
    misses: Floats
    effects: Floats
    _fitted: dict[int | None, Floats] = field(default_factory=dict)

    def judged(self) -> Iterator[Sequence[float]]:
        """For each fact, its numbers and the fact that it follows from, or -1."""
        numbers = [self._numbers(fact) for fact in range(len(self.misses))]
        records = [_record(each) for each in numbers]
        follows = self._followers(records, lambda it: it.knows and it.gains, self._loss_explained)
        follows |= self._followers(
            records, lambda it: it.knows, lambda fact: records[fact].knowledge, lambda it: not it.gains
        )
        return ([*each, follows.get(fact, -1)] for fact, each in enumerate(numbers))

    def _followers(
        self,
        records: Sequence[FactRecord],
        passes: Callable[[FactRecord], bool | None],
        strength: Callable[[int], float],
        is_open: Callable[[FactRecord], bool] = lambda record: True,
    ) -> dict[int, int]:
        """Facts that pass, but no longer do when a stronger one is held fixed; each with that one."""
        passing = [fact for fact, record in enumerate(records) if passes(record)]
        leaders: list[int] = []
        follows = {}
        for fact in sorted(passing, key=lambda fact: -round(strength(fact), 6)):
            explaining = (each for each in leaders if not passes(_record(self._numbers(fact, each))))
            if is_open(records[fact]) and (leader := next(explaining, None)) is not None:
                follows[fact] = leader
            else:
                leaders.append(fact)
        return follows

    def _numbers(self, fact: int, fixed: int | None = None) -> list[float]:
        """Among the pairs that agree on the fact `fixed`."""
        in_fact = self.differences.in_fact
        kept = np.ones(in_fact.shape[1], bool) if fixed is None else ~in_fact[fixed]
        numbers = self._among(fact, kept, kept)
        if (record := _record(numbers)).costs_more and not record.gains:
            # Other facts in use raise the control, so set the pairs that differ in them aside.
            others = [each for each in self._costly if each != fact]
            alone = self._among(fact, kept, kept & ~in_fact[others].any(axis=0))
            if not _record(alone).gains and self.differences.is_shuffled:
                # With many facts hardly any such pairs are left, so take off what the others add.
                shares = self._shares(fixed)
                rest = self.effects[1] - shares.sum(axis=0) + shares[fact]
                alone = [*numbers[:-3], *self._contrast(fact, kept).means(rest)]
            return alone if _record(alone).gains else numbers
        return numbers

    def _shares(self, fixed: int | None) -> Floats:
        if fixed not in self._fitted:
            matches, in_fact, in_past, _ = self.differences
            kept = in_past if fixed is None else in_past & ~in_fact[fixed]
            self._fitted[fixed] = shares_of(self.effects[1], in_fact, np.where(kept, matches, -1))
        return self._fitted[fixed]

    @cached_property
    def _costly(self) -> list[int]:
        every = np.ones(self.misses.shape[1], bool)
        return [
            fact for fact in range(len(self.misses)) if _record(self._among(fact, every, every)).costs_more
        ]

    def _among(self, fact: int, probed: Flags, traded: Flags) -> list[float]:
        differs, misses = self.differences.in_fact[fact, probed], self.misses[fact, probed]
        pairs, contrast = int(differs.sum()), self._contrast(fact, traded)
        missed = misses.sum() / pairs if pairs else 1.0
        margin = ERRORS * np.sqrt(((misses - missed * differs) ** 2).sum()) / max(pairs, 1)
        changes, losses = map(contrast.means, self.effects)
        return [pairs, 1 - missed, margin, contrast.compared, *changes, *losses]

    def _loss_explained(self, fact: int) -> float:
        contrast = self._contrast(fact, np.ones(self.misses.shape[1], bool))
        loss, control, _ = contrast.means(self.effects[1])
        return (loss - control) * float(np.sqrt((contrast.leanings**2).sum()))

    def _contrast(self, fact: int, kept: Flags) -> Contrast:
        matches, in_fact, in_past, _ = self.differences
        # Games with one past have one memory, and tend to agree on every fact: they would lend each the
        # whole use of memory. They are the control only if this fact is all that tells pasts apart.
        if (in_past & ~in_fact[fact]).sum() >= 0.01 * in_past.sum():
            kept = kept & in_past
        return Contrast(np.where(kept, matches, -1), in_fact[fact])


class Trade(NamedTuple):
    """Two games of both traces, which swap memories as `step` begins in `traded`."""

    games: list[int]
    step: int
    facts: list[int]  # The value in each game, at that step.
    intact: Trace
    traded: Trace


def example_trade(agent: Agent, fact: str, holder: str, seed: int) -> Trade | None:
    """Of a few pairs that differ in the fact and then part ways, the one with the middle loss."""
    world, cells = agent.world, holders(agent)[holder]
    affordable = SHOWN_WORK // (
        world.step_count * (world.step_work + agent.step_work + 300 * len(agent.cells))
    )
    starts = world.sample(min(max(affordable, 16), SHOWN_GAMES), seed)
    pairs = pair_games(agent, starts, seed)
    values = pairs["facts"][..., list(world.fact_labels).index(fact)]
    changed, lost = effects_of_trade(agent, starts, pairs, cells)
    if not len(parting := np.flatnonzero((values[:, 0] != values[:, 1]) & (changed > 0))):
        return None
    chosen = parting[np.argsort(lost[parting], kind="stable")[len(parting) // 2]]
    pair = pairs[[chosen]]
    traces = rollout(agent, starts), rollout(agent, starts, harm=trade(pair, cells))
    return Trade(pair["game"][0].tolist(), int(pair["step"][0, 0]), values[chosen].tolist(), *traces)
