"""One learner's search in one world. Either may be a plug-in, so what they report is checked."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import numpy as np

from engine.errors import InputError
from engine.gp.settings import MAX_GENERATIONS
from engine.plugins import naming_plug_ins
from engine.searches.registry import SEARCHES
from engine.state import State
from engine.studies.arena.config import Pair
from engine.studies.searching.judging import Judge
from engine.studies.searching.work import ChampionRecord, GenerationRecord, SearchWork
from engine.studies.study import Record
from engine.worlds.registry import WORLDS

ROUNDING = 1e-6


class StepsRecord(NamedTuple):
    """The world's steps that a finished run used in training, and whether it began on easier settings."""

    steps: int
    used_ladder: bool


class TimeRecord(NamedTuple):
    """The CPU time that a run had taken by a report. It is the one record that a seed does not fix."""

    generation: int
    cpu_seconds: float


class ArenaWork(SearchWork):
    def __init__(self, pair: Pair, seed: int, state: State | None) -> None:
        self.pair, self.reported = pair, int(state["reported"]) if state else 0
        self._seconds = float(state["cpu_seconds"]) if state else 0.0
        with _naming_plug_ins(pair), self._timed():
            pair.check()
            judge = Judge(pair.world, seed, pair.learner.validation)
            super().__init__(pair.start(seed, state), judge, pair.costs, state)

    def advance(self) -> Sequence[Record]:
        with _naming_plug_ins(self.pair):
            records = list(super().advance())
            for record in records:
                if isinstance(record, GenerationRecord):
                    self._check_report(record)
            if records and isinstance(champion := records[-1], ChampionRecord):
                self._check_score(champion.true_score)
                records.append(StepsRecord(self.steps, self.pair.uses_ladder))
            return records

    def _search(self) -> None:
        """Judging its reports, and scoring the champion, are no part of the time."""
        with self._timed():
            super()._search()

    def _judge(self, reports: Sequence[Sequence[Any]], text: str) -> list[Record]:
        records = super()._judge(reports, text)
        reported = (record.generation for record in records if isinstance(record, GenerationRecord))
        return [*records, *(TimeRecord(generation, round(self._seconds, 5)) for generation in reported)]

    @contextmanager
    def _timed(self) -> Iterator[None]:
        began = time.process_time()
        try:
            yield
        finally:  # A step may pause part of the way through.
            self._seconds += time.process_time() - began

    def save(self) -> State:
        with _naming_plug_ins(self.pair):
            return super().save() | {
                "reported": np.array(self.reported),
                "cpu_seconds": np.array(self._seconds),
            }

    def _check_report(self, report: GenerationRecord) -> None:
        is_next = report.generation == self.reported <= MAX_GENERATIONS
        if not (is_next and all(math.isfinite(each or 0) for each in report)):
            raise InputError(
                f"{self.pair.learner.label} must report generations 0, 1, 2 and so on, up to "
                f"{MAX_GENERATIONS:,}, in finite numbers; as number {self.reported} it gave {report}."
            )
        self._check_score(report.best_fitness)
        self.reported += 1

    def _check_score(self, score: float) -> None:
        least, most = self.world.score_range
        if not least - ROUNDING <= score <= most + ROUNDING:
            raise InputError(
                f"An agent scored {score:g} in {self.world.name}, whose score_range is {least:g} to {most:g}."
            )


def _naming_plug_ins(pair: Pair) -> AbstractContextManager[None]:
    return naming_plug_ins((pair.learner, SEARCHES), (pair.world, WORLDS))
