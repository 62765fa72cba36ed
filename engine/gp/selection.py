"""Schemes that choose the parents of a generation. docs/adding-a-selection.md shows how to add one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.gp.lexicase import lexicase
from engine.plugins import Registry, check_described
from engine.settings import Settings

if TYPE_CHECKING:
    from engine.gp.settings import SelectionSettings

Places = NDArray[np.int64]  # In a population.


class Candidates(NamedTuple):
    """A generation that has played. Higher scores are better."""

    scores: NDArray[Any]  # (programs, episodes)
    fitness: NDArray[np.float64]  # Each program's mean score.
    sizes: NDArray[np.int64]  # In nodes.


@dataclass(frozen=True)
class Selection(ABC):
    name: ClassVar[str]  # In configs and tables.
    label: ClassVar[str]
    about: ClassVar[str]  # One sentence for a visitor.
    version: ClassVar[int] = 1  # Raise it with any change to what a seed gives.
    settings_type: ClassVar[type[Settings]] = Settings  # It adds none to those of evolution.
    settings: SelectionSettings

    @abstractmethod
    def choose(self, candidates: Candidates, count: int, random: np.random.Generator) -> Places:
        """This many parents, in no order. All its chance must come from `random`."""

    def parents(self, candidates: Candidates, count: int, seed: int) -> Places:
        """With parsimony, some of those chosen meet a rival who was chosen too, and the smaller is taken."""
        random, sizes = np.random.default_rng(seed), candidates.sizes
        contested = np.flatnonzero(random.random(count) < self.settings.parsimony)
        chosen = self._checked(candidates, count + len(contested), random)
        parents, rivals = np.split(random.permutation(chosen), [count])
        parents[contested] = np.where(sizes[rivals] < sizes[parents[contested]], rivals, parents[contested])
        return parents

    def _checked(self, candidates: Candidates, count: int, random: np.random.Generator) -> Places:
        """The breeding kernel trusts them, and anyone may write a scheme."""
        try:
            chosen, programs = np.asarray(self.choose(candidates, count, random)), len(candidates.sizes)
        except Exception as error:
            cause = " ".join(str(error).split())[:400]
            raise InputError(f"The selection {self.name} raised {type(error).__name__}: {cause}") from error
        is_shaped = chosen.shape == (count,) and chosen.dtype.kind in "iu"
        if not (is_shaped and chosen.min() >= 0 and chosen.max() < programs):
            raise InputError(
                f"The selection {self.name} must choose {count} whole numbers from 0 to {programs - 1}."
            )
        return chosen.astype(np.int64)


class Tournament(Selection):
    name, label = "tournament", "Tournament"
    about = "A parent is the fittest of a few random programs."

    def choose(self, candidates: Candidates, count: int, random: np.random.Generator) -> Places:
        entrants = random.integers(len(candidates.fitness), size=(count, self.settings.tournament))
        return np.asarray(entrants[np.arange(count), candidates.fitness[entrants].argmax(axis=1)])


class Lexicase(Selection):
    name, label = "lexicase", "Lexicase"
    about = "Episodes are taken in a random order, and each keeps only the programs that do best in it."

    def choose(self, candidates: Candidates, count: int, random: np.random.Generator) -> Places:
        return lexicase(candidates.scores, self.settings.epsilon, count, random)


class Roulette(Selection):
    name, label = "roulette", "Roulette"
    about = "A program's chance is in proportion to its lead in fitness over the worst."

    def choose(self, candidates: Candidates, count: int, random: np.random.Generator) -> Places:
        leads = candidates.fitness - candidates.fitness.min()
        edges = (leads if leads.any() else leads + 1).cumsum()
        return np.asarray((edges / edges[-1]).searchsorted(random.random(count), side="right"))


SELECTIONS = Registry[Selection](
    "selection", "mnemolab.selections", Selection, [Tournament, Lexicase, Roulette], check_described
)
