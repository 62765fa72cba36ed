"""Any World as a Gymnasium environment, single or natively batched. See docs/gymnasium.md."""

from collections.abc import Iterator, Mapping
from importlib.metadata import entry_points
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import ENV_ID_RE
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from engine.errors import InputError
from engine.gp.language import Integers
from engine.playing.world import Bytes, Episodes, Flags, Renewable, Tile, World
from engine.words import listing
from engine.worlds.cohorts import Cohorts
from engine.worlds.registry import GROUP, WORLDS, make_world

Info = dict[str, Any]
_METADATA: Info = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}
COLOURS = np.array([(255, 255, 255), (222, 226, 230), (230, 159, 0), (0, 114, 178)], np.uint8)  # By Tile.
PIXELS = 480  # Along a picture's longer side, at most.


def register_worlds() -> None:
    """Make our worlds and the plug-ins' known to `gymnasium.make` and `make_vec`. It may be called again.

    A plug-in is known by its entry point alone, since it may be the very module that is importing us.
    """
    worlds = {point.name: (point.attr or "", 1) for point in entry_points(group=GROUP)}
    worlds |= {name: (kind.__name__, kind.version) for name, kind in WORLDS.built_in.items()}
    single, batched = (f"{__name__}:{each.__name__}" for each in (WorldEnv, WorldVectorEnv))
    for name, (title, version) in worlds.items():
        own = f"Mnemolab/{title if title.lower() == name else name.capitalize()}-v{version}"
        if ENV_ID_RE.fullmatch(own) and own not in gymnasium.registry:
            gymnasium.register(own, single, vector_entry_point=batched, kwargs={"world": name})


class _Bridge:
    """What the single and the batched environment share."""

    _episodes: Episodes | None

    def __init__(
        self, world: World | str, render_mode: str | None, with_facts: bool, settings: Mapping[str, Any]
    ) -> None:
        if render_mode not in (None, *_METADATA["render_modes"]):
            raise InputError(f"render_mode can be 'ansi', 'rgb_array' or None, not {render_mode!r:.40}.")
        if isinstance(world, World) and settings:
            raise InputError(f"A world that is already made takes no settings, such as {min(settings)}.")
        self.world = world if isinstance(world, World) else make_world(world, **settings)
        self.render_mode, self._with_facts, self._episodes = render_mode, with_facts, None
        self._step_count, self._action_count = self.world.step_count, len(self.world.actions)
        # As in CheckedEpisodes, an outside world's arithmetic on its actions must not wrap round.
        self._action_type: Any = np.uint8 if self.world.name in WORLDS.built_in else np.int64

    def _spaces(self) -> tuple[MultiDiscrete, Discrete[np.int64]]:
        return MultiDiscrete([sense.limit for sense in self.world.senses]), Discrete(self._action_count)

    def _under_way(self) -> Episodes:
        if self._episodes is None:
            raise ResetNeeded("Call reset() first.")
        return self._episodes

    def _illegal(self, what: str) -> InputError:
        legal = listing([f"{number} ({name})" for number, name in enumerate(self.world.actions)], "or")
        return InputError(f"{what} is not an action of {self.world.name}; an action is {legal}.")

    def _frames(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        episodes, draw = self._under_way(), self._text if self.render_mode == "ansi" else self._picture
        scene = episodes.scene()
        return tuple(
            draw({name: values[place] for name, values in scene.items()}, seen)
            for place, seen in enumerate(episodes.seen())
        )

    def _text(self, scene: Info, seen: Bytes) -> str:
        senses = (f"{sense.name} {value}" for sense, value in zip(self.world.senses, seen, strict=True))
        return f"{self.world.as_text(scene)}\n{', '.join(senses)}\n".lstrip("\n")

    def _picture(self, scene: Info, seen: Bytes) -> Bytes:
        if (tiles := self.world.as_tiles(scene)) is None:  # A row for each sense, with its value lit.
            limits = np.array([[sense.limit] for sense in self.world.senses])
            tiles = np.where(np.arange(limits.max()) < limits, Tile.FLOOR, Tile.BLANK)
            tiles[np.arange(len(seen)), seen] = Tile.AGENT
        scale = 2 * max(PIXELS // 2 // max(tiles.shape), 1)  # Even, as video needs.
        return COLOURS[tiles.repeat(scale, axis=0).repeat(scale, axis=1)]


def _check_options(options: Info | None, *known: str) -> None:
    if unknown := set(options or ()) - set(known):
        raise InputError(f"reset has no option {min(unknown)!r:.40} here.")


class _Limits(np.ndarray[Any, Any]):
    """An array whose `sum` is an int. Stable-Baselines3 sizes an LSTM by it, and PyTorch takes no other."""

    def __iter__(self) -> Iterator[Any]:
        yield from self.tolist()

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]


class WorldEnv(_Bridge, gymnasium.Env[Integers, Any]):
    """`world` is a World, or a name with settings. With `with_facts`, each info has the hidden facts."""

    metadata = _METADATA

    def __init__(
        self, world: World | str, render_mode: str | None = None, with_facts: bool = False, **settings: Any
    ) -> None:
        super().__init__(world, render_mode, with_facts, settings)
        senses, self.action_space = self._spaces()
        self.observation_space, senses.nvec = senses, senses.nvec.view(_Limits)
        self._steps, self._is_over = 0, False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Integers, Info]:
        """The option `start` names the episode, as the address of a replay does."""
        _check_options(options, "start")
        super().reset(seed=seed)
        if options:
            self._episodes = self.world.named_start(str(options["start"])).begin()
        else:
            self._episodes = self.world.begin(1, int(self.np_random.integers(2**48)))
        self._steps, self._is_over = 0, False
        return self._look()

    def step(self, action: Any) -> tuple[Integers, float, bool, bool, Info]:
        if self._is_over:
            raise ResetNeeded("The episode has ended; call reset().")
        given = np.asarray(action)
        if given.ndim or given.dtype.kind not in "biu" or not 0 <= int(given) < self._action_count:
            raise self._illegal(f"In step {self._steps}, {action!r:.60}")
        (reward,), (has_ended,) = self._under_way().step(given.astype(self._action_type)[None])
        self._steps += 1
        self._is_over = bool(has_ended) or self._steps == self._step_count
        seen, info = self._look()
        return seen, float(reward), bool(has_ended), self._is_over and not has_ended, info

    def render(self) -> Any:
        return frames[0] if (frames := self._frames()) else None

    def _look(self) -> tuple[Integers, Info]:
        episodes = self._under_way()
        facts = episodes.facts() if self._with_facts else {}
        return episodes.seen()[0].astype(np.int64), {name: int(each[0]) for name, each in facts.items()}


