"""A plain PPO with a GRU and Adam, with its own copy of Tartarus inside one JAX jit. It is the yardstick."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from engine.networks.runtime import compiled
from engine.tartarus.rules import SIGHT
from engine.tartarus.starts import BOXES, HEADING, SQUARE, all_starts
from engine.tartarus.world import Tartarus

UNITS, EPISODES, MINIBATCHES, STEPS = 64, 256, 4, 80
RATE, ENTROPY, DISCOUNT, TRACE, CLIP = 0.006, 0.01, 0.99, 0.9, 0.2
SIDE, INPUTS = 10, 28  # The board has two rings of wall. Inputs: 8 senses and the last action, one-hot; a 1.
MOVES = np.array([-SIDE, 1, SIDE, -1])
LOOKS = SIGHT[:, 0] * MOVES[:, None] + SIGHT[:, 1] * np.roll(MOVES, -1)[:, None]
RIM = np.isin(np.arange(SIDE), (2, SIDE - 3)).astype(np.float32)
POINTS = (RIM[:, None] + RIM).ravel()


def every_start() -> tuple[Any, Any, Any]:
    layouts = all_starts(Tartarus(), north_only=True).astype(np.int32)
    squares = (layouts // 6 + 2) * SIDE + layouts % 6 + 2
    grids = np.tile(np.pad(np.zeros((6, 6), np.int8), 2, constant_values=2).ravel(), (len(layouts), 1))
    np.put_along_axis(grids, squares[:, BOXES:], 1, axis=1)
    return jax.device_put((grids, squares[:, SQUARE], layouts[:, HEADING]))


@jax.vmap
def look(grid: Any, square: Any, heading: Any) -> Any:
    return grid[square + jnp.asarray(LOOKS)[heading]]


@jax.vmap
def move(grid: Any, square: Any, heading: Any, action: Any) -> Any:
    front, beyond = (square + far * jnp.asarray(MOVES)[heading] for far in (1, 2))
    pushes = (action == 0) & (grid[front] == 1) & (grid[beyond] == 0)
    square = jnp.where(pushes | (action == 0) & (grid[front] == 0), front, square)
    change = pushes * ((jnp.arange(SIDE**2) == beyond).astype(jnp.int8) - (jnp.arange(SIDE**2) == front))
    reward = pushes * (jnp.asarray(POINTS)[beyond] - jnp.asarray(POINTS)[front])
    return (grid + change, square, (heading + jnp.array([0, 3, 1])[action]) % 4), reward


def encoded(seen: Any, last: Any) -> Any:
    hot = jax.nn.one_hot(jnp.hstack([seen, last[:, None]]), 3).reshape(len(seen), -1)
    return jnp.hstack([hot, jnp.ones((len(seen), 1))])


def gru(weights: Any, hidden: Any, x: Any) -> tuple[Any, Any]:
    """A product for each gate, which XLA runs faster than one that is split."""
    given, own = [x @ each for each in weights["input"]], [hidden @ each for each in weights["hidden"]]
    reset, update = (0.5 + 0.5 * jnp.tanh(0.5 * (given[gate] + own[gate])) for gate in (0, 1))
    hidden += update * (jnp.tanh(given[2] + reset * own[2]) - hidden)
    return hidden, hidden @ weights["output"] + weights["bias"]


def picked(logits: Any, actions: Any) -> Any:
    return (jax.nn.log_softmax(logits) * jax.nn.one_hot(actions, 3)).sum(axis=-1)


OPTIMISER = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(1.0))


@compiled
def train(weights: Any, moments: Any, starts: Any, key: Any, left: float) -> tuple[Any, Any]:
    """Play one batch, and learn from it."""

    def play(carry: Any, noise: Any) -> Any:
        games, hidden, last = carry
        hidden, outputs = gru(weights, hidden, x := encoded(look(*games), last))
        actions = (outputs[:, :3] + noise).argmax(axis=1)
        games, rewards = move(*games, actions)
        return (games, hidden, actions), (x, actions, picked(outputs[:, :3], actions), outputs[:, 3], rewards)

    def back(later: Any, surprise: Any) -> Any:
        return (surprise + DISCOUNT * TRACE * later,) * 2

    def loss(weights: Any, x: Any, actions: Any, old: Any, advantages: Any, returns: Any) -> Any:
        outputs = jax.lax.scan(partial(gru, weights), jnp.zeros((x.shape[1], UNITS)), x)[1]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        odds, logs = jnp.exp(picked(outputs[..., :3], actions) - old), jax.nn.log_softmax(outputs[..., :3])
        gain = jnp.minimum(odds * advantages, odds.clip(1 - CLIP, 1 + CLIP) * advantages)
        entropy = -(jnp.exp(logs) * logs).sum(axis=-1)
        return (0.5 * (outputs[..., 3] - returns) ** 2 - gain - left * ENTROPY * entropy).mean()

    def update(carry: Any, part: Any) -> Any:
        steps, moments = OPTIMISER.update(jax.grad(loss)(carry[0], *part), carry[1])
        return (optax.apply_updates(carry[0], optax.tree.scale(left * RATE, steps)), moments), None

    for_starts, for_actions = jax.random.split(key)
    chosen = jax.random.randint(for_starts, (EPISODES,), 0, len(starts[0]))
    first = tuple(each[chosen] for each in starts), jnp.zeros((EPISODES, UNITS)), jnp.full(EPISODES, -1)
    noise = jax.random.gumbel(for_actions, (STEPS, EPISODES, 3))
    x, actions, logs, values, rewards = jax.lax.scan(play, first, noise)[1]
    surprises = rewards + DISCOUNT * jnp.pad(values[1:], ((0, 1), (0, 0))) - values
    advantages = jax.lax.scan(back, jnp.zeros(EPISODES), surprises, reverse=True)[1]
    whole = x, actions, logs, advantages, advantages + values
    parts = [each.reshape(STEPS, MINIBATCHES, -1, *each.shape[2:]).swapaxes(0, 1) for each in whole]
    return jax.lax.scan(update, (weights, moments), parts)[0]


@compiled
def greedy(weights: Any, seen: Any, memory: Any) -> tuple[Any, Any]:
    hidden, outputs = gru(weights, memory[:, :-1], encoded(seen, memory[:, -1].astype(int) - 1))
    actions = outputs[:, :3].argmax(axis=1)
    return actions, jnp.hstack([hidden, actions[:, None] + 1])


class PlainPpo:
    """It is also an agent, so that it is scored in the lab's own Tartarus."""

    def __init__(self, budget: int, seed: int) -> None:
        random = np.random.default_rng(seed)

        def drawn(rows: int, columns: int, spread: float) -> Any:
            return random.normal(0, spread, (rows, columns)).astype(np.float32)

        self.weights = {
            "input": [drawn(INPUTS, UNITS, 0.3) for _ in range(3)],
            "hidden": [drawn(UNITS, UNITS, UNITS**-0.5) for _ in range(3)],
            "output": drawn(UNITS, 4, 0.01),
            "bias": np.zeros(4, np.float32),
        }
        self.moments, self.starts = OPTIMISER.init(self.weights), every_start()
        self.budget, self.steps, self.key = budget, 0, jax.random.key(seed)

    def advance(self) -> None:
        key, left = jax.random.fold_in(self.key, self.steps), 1 - self.steps / self.budget
        self.weights, self.moments = train(self.weights, self.moments, self.starts, key, left)
        self.steps += EPISODES * STEPS

    def begin(self, count: int) -> Any:
        return np.zeros((count, UNITS + 1), np.float32)

    def act(self, seen: Any, memory: Any) -> tuple[Any, Any]:
        return greedy(self.weights, seen, memory)
