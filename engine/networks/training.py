"""Proximal policy optimisation (PPO) in JAX. Arrays over episodes are (steps, episodes, ...)."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from engine.networks.cells import Array, CellState, Weights
from engine.networks.design import Design
from engine.networks.runtime import compiled

MINIBATCHES = 4
CLIP = 0.2  # How far an update may gain by changing the odds of an action.
VALUE_WEIGHT = 0.5
GRADIENT_NORM = 0.5
MOMENTUM = 0.9
WEIGHT_DECAY = 0.05  # Without it, the weights of a long run grow until the units saturate.
SCALE_RATE = 0.05  # At which the critic's unit follows the size of the returns.


class Learner(NamedTuple):
    """All that training changes."""

    weights: Weights  # The network's, and the critic's.
    moments: Any  # The optimiser's.
    scale: Array  # The unit of the critic's values. It is 0 until a reward has been met.


class Batch(NamedTuple):
    """Whole episodes, padded to one length."""

    readings: Array
    choices: Array  # (steps, 3, episodes): the action, the logarithm of its chance, and the critic's value.
    rewards: Array
    counts: Array  # 1 at the steps to learn from, and 0 elsewhere.
    times: Array  # (steps,): the share of the longest episode that has passed.


class Rates(NamedTuple):
    """They are arguments of the compiled code, so that changing one compiles nothing."""

    learning: float
    entropy: float
    discount: float
    trace: float  # The lambda of generalised advantage estimation.


class Trainer:
    """The compiled code for one design."""

    def __init__(self, design: Design) -> None:
        self.design, kind = design, design.kind
        # Muon evens out the directions of a layer's update, and needs far fewer steps than Adam does.
        layers = dict.fromkeys(
            [*kind.recurrent, *kind.direct, "readout"], optax.contrib.MuonDimensionNumbers()
        )
        muon = optax.contrib.muon(
            1.0,
            beta=MOMENTUM,
            weight_decay=WEIGHT_DECAY,
            adam_b2=0.99,
            muon_weight_dimension_numbers=dict.fromkeys([*design.shapes, "critic"]) | layers,
            consistent_rms=0.2,
        )
        # A gradient that overflows on its way back through a long episode counts for nothing.
        self._optimiser = optax.chain(optax.clip_by_global_norm(GRADIENT_NORM), optax.zero_nans(), muon)
        self.choose, self.choose_all = compiled(self._choose), compiled(self._choose_all)
        self.learn, self._begin = compiled(self._learn), compiled(self._optimiser.init)

    def first_learner(self, timescale: int, seed: int) -> Learner:
        weights = self.design.first_weights(timescale, np.random.default_rng(seed))
        weights["critic"] = np.zeros((self.design.units, 2), np.float32)
        return Learner(weights, self._begin(weights), np.zeros((), np.float32))

    def first_state(self, count: int) -> CellState:
        return tuple(np.zeros((count, self.design.units), np.float32) for _ in self.design.kind.parts)

    def _judge(
        self, weights: Weights, state: CellState, step: tuple[Array, Array]
    ) -> tuple[CellState, tuple[Array, Array]]:
        """Preferences, as (actions, episodes), and values. Only the critic is told the time."""
        readings, time = step
        features, state = self.design.think(jnp, weights, readings.astype(jnp.float32), state)
        outputs = (features @ jnp.hstack([weights["policy"], weights["critic"]])).T
        return state, (outputs[:-2], outputs[-2] + time * outputs[-1])

    def _choose(self, weights: Weights, state: CellState, given: Array) -> tuple[CellState, Array]:
        """`given` has each episode's readings, the time, and a uniform draw: one array is passed fastest."""
        state, (preferences, values) = self._judge(weights, state, (given[:, :-2], given[:, -2]))
        logs = jax.nn.log_softmax(preferences, axis=0)
        actions = (jnp.exp(logs[:-1]).cumsum(axis=0) < given[:, -1]).sum(axis=0)
        return state, jnp.stack([actions, _taken(logs, actions), values])

    def _choose_all(self, weights: Weights, given: Array) -> Array:
        return jax.lax.scan(partial(self._choose, weights), self.first_state(given.shape[1]), given)[1]

    def _learn(self, learner: Learner, batch: Batch, rates: Rates) -> Learner:
        """One pass over the batch."""
        actions, logs, values = batch.choices.swapaxes(0, 1)
        values = values * learner.scale * batch.counts
        advantages = _advantages(batch.rewards, values, rates)
        returns, mean = advantages + values, partial(_mean, counts=batch.counts)
        size = jnp.sqrt(mean(returns**2))
        scale = jnp.where(learner.scale > 0, learner.scale + SCALE_RATE * (size - learner.scale), size)
        unit, advantages = scale + 1e-12, advantages - mean(advantages)
        spread = jnp.sqrt(mean(advantages**2)) + 0.01 * unit

        def loss(weights: Weights, part: tuple[Array, ...]) -> Array:
            readings, actions, old_logs, advantages, returns, counts = part
            # Keeping only the products, and working the rest out again, is faster: it stays in the cache.
            policy = jax.checkpoint_policies.dots_saveable
            step = jax.checkpoint(partial(self._judge, weights), prevent_cse=False, policy=policy)
            first = self.first_state(readings.shape[1])
            preferences, values = jax.lax.scan(step, first, (readings, batch.times))[1]
            logs = jax.nn.log_softmax(preferences.swapaxes(0, 1), axis=0)
            odds = jnp.exp(_taken(logs, actions) - old_logs)
            gain = jnp.minimum(odds * advantages, odds.clip(1 - CLIP, 1 + CLIP) * advantages)
            entropy, error = -(jnp.exp(logs) * logs).sum(axis=0), (values - returns) ** 2 * unit / spread
            return _mean(VALUE_WEIGHT * error - gain - rates.entropy * entropy, counts)

        def update(learner: Learner, part: tuple[Array, ...]) -> tuple[Learner, None]:
            gradient = jax.grad(loss)(learner.weights, part)
            steps, moments = self._optimiser.update(gradient, learner.moments, learner.weights)
            weights = optax.apply_updates(learner.weights, optax.tree.scale(rates.learning, steps))
            return Learner(weights, moments, scale), None

        whole = batch.readings, actions, logs, advantages / spread, returns / unit, batch.counts
        parts = tuple(a.reshape(len(a), MINIBATCHES, -1, *a.shape[2:]).swapaxes(0, 1) for a in whole)
        return jax.lax.scan(update, learner, parts)[0]


trainer_for = lru_cache(maxsize=32)(Trainer)


def as_arrays(learner: Learner) -> list[Array]:
    return [np.asarray(leaf) for leaf in jax.tree.leaves(learner)]


def from_arrays(arrays: list[Array], like: Learner) -> Learner:
    learner: Learner = jax.device_put(jax.tree.unflatten(jax.tree.structure(like), arrays))
    return learner


def _taken(logs: Array, actions: Array) -> Array:
    return (logs * jax.nn.one_hot(actions.astype(int), len(logs), axis=0)).sum(axis=0)


def _mean(values: Array, counts: Array) -> Array:
    return jnp.where(counts > 0, values, 0).sum() / jnp.maximum(counts.sum(), 1)


def _advantages(rewards: Array, values: Array, rates: Rates) -> Array:
    def back(later: Array, surprise: Array) -> tuple[Array, Array]:
        advantage = surprise + rates.discount * rates.trace * later
        return advantage, advantage

    surprises = rewards + rates.discount * jnp.pad(values[1:], ((0, 1), (0, 0))) - values
    return jax.lax.scan(back, jnp.zeros_like(values[0]), surprises, reverse=True)[1]