class WorldVectorEnv(_Bridge, VectorEnv[Integers, Any, NDArray[Any]]):
    """As WorldEnv. In the step after an episode's last, its action is ignored and a fresh one begins."""

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        world: World | str,
        num_envs: int = 1,
        render_mode: str | None = None,
        with_facts: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(world, render_mode, with_facts, settings)
        if not isinstance(num_envs, int | np.integer) or num_envs < 1:
            raise InputError(f"num_envs must be a whole number from 1, not {num_envs!r:.40}.")
        self.num_envs = int(num_envs)
        self.single_observation_space, self.single_action_space = self._spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Integers, Info]:
        _check_options(options)
        super().reset(seed=seed)
        self._steps = 0
        self._begin()
        return self._look()

    def _begin(self) -> None:
        self._episodes = self.world.begin(self.num_envs, int(self.np_random.integers(2**48)))
        self._is_over, self._first_limit = np.zeros(self.num_envs, bool), self._steps + self._step_count
        self._limits = np.full(self.num_envs, self._first_limit)  # The step that cuts each episode off.

    def step(self, actions: Any) -> tuple[Integers, NDArray[np.float64], Flags, Flags, Info]:
        episodes, count = self._under_way(), self.num_envs
        actions, (over,) = self._checked(np.asarray(actions)), self._is_over.nonzero()
        if 0 < len(over) < count and not isinstance(episodes, Renewable):
            episodes = Cohorts(self.world, episodes, self._is_over, self._first_limit - self._steps)
        self._steps += 1
        if len(over) == count:
            self._begin()
            rewards, has_ended = np.zeros(count), np.zeros(count, bool)
        else:
            rewards, has_ended = episodes.step(actions)
            rewards, has_ended = rewards.astype(np.float64), has_ended.astype(bool)
            if len(over) and isinstance(episodes, Renewable):
                episodes.renew(over, self.np_random)
                rewards[over], has_ended[over], self._limits[over] = 0, False, self._steps + self._step_count
                self._episodes = episodes
        if self._steps < self._first_limit:
            self._is_over, is_cut_off = has_ended.copy(), np.zeros(count, bool)
        else:
            self._is_over = has_ended | (self._limits == self._steps)
            is_cut_off = self._is_over ^ has_ended
        seen, info = self._look()
        return seen, rewards, has_ended, is_cut_off, info

    def _checked(self, actions: NDArray[Any]) -> NDArray[Any]:
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "biu":
            raise InputError(
                f"In step {self._steps}, the actions are {actions.dtype} of shape {actions.shape}; "
                f"they must be whole numbers of shape ({self.num_envs},)."
            )
        unsigned = actions.astype(np.uint64)  # Negative numbers are then huge, so one look finds any fault.
        if unsigned[place := unsigned.argmax()] >= self._action_count:
            raise self._illegal(f"In step {self._steps}, {actions[place]} for environment {place}")
        return actions.astype(self._action_type)

    def render(self) -> Any:
        return self._frames()

    def _look(self) -> tuple[Integers, Info]:
        episodes = self._under_way()
        info: Info = {}
        if self._with_facts:
            for name, values in episodes.facts().items():
                info |= {name: values.astype(np.int64), f"_{name}": np.ones(self.num_envs, bool)}
        return episodes.seen().astype(np.int64), info
