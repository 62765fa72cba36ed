"""One search for an agent, and the records that it leaves."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.agents.files import load_agent
from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.playing.scoring import true_score
from engine.searches.search import Search
from engine.state import State
from engine.studies.searching.costs import Costs
from engine.studies.searching.judging import Judge
from engine.studies.study import Record


class GenerationRecord(NamedTuple):
    """A `GenerationReport`, judged. What version 0.1.0 stored has none of the last four."""

    generation: int
    best_fitness: float
    mean_fitness: float
    best_size: int
    mean_size: float
    memory_share: float
    diversity: float | None = None
    held_out_score: float | None = None  # Of the best agent.
    steps: int | None = None  # Of the world, used so far in training and validation.
    evaluations: int | None = None  # Those steps, in episodes of the task's full length.


class IndividualRecord(NamedTuple):
    """The best agent of a generation, as `Agent.stored` has it."""

    generation: int
    fitness: float
    size: int
    program: str


class ChampionRecord(NamedTuple):
    """The agent that a run ends with. `margin` is 0 when the true score covers every start."""

    generation: int
    best_fitness: float
    true_score: float
    margin: float
    starts: int
    size: int
    program: str
    held_out_score: float | None = None  # On test boards, or the starts that a controller's search never saw.
    memory_share: float | None = None  # These three are as in the last generation.
    diversity: float | None = None
    steps: int | None = None


_REPORTED = GenerationRecord._fields[: GenerationRecord._fields.index("held_out_score")]
_SAVED = "unjudged", "leader", "unscored", "judged"


class SearchWork:
    """The champion is the generation's best that does best in validation. Of equals, it is the latest."""

    def __init__(self, search: Search, judge: Judge, costs: Costs, state: State | None) -> None:
        self.search, self.judge, self.world = search, judge, judge.world
        self.costs, self.parts = costs, Parts(state)
        saved = {name: json.loads(state[name].tobytes()) for name in _SAVED if state and name in state}
        self._unjudged: tuple[list[Sequence[Any]], str] | None = saved.get("unjudged")  # Reports, their best.
        self._agent: Agent | None = None  # That best, unless it must be read from its text.
        self._leader: tuple[float, Sequence[Any]] | None = saved.get("leader")  # In validation.
        self._unscored: Sequence[Any] | None = saved.get("unscored")  # The champion, until its true score.
        # Version 0.1.0 left no count, and not all its searches counted their steps.
        self._judged: int | None = saved.get("judged") if state else 0

    @property
    def progress(self) -> float:
        """By expected time, because later generations take longer."""
        if self.search.progress == 1 and not (self._unjudged or self._unscored):
            return 1.0
        return self.costs.seconds_until(self.search.progress) / self.costs.all_seconds

    @property
    def steps(self) -> int:
        """Of the world, in training and validation."""
        return int(self.search.steps) + (self._judged or 0) * self.judge.validation_steps

    def advance(self) -> Sequence[Record]:
        records: list[Record] = []
        if not (self._unjudged or self._unscored):
            with self.parts.step():
                self._search()
        if self._unjudged:
            with self.parts.step():
                records += self._judge(*self._unjudged)
                self._unjudged = self._agent = None
        if self._unscored:
            with self.parts.step():
                records.append(self._champion(*self._unscored))
                self._unscored = None
        return records

    def _search(self) -> None:
        if reports := self.search.advance(self.parts):
            self._agent = reports[0].best
            self._unjudged = (
                [[getattr(each, name) for name in _REPORTED] for each in reports],
                self._agent.stored,
            )

    def _judge(self, reports: Sequence[Sequence[Any]], text: str) -> list[Record]:
        held_out, validated = self.judge.scores(self._agent or load_agent(text, self.world), text, self.parts)
        effort: tuple[int | None, int | None] = None, None
        if self._judged is not None:
            self._judged += 1
            effort = self.steps, self.steps // self.world.step_count
        records: list[Record] = []
        for report in reports:
            record = GenerationRecord._make([*report, held_out, *effort])
            best = IndividualRecord(record.generation, record.best_fitness, record.best_size, text)
            records += [record, best]
        if self.judge.validation_steps and (not self._leader or validated >= self._leader[0]):
            self._leader = validated, best
        if self.search.progress == 1:
            champion = self._leader[1] if self._leader else best
            self._unscored = *champion, record.memory_share, record.diversity, record.steps
        return records

    def _champion(
        self, generation: int, fitness: float, size: int, text: str, *ending: Any
    ) -> ChampionRecord:
        agent = load_agent(text, self.world)
        score = true_score(agent, self.parts)
        scores = fitness, score.mean, score.margin, score.starts
        return ChampionRecord(generation, *scores, size, text, self._held_out_score(agent), *ending)

    def _held_out_score(self, champion: Agent) -> float | None:
        return None

    def save(self) -> State:
        own = {name: value for name in _SAVED if (value := getattr(self, f"_{name}")) is not None}
        texts = {name: json.dumps(value, default=np.generic.item).encode() for name, value in own.items()}
        arrays = {name: np.frombuffer(text, np.uint8) for name, text in texts.items()}
        return self.search.save() | self.parts.save() | arrays
