"""Ending a search once its best agent has nothing left to learn, so that its steps say what the task took."""

import numpy as np

from engine.pausing import Parts
from engine.playing.scoring import score_starts
from engine.playing.world import World
from engine.searches.search import GenerationReport, Search
from engine.seeds import derive_seed
from engine.state import State

ROUNDING = 1e-9
CHECKS = (32, 1024)  # Fresh episodes. The few come first, since most who are checked fail.


class UntilPerfect:
    """An agent is perfect if it has the top score in training, and in every episode of the checks."""

    def __init__(self, search: Search, world: World, seed: int, state: State | None) -> None:
        self._search, self._world, self._seed = search, world, seed
        self._is_perfect, self._checked_steps = map(int, (state or {}).get("perfection", (0, 0)))

    @property
    def progress(self) -> float:
        return 1.0 if self._is_perfect else self._search.progress

    @property
    def steps(self) -> int:
        return self._search.steps + self._checked_steps

    def advance(self, parts: Parts) -> list[GenerationReport]:
        reports = self._search.advance(parts)
        if reports and self._search.progress < 1:
            self._is_perfect = self._passes(reports[-1])
        return reports

    def save(self) -> State:
        return self._search.save() | {"perfection": np.array([self._is_perfect, self._checked_steps])}

    def _passes(self, report: GenerationReport) -> bool:
        top = self._world.score_range[1] - ROUNDING
        if report.best_fitness < top:
            return False
        for count in CHECKS:
            starts = self._world.sample(
                count, derive_seed(self._seed, "perfection", report.generation, count)
            )
            self._checked_steps += count * self._world.step_count
            if score_starts(report.best, starts).min() < top:
                return False
        return True
