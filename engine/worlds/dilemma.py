"""The iterated Prisoner's Dilemma, against an opponent whose name is hidden.

In each round both cooperate or defect at once. Each gets 3 if both cooperate, and 1 if both defect; a lone
defector gets 5, and the other 0. The score is the agent's mean a round. It senses the last round's moves, as
Mine and Theirs: 0 before the first round, 1 cooperated, 2 defected. `noise` is the chance that a move of
either player is flipped; both then see, and are paid for, the flipped move.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator

from engine.errors import InputError
from engine.gp.instructions import KEY_ROWS
from engine.playing.kernel import Schedule
from engine.playing.lanes import RuledEpisodes, RuledStarts
from engine.playing.lineup import Lineup
from engine.playing.world import Bytes, Episodes, Flags, Rewards, Sense, Starts, TestSet, World, make_keys
from engine.settings import setting
from engine.worlds import opponents as rules
from engine.worlds.opponents import DEFECTED, OPPONENTS, Opponent
from engine.worlds.planning import Outcome, best_total

_ROWS = np.r_[rules.MINE_ROW, rules.THEIRS_ROW, KEY_ROWS : rules.END_ROW]
_OPPONENT, _LOW = (_ROWS.tolist().index(row) for row in (rules.OPPONENT_ROW, rules.LOW_ROW))
_STRATEGIES: Mapping[str, Callable[[Bytes], Flags]] = {  # Whether each defects, from Theirs.
    "Tit for tat": lambda theirs: theirs == DEFECTED,
    "Always cooperate": lambda theirs: np.zeros(len(theirs), bool),
    "Always defect": lambda theirs: np.ones(len(theirs), bool),
}


class Dilemma(World):
    """Prisoner's Dilemma"""

    name, knob, test_size = "dilemma", "rounds", 2520  # Any number of opponents can share that equally.
    fact_labels = {"opponent": "The opponent", "provoked": "Whether it has ever defected"}

    rounds: int = setting(50, "Rounds", "Of a match.", ge=1, le=1000)
    opponents: tuple[Opponent, ...] = setting(
        OPPONENTS, "Opponents", "Each episode draws one of these, and does not say which.", min_length=1
    )
    noise: float = setting(0.0, "Noise", "The chance that a move is flipped, to four decimals.", ge=0, le=1)

    @field_validator("opponents")
    @classmethod
    def _once_each(cls, chosen: tuple[Opponent, ...]) -> tuple[Opponent, ...]:
        return tuple(name for name in OPPONENTS if name in chosen)

    @property
    def senses(self) -> Sequence[Sense]:
        return Sense("Mine", DEFECTED + 1), Sense("Theirs", DEFECTED + 1)

    @property
    def actions(self) -> Sequence[str]:
        return "cooperate", "defect"

    @property
    def step_count(self) -> int:
        return self.rounds

    @property
    def score_range(self) -> tuple[float, float]:
        return float(rules.SUCKER), float(rules.TEMPTATION)

    @property
    def best_score(self) -> float | None:
        return None if self.noise else _best_score(self)

    @property
    def yardsticks(self) -> Mapping[str, float]:
        return {name: _score_of(name, self) for name in _STRATEGIES}

    @property
    def step_work(self) -> int:
        return 200 if self.noise else 60

    @property
    def backdrop(self) -> Mapping[str, Any]:
        return {"drawing": "match", "opponents": OPPONENTS}

    def as_text(self, scene: Mapping[str, NDArray[Any]]) -> str:
        return f"The opponent is {OPPONENTS[scene['opponent']]}."

    def begin(self, count: int, seed: int) -> Episodes:
        return self.sample(count, seed).begin()

    def sample(self, count: int, seed: int, draw_seed: int = 0) -> Pairings:
        """The opponents have as nearly equal shares as they can, so that fitness is less a matter of luck."""
        chance = np.random.default_rng(seed)
        drawn = chance.permutation(np.resize(chance.permutation(self.opponents), count))
        return self._against(drawn, make_keys(count, seed, draw_seed), chance.integers(256, size=(4, count)))

    def test_set(self, is_deterministic: bool) -> TestSet:
        """With no chance on either side, one match with each opponent is all there is."""
        if self.noise or not is_deterministic:
            return super().test_set(is_deterministic)
        return TestSet(self.matches_with(self.opponents), is_exact=True)

    def named_start(self, name: str) -> Starts:
        if name in self.opponents:
            return self.matches_with([name])
        if not name.isdecimal():
            raise InputError(f"An episode is named by its seed, or by one of {', '.join(self.opponents)}.")
        return super().named_start(name)

    def matches_with(self, names: Sequence[str]) -> Pairings:
        keys = np.zeros((4, len(names)), np.uint8)
        return self._against(names, keys, keys)

    def _against(self, names: Any, keys: Bytes, noise_keys: NDArray[Any]) -> Pairings:
        values = np.zeros((len(_ROWS), len(names)), np.uint8)
        values[2:6], values[-4:] = keys, noise_keys
        values[_OPPONENT] = (np.asarray(names)[:, None] == OPPONENTS).argmax(axis=1)
        return Pairings(self, values)


