"""Our PPO on Tartarus and one core, against sb3-contrib's RecurrentPPO and a plain PPO in one JAX jit.

The first is optional: `pip install sb3-contrib`.
"""

import time
from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.gymnasium import Run, speeds
from benchmarks.plain_ppo import EPISODES, UNITS, PlainPpo
from engine.agents.outside import as_agent
from engine.networks.training import MINIBATCHES
from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.playing.scoring import mean_score
from engine.searches.ppo_methods import Gru, GruSettings, Lstm, LstmSettings
from engine.tartarus.world import Tartarus
from engine.worlds.gymnasium import register_worlds

WORLD = Tartarus()
GOAL, TEST_BOARDS, SEED = 9.0, 4096, 1
# The learning rate falls over the budget, so each has a budget in which it is sure to get there.
OUR_BUDGET, PLAIN_BUDGET, CHECKS = 4_000_000, 24_000_000, 10
Training = Iterator[tuple[int, Agent]]  # The steps so far, and the agent.


def main() -> None:
    if find_spec("sb3_contrib"):
        print(f"An LSTM of {UNITS} units, on batches of {EPISODES} episodes in {MINIBATCHES} parts.")
        found = speeds({"RecurrentPPO": recurrent_ppo(), "Ours": our_lstm()}, 5)
        for name, speed in found.items():
            print(f"{name:<14}{speed:>10,.0f} steps a second{speed / found['RecurrentPPO']:>7.1f}x")
    else:
        print("Skipped RecurrentPPO: sb3-contrib is not installed (pip install sb3-contrib).")
    print(f"\nA GRU of {UNITS} units, until it scores {GOAL} on {TEST_BOARDS:,} other boards.")
    print(f"{'':<14}{'Steps':>12}{'Score':>7}{'CPU s':>8}{'Compiling':>11}")
    plain, ours = time_to_goal("Plain PPO", plain_ppo()), time_to_goal("Ours", our_gru())
    print(f"Ours takes {ours / plain:.2f} of the time, compiling included.")


def recurrent_ppo() -> Run:
    """Unmodified, with a layer after the LSTM as ours has, and one LSTM for both actor and critic."""
    import torch
    from sb3_contrib import RecurrentPPO
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    register_worlds()
    batch = EPISODES * WORLD.step_count
    shape = {"lstm_hidden_size": UNITS, "net_arch": {"pi": [UNITS], "vf": []}}
    model = RecurrentPPO(
        "MlpLstmPolicy",
        make_vec_env("Mnemolab/Tartarus-v1", EPISODES),
        n_steps=WORLD.step_count,
        batch_size=batch // MINIBATCHES,
        n_epochs=1,
        policy_kwargs=shape | {"shared_lstm": True, "enable_critic_lstm": False},
        seed=SEED,
        device="cpu",
    )

    def run() -> int:
        model.learn(batch, reset_num_timesteps=False)
        return batch

    return run


def our_lstm() -> Run:
    search = Lstm(LstmSettings(hidden=UNITS, episodes=EPISODES, steps=10**9)).start(WORLD, SEED, None)
    search.advance(Parts())

    def run() -> int:
        before = search.steps
        search.advance(Parts())
        return search.steps - before

    return run


def our_gru() -> Training:
    search = Gru(GruSettings(hidden=UNITS, steps=OUR_BUDGET, reports=CHECKS)).start(WORLD, SEED, None)
    while search.progress < 1:
        for report in search.advance(Parts()):
            yield search.steps, report.best


def plain_ppo() -> Training:
    plain = PlainPpo(PLAIN_BUDGET, SEED)
    for check in range(CHECKS + 1):
        while plain.steps <= check * PLAIN_BUDGET / CHECKS:
            plain.advance()
        yield plain.steps, as_agent(plain, WORLD)


def time_to_goal(name: str, training: Training) -> float:
    """The checks are not timed. The first batch compiles, or loads what an earlier run compiled."""
    boards, stretches, began = WORLD.sample(TEST_BOARDS, 0), [], time.process_time()
    for steps, agent in training:  # noqa: B007
        stretches.append(time.process_time() - began)
        if (score := mean_score(agent, boards)) >= GOAL:
            break
        began = time.process_time()
    missed = "  It did not get there." * (score < GOAL)
    print(
        f"{name:<14}{steps:>12,}{score:>7.2f}{sum(stretches):>8.1f}{stretches[0]:>11.1f}{missed}", flush=True
    )
    return sum(stretches)
