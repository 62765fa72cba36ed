"""sb3-contrib's RecurrentPPO, unmodified, learning Tartarus on one core.

It is optional: `pip install sb3-contrib`.
"""

import time
from importlib.util import find_spec
from typing import Any

import numpy as np

from engine.agents.outside import as_agent
from engine.playing.scoring import NORMAL_95, score_starts
from engine.tartarus.world import Tartarus
from engine.worlds.gymnasium import register_worlds

ENVIRONMENTS, UNITS = 64, 64
STAGES, BATCHES_A_STAGE = 2, 80  # A batch is a whole episode in each environment.
TEST_BOARDS = 2048


class Trained:
    """The model as an agent of the lab. Its memory is the LSTM's two states, side by side."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def begin(self, count: int) -> Any:
        return np.zeros((count, 2 * UNITS), np.float32)

    def act(self, seen: Any, memory: Any) -> tuple[Any, Any]:
        actions, states = self.model.predict(seen, tuple(np.split(memory[None], 2, axis=2)))
        return actions, np.concatenate(states, axis=2)[0]


def main() -> None:
    if not find_spec("sb3_contrib"):
        print("Skipped: sb3-contrib is not installed (pip install sb3-contrib).")
        return
    import torch
    from sb3_contrib import RecurrentPPO
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    register_worlds()
    world = Tartarus()
    batch, boards = ENVIRONMENTS * world.step_count, world.sample(TEST_BOARDS, 1)
    model = RecurrentPPO(
        "MlpLstmPolicy",
        make_vec_env("Mnemolab/Tartarus-v1", ENVIRONMENTS),
        learning_rate=0.003,
        n_steps=world.step_count,
        batch_size=batch // 4,
        n_epochs=1,
        gae_lambda=0.9,
        ent_coef=0.01,
        policy_kwargs={"lstm_hidden_size": UNITS, "net_arch": []},
        seed=0,
        device="cpu",
    )
    print(f"{'Steps':>10}{'CPU s':>8}  Score on {TEST_BOARDS:,} other boards, with its 95% interval")
    seconds = 0.0
    for stage in range(STAGES + 1):
        if stage:
            began = time.process_time()
            model.learn(BATCHES_A_STAGE * batch, reset_num_timesteps=False)
            seconds += time.process_time() - began
        scores = score_starts(as_agent(Trained(model), world), boards)
        margin = NORMAL_95 * scores.std(ddof=1) / np.sqrt(len(scores))
        print(f"{model.num_timesteps:>10,}{seconds:>8.0f}  {scores.mean():.2f} ± {margin:.2f}", flush=True)