class Pairings(RuledStarts):
    world: Dilemma

    def __init__(self, world: Dilemma, values: Bytes) -> None:
        self.world = world
        super().__init__(rules.DilemmaRules(round(world.noise * rules.NOISE_BASE**2)), _ROWS, values)

    def begin(self) -> Matches:
        return Matches(self)

    def between(self, first: int, end: int) -> Self:
        return type(self)(self.world, self.values[:, first:end])

    def name_of(self, index: int) -> str | None:
        """Only a match whose keys are all 0 is named by its opponent."""
        return None if self.keys[:, index].any() else OPPONENTS[self.values[_OPPONENT, index]]

    def scores(self, lineup: Lineup) -> Rewards:
        rounds, wanted = self.world.rounds, np.array([rules.LOW_ROW, rules.HIGH_ROW])
        points = lineup.play(self.rules, Schedule(0, rounds), self.table(self.width_for(lineup)), wanted)
        return np.asarray((points[:, 0] + 256.0 * points[:, 1]) / rounds).round(12)


class Matches(RuledEpisodes):
    def step(self, actions: Bytes) -> tuple[Rewards, Flags]:
        gains, has_ended = super().step(actions)
        return gains % 256 / self.starts.world.step_count, has_ended

    def facts(self) -> Mapping[str, NDArray[Any]]:
        return {
            "opponent": self.read(rules.OPPONENT_ROW)[:, 0],
            "provoked": self.read(rules.PROVOKED_ROW)[:, 0] & 1,
        }

    def scene(self) -> Mapping[str, Bytes]:
        return {"opponent": self.read(rules.OPPONENT_ROW)[:, 0], "moves": self.seen()}


@lru_cache(maxsize=192)
def _score_of(strategy: str, world: Dilemma) -> float:
    matches, defects = world.test_set(True).starts.begin(), _STRATEGIES[strategy]
    rewards = (matches.step(defects(matches.seen()[:, 1]).astype(np.uint8))[0] for _ in range(world.rounds))
    return round(float(np.mean(sum(rewards))), 12)


@lru_cache(maxsize=64)
def _best_score(world: Dilemma) -> float:
    """A state is a match's rows, without its points."""

    def outcome(state: bytes, action: int) -> Outcome[bytes]:
        match = Pairings(world, np.frombuffer(state, np.uint8)[:, None]).begin()
        match.step(np.array([action], np.uint8))
        after = match.values[: len(_ROWS), 0].copy()
        points, after[_LOW] = int(after[_LOW]), 0
        return Outcome(points, match.seen().tobytes(), after.tobytes())

    states = [column.tobytes() for column in world.matches_with(world.opponents).values.T]
    return best_total(states, len(world.actions), world.rounds, outcome) / (len(states) * world.rounds)
