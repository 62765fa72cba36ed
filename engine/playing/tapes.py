"""Tape worlds, in which actions do not change what comes next. They share one set of rules in lanes."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.gp.language import FIRST_INPUT
from engine.kernels.lanes import Lanes, Rows, load, store
from engine.playing.checking import checked_facts, is_whole
from engine.playing.draws import KEYS
from engine.playing.kernel import POINTS_CARRY_ROW, POINTS_ROW, LaneTable, Schedule
from engine.playing.lanes import LaneStarts
from engine.playing.lineup import Lineup
from engine.playing.world import Bytes, Episodes, Flags, Rewards, World, make_keys

NO_ANSWER = 255
MOST_STEPS = 2**16 - 1  # Right answers are counted in two bytes.
_COUNTERS = np.array([POINTS_ROW, POINTS_CARRY_ROW])


class Tape(NamedTuple):
    """Some episodes from start to end. Each ends with its last answer."""

    shown: NDArray[Any]  # (episodes, steps, senses)
    answers: NDArray[Any]  # (episodes, steps): the right action, or NO_ANSWER where none is asked for.
    facts: Mapping[str, NDArray[Any]] = {}  # Each (episodes, steps).


class TapeWorld(World):
    """Where an episode asks for n answers, a right one earns 1/n and a wrong one -1/n."""

    @abstractmethod
    def deal(self, count: int, seed: int) -> Tape: ...

    def rewards(self, asked: NDArray[Any]) -> tuple[Rewards, Rewards]:
        """For a right answer and for a wrong one, in episodes that ask for this many."""
        return 1 / np.maximum(asked, 1), -1 / np.maximum(asked, 1)

    @property
    def score_range(self) -> tuple[float, float]:
        return -1.0, 1.0

    @property
    def step_work(self) -> int:
        return 20 * len(self.senses)

    def as_text(self, scene: Mapping[str, NDArray[Any]]) -> str:
        answer = int(scene["answers"])
        return "Nothing is asked." if answer == NO_ANSWER else f"The right answer is {self.actions[answer]}."

    def rungs(self, values: Iterable[int]) -> Sequence[Self]:
        """For `easier`: itself with each of these values of its knob that is below its own."""
        knob = str(self.knob)
        return [self.model_copy(update={knob: value}) for value in values if value < getattr(self, knob)]

    def sample(self, count: int, seed: int, draw_seed: int = 0) -> TapeStarts:
        return TapeStarts(
            self, self._checked(self.deal(count, seed), count), make_keys(count, seed, draw_seed)
        )

    def begin(self, count: int, seed: int) -> Episodes:
        return self.sample(count, seed).begin()

    def _checked(self, tape: Tape, count: int) -> Tape:
        """Kernels trust a tape, and anyone may write a world."""
        if not isinstance(tape, Tape):
            raise InputError(f"The world {self.name} must deal a Tape, not a {type(tape).__name__}.")
        shape, shown, answers = (count, self.step_count, len(self.senses)), *map(np.asarray, tape[:2])
        if np.shape(shown) != shape or np.shape(answers) != shape[:2] or self.step_count > MOST_STEPS:
            raise InputError(
                f"The world {self.name} dealt shown {np.shape(shown)} and answers {np.shape(answers)}, where "
                f"{shape} and {shape[:2]} were due; a tape has at most {MOST_STEPS:,} steps."
            )
        if not (is_whole(shown) and is_whole(answers)):
            raise InputError(f"The world {self.name} dealt senses or answers that are not whole numbers.")
        for sense, values in zip(self.senses, np.moveaxis(shown, 2, 0), strict=True):
            if values.min() < 0 or values.max() >= sense.limit:
                raise InputError(
                    f"The world {self.name} dealt a {sense.name} outside 0 to {sense.limit - 1}."
                )
        if ((answers < 0) | (answers >= len(self.actions)) & (answers != NO_ANSWER)).any():
            raise InputError(
                f"The world {self.name} dealt an answer that is neither an action nor NO_ANSWER."
            )
        facts = checked_facts(self, tape.facts, shape[:2])
        return Tape(shown.astype(np.uint8, copy=False), answers.astype(np.uint8, copy=False), facts)


class MemoryTask(TapeWorld):
    """A tape that is dealt at random, and whose every answer follows from what has been shown."""

    is_shuffled = True

    @property
    def best_score(self) -> float:
        return 1.0


class TapeRules(NamedTuple):
    lanes: Rows  # For each step: its answer and the next step's senses, each in all the batches.
    senses: int
    batches: int

    def take(self, rows: Rows, action: Lanes, batch: int, step: int) -> None:
        first = step * (1 + self.senses) * self.batches + batch
        is_right = action == load(self.lanes, first)
        points = load(rows, POINTS_ROW) + (is_right & 1)
        store(rows, POINTS_ROW, points)
        store(rows, POINTS_CARRY_ROW, load(rows, POINTS_CARRY_ROW) + (is_right & (points == 0) & 1))
        for sense in range(self.senses):
            store(rows, FIRST_INPUT + sense, load(self.lanes, first + (1 + sense) * self.batches))

    def tally(self, rows: Rows) -> None:
        pass


class TapeStarts(LaneStarts):
    world: TapeWorld

    def __init__(self, world: TapeWorld, tape: Tape, keys: Bytes) -> None:
        self.world, self.tape, self.keys, self.count = world, tape, keys, len(tape.answers)
        self.asked = (tape.answers != NO_ANSWER).sum(axis=1)
        self.if_right, self.if_wrong = world.rewards(self.asked)
        self._laid_out: dict[int, tuple[TapeRules, LaneTable]] = {}

    def begin(self) -> Episodes:
        return TapeEpisodes(self)

    @cached_property
    def by_step(self) -> tuple[Bytes, Bytes]:
        """What is shown, (steps, senses, episodes), and the answers. A step then reads memory in order."""
        return self.tape.shown.transpose(1, 2, 0).copy(), self.tape.answers.T.copy()

    def between(self, first: int, end: int) -> Self:
        shown, answers, facts = self.tape
        tape = Tape(
            shown[first:end], answers[first:end], {name: each[first:end] for name, each in facts.items()}
        )
        return type(self)(self.world, tape, self.keys[:, first:end])

    def scores(self, lineup: Lineup) -> Rewards:
        if (width := self.width_for(lineup)) not in self._laid_out:
            self._laid_out[width] = self._lay_out(width)
        rules, given = self._laid_out[width]
        counters = lineup.play(rules, Schedule(0, self.tape.answers.shape[1]), given, _COUNTERS)
        right = counters[:, 0] + 256 * counters[:, 1].astype(np.int64)
        return np.asarray(right * self.if_right + (self.asked - right) * self.if_wrong).round(12)

    def _lay_out(self, width: int) -> tuple[TapeRules, LaneTable]:
        shown, answers, _ = self.tape
        steps = np.dstack([answers, np.roll(shown, -1, axis=1)]).reshape(self.count, -1)
        lanes = LaneTable.of(np.zeros(steps.shape[1], np.int64), [steps.T], width).lanes
        rows = np.concatenate([FIRST_INPUT + np.arange(shown.shape[2]), KEYS, _COUNTERS])
        given = LaneTable.of(rows, [shown[:, 0].T, self.keys, np.zeros((2, self.count), np.uint8)], width)
        return TapeRules(lanes.ravel(), shown.shape[2], lanes.shape[1]), given


class TapeEpisodes(Episodes):
    def __init__(self, starts: TapeStarts) -> None:
        self._starts, self._tape, self._step = starts, starts.tape, 0
        self._shown, self._answers = starts.by_step
        self._last = self._tape.answers.shape[1] - 1
        self._ends = self._last - (self._tape.answers[:, ::-1] != NO_ANSWER).argmax(axis=1)

    def seen(self) -> Bytes:
        shown: Bytes = self._shown[min(self._step, self._last)]
        return shown.T

    def step(self, actions: Bytes) -> tuple[Rewards, Flags]:
        answers, self._step = self._answers[self._step], self._step + 1
        rewards = np.where(actions == answers, self._starts.if_right, self._starts.if_wrong)
        return np.where(answers == NO_ANSWER, 0, rewards), self._step > self._ends

    def scene(self) -> Mapping[str, Bytes]:
        """What is shown stays as it was dealt, whatever damage does to the agent's senses."""
        return {"shown": self.seen(), "answers": self._answers[min(self._step, self._last)]}

    def facts(self) -> Mapping[str, NDArray[Any]]:
        return {name: values[:, min(self._step, self._last)] for name, values in self._tape.facts.items()}
