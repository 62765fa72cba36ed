"""Anyone may write a search, so what one answers is checked before a ladder or a run relies on it."""

from numbers import Real

from engine.errors import InputError
from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.searches.search import GenerationReport, Search
from engine.state import State


class CheckedSearch:
    def __init__(self, search: Search, label: str) -> None:
        self._search, self._label = search, label

    @property
    def progress(self) -> float:
        """A run ends at exactly 1, so one that passed it would never end."""
        if not (isinstance(share := self._search.progress, Real) and 0 <= float(share) <= 1):
            raise InputError(f"{self._label}'s progress must be a property from 0 to 1, not {share!r:.60}.")
        return float(share)

    @property
    def steps(self) -> int:
        return self._search.steps

    def advance(self, parts: Parts) -> list[GenerationReport]:
        reports = self._search.advance(parts)
        if not (isinstance(reports, list) and all(isinstance(each, GenerationReport) for each in reports)):
            raise InputError(f"{self._label}'s advance must return a list of GenerationReport.")
        if not all(isinstance(each.best, Agent) for each in reports):
            raise InputError(
                f"{self._label} must report a program, a controller or one of the lab's networks as its "
                "best. Give any other agent to mnemolab.analyse."
            )
        return reports

    def save(self) -> State:
        if not isinstance(state := self._search.save(), dict):
            raise InputError(f"{self._label}'s save must return a dict of arrays, not {state!r:.60}.")
        return state
