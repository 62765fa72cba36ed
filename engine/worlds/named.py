"""The Gymnasium environments that the lab's owner names in MNEMOLAB_GYMNASIUM, as worlds.

Only that variable chooses what is imported: a world's settings cannot reach `gymnasium.make`.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
lazy import gymnasium  # So that a lab that names none starts without it.
lazy from gymnasium import spaces

from engine.errors import InputError
from engine.gp.language import Integers
from engine.playing.world import Bytes, Episodes, Flags, Rewards, Sense, Starts, World, make_keys
from engine.plugins import Offer
from engine.settings import setting

if TYPE_CHECKING:
    from gymnasium import Env, Space

VARIABLE = "MNEMOLAB_GYMNASIUM"
MOST_VALUES = 256
MOST_AT_ONCE = 256  # Environments, roughly.
USUAL_STEPS, MOST_STEPS = 200, 2000


def named_worlds() -> Iterator[Offer]:
    """For the registry, which reports any that cannot be used."""
    for own in dict.fromkeys(os.environ.get(VARIABLE, "").replace(",", " ").split()):
        yield f"{own} ({VARIABLE})", partial(world_for, own)


class GymnasiumWorld(World):
    """A sense for each discrete part of an observation. Senses and actions count from 0."""

    test_size = 512
    env_id: ClassVar[str]
    sense_ranges: ClassVar[Sequence[range]]
    action_range: ClassVar[range]
    own_steps: ClassVar[int]
    idle: ClassVar[list[Env[Any, Any]]]  # Making an environment costs as much as many episodes.

    steps: int | None = setting(
        None, "Steps", f"Blank is the environment's own limit, or else {USUAL_STEPS}.", ge=1, le=MOST_STEPS
    )

    @property
    def senses(self) -> Sequence[Sense]:
        return [Sense(f"Sense{number}", len(values)) for number, values in enumerate(self.sense_ranges)]

    @property
    def actions(self) -> Sequence[str]:
        return [f"action {number}" for number in range(len(self.action_range))]

    @property
    def step_count(self) -> int:
        return self.steps or self.own_steps

    @property
    def step_work(self) -> int:
        return 2_000_000  # Each episode takes its own steps in Python.

    def begin(self, count: int, seed: int) -> Episodes:
        return self.sample(count, seed).begin()

    def sample(self, count: int, seed: int, draw_seed: int = 0) -> Starts:
        seeds = np.random.default_rng(seed).integers(2**31, size=count)
        return _Seeds(self, seeds, make_keys(count, seed, draw_seed))


@cache
def world_for(env_id: str) -> type[GymnasiumWorld]:

    env = gymnasium.make(env_id, disable_env_checker=True)
    env.close()
    senses, (actions, *others) = (
        _ranges(env.observation_space, "senses"),
        _ranges(env.action_space, "actions"),
    )
    if others or not isinstance(env.action_space, gymnasium.spaces.Discrete):
        raise InputError(f"its actions must be one Discrete space, not {env.action_space}")
    title, limit = env_id.rpartition(":")[2], env.spec and env.spec.max_episode_steps
    members = {
        "__doc__": title,
        "__module__": __name__,
        "name": re.sub("[^a-z0-9]+", "-", title.lower()),
        "env_id": env_id,
        "sense_ranges": senses,
        "action_range": actions,
        "own_steps": min(limit or USUAL_STEPS, MOST_STEPS),
        "idle": [],
    }
    return type(title, (GymnasiumWorld,), members)


def _ranges(space: Space[Any], role: str) -> list[range]:

    if isinstance(space, spaces.Tuple):
        return [values for part in space for values in _ranges(part, role)]
    if isinstance(space, spaces.Dict):
        return _ranges(spaces.Tuple(space[key] for key in sorted(space)), role)
    if isinstance(space, spaces.MultiBinary):
        return [range(2)] * int(np.prod(space.shape))
    if not isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        raise InputError(f"its {role} must be discrete, not {space!s:.80}")
    counts = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec).tolist()
    if max(counts) > MOST_VALUES:
        raise InputError(f"its {role} may take {MOST_VALUES} values each, not {max(counts):,}")
    return [range(first, first + n) for first, n in zip(np.ravel(space.start).tolist(), counts, strict=True)]


def _flat(seen: Any) -> list[int]:
    if isinstance(seen, dict):
        seen = tuple(seen[key] for key in sorted(seen))
    if isinstance(seen, tuple):
        return [value for part in seen for value in _flat(part)]
    return [seen] if isinstance(seen, int) else list(np.ravel(seen).tolist())


class _Seeds(Starts):
    """One for each episode's `reset`, so that they can be played a few at a time."""

    world: GymnasiumWorld

    def __init__(self, world: GymnasiumWorld, seeds: Integers, keys: Bytes) -> None:
        self.world, self.seeds, self.keys, self.count = world, seeds, keys, len(seeds)

    def begin(self) -> Episodes:
        return _Environments(self.world, self.seeds.tolist())

    def split(self, pieces: int) -> Sequence[Starts]:
        parts = np.array_split(
            np.arange(self.count), min(max(pieces, self.count // MOST_AT_ONCE), self.count)
        )
        return [_Seeds(self.world, self.seeds[part], self.keys[:, part]) for part in parts]


class _Environments(Episodes):
    def __init__(self, world: GymnasiumWorld, seeds: list[int]) -> None:
        self._world, self._steps_left = world, world.step_count
        self._playing = {place: self._take() for place in range(len(seeds))}
        self._seen = np.array([_flat(env.reset(seed=seeds[at])[0]) for at, env in self._playing.items()])
        self._firsts = np.array([values.start for values in world.sense_ranges])

    def _take(self) -> Env[Any, Any]:

        try:
            return self._world.idle.pop()
        except IndexError:
            return gymnasium.make(self._world.env_id, max_episode_steps=-1, disable_env_checker=True)

    def seen(self) -> NDArray[Any]:
        return self._seen - self._firsts  # type: ignore[no-any-return]

    def step(self, actions: Bytes) -> tuple[Rewards, Flags]:
        rewards, has_ended = np.zeros(len(actions)), np.ones(len(actions), bool)
        self._steps_left -= 1
        for place, env in list(self._playing.items()):
            seen, reward, is_done, is_cut_off, _ = env.step(self._world.action_range[actions[place]])
            self._seen[place], rewards[place], has_ended[place] = _flat(seen), reward, is_done or is_cut_off
            if has_ended[place] or not self._steps_left:
                self._world.idle.append(self._playing.pop(place))
        return rewards, has_ended
