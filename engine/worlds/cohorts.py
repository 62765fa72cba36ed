"""Renewing the episodes of any world singly, though its batches can only go in step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.gp.language import Integers
from engine.playing.world import Bytes, Episodes, Flags, Renewable, Rewards, World


@dataclass
class _Cohort:
    episodes: Episodes
    places: Integers
    has_ended: Flags
    steps_left: int


class Cohorts(Renewable):
    """A batch for the episodes that began at each step. A place belongs to the newest batch that has it.

    A batch is dropped in the step after its last, so all its places must be renewed before the next look.
    """

    def __init__(self, world: World, episodes: Episodes, has_ended: Flags, steps_left: int) -> None:
        self._world, self._count = world, len(has_ended)
        self._cohorts = [_Cohort(episodes, np.arange(self._count), has_ended.copy(), steps_left)]

    def renew(self, places: Integers, chance: np.random.Generator) -> None:
        episodes = self._world.begin(len(places), int(chance.integers(2**48)))
        self._cohorts.append(_Cohort(episodes, places, np.zeros(len(places), bool), self._world.step_count))

    def step(self, actions: Bytes) -> tuple[Rewards, Flags]:
        self._cohorts = [each for each in self._cohorts if each.steps_left and not each.has_ended.all()]
        rewards, has_ended = np.zeros(self._count), np.zeros(self._count, bool)
        for each in self._cohorts:
            rewards[each.places], has_ended[each.places] = each.episodes.step(actions[each.places])
            each.has_ended |= has_ended[each.places]
            each.steps_left -= 1
        return rewards, has_ended

    def seen(self) -> Bytes:
        return self._merged([each.episodes.seen() for each in self._cohorts])

    def facts(self) -> Mapping[str, NDArray[Any]]:
        return self._looks(lambda episodes: episodes.facts())

    def scene(self) -> Mapping[str, NDArray[Any]]:
        return self._looks(lambda episodes: episodes.scene())

    def _looks(self, look: Callable[[Episodes], Mapping[str, NDArray[Any]]]) -> Mapping[str, NDArray[Any]]:
        looks = [look(each.episodes) for each in self._cohorts]
        return {name: self._merged([each[name] for each in looks]) for name in looks[0]}

    def _merged(self, arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
        merged = np.zeros((self._count, *arrays[0].shape[1:]), np.result_type(*arrays))
        for cohort, values in zip(self._cohorts, arrays, strict=True):
            merged[cohort.places] = values
        return merged
