"""Steps a second through Gymnasium's interface, here and in POPGym, on one core."""

import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from popgym.envs import ALL

from engine.worlds.gymnasium import register_worlds

ENVIRONMENTS = 1024
TRIES = 5  # Of which the fastest counts, taking turns.
Run = Callable[[], int]  # It returns the steps that it took.


def single(env: gymnasium.Env[Any, Any], steps: int) -> Run:
    """Actions are drawn beforehand, and resets are timed."""
    env.reset(seed=0), env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(steps)]

    def run() -> int:
        for action in actions:
            _, _, has_ended, is_cut_off, _ = env.step(action)
            if has_ended or is_cut_off:
                env.reset()
        return steps

    return run


def batched(env_id: str, steps: int = 810) -> Run:
    """A step that only begins an episode is timed, but not counted."""
    envs = gymnasium.make_vec(env_id, ENVIRONMENTS)
    actions = list(np.random.default_rng(0).integers(envs.action_space.nvec, size=(steps, ENVIRONMENTS)))
    envs.reset(seed=0)
    restarts = sum(np.count_nonzero(np.logical_or(*envs.step(each)[2:4])) for each in actions)

    def run() -> int:
        envs.reset(seed=0)
        for each in actions:
            envs.step(each)
        return steps * ENVIRONMENTS - int(restarts)

    return run


def speeds(runs: dict[str, Run], tries: int) -> dict[str, float]:
    best = dict.fromkeys(runs, 0.0)
    for _ in range(tries):
        for name, run in runs.items():
            began = time.process_time()
            best[name] = max(best[name], run() / (time.process_time() - began))
    return best


def main() -> None:
    register_worlds()
    # Bare, without the wrappers that `gymnasium.make` would slow them with.
    screened = speeds({kind.__name__: single(kind(), 1000) for kind in ALL}, 2)
    fastest = sorted(screened, key=screened.__getitem__)[-3:]
    runs = {f"POPGym {kind.__name__}": single(kind(), 20_000) for kind in ALL if kind.__name__ in fastest}
    theirs = list(runs)
    for env_id in [name for name in gymnasium.registry if name.startswith("Mnemolab/")]:
        runs[f"{env_id}, single"] = single(gymnasium.make(env_id).unwrapped, 2000)
        runs[f"{env_id}, {ENVIRONMENTS:,}"] = batched(env_id)
    found = speeds(runs, TRIES)
    print(f"The three fastest of POPGym's {len(ALL)} environments, and ours.")
    print(f"{'':<40}{'Steps a second':>16}{'Ratio':>9}")
    for name, speed in found.items():
        print(f"{name:<40}{speed:>16,.0f}{speed / max(found[each] for each in theirs):>8.1f}x")
