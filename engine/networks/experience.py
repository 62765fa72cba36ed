"""A batch of episodes for training, played in the world itself by a network that draws its actions."""

import numpy as np

from engine.networks.cells import Weights
from engine.networks.training import Batch, Trainer
from engine.playing.agent import Memory
from engine.playing.draws import Draws
from engine.playing.rollout import play_steps
from engine.playing.tapes import TapeStarts
from engine.playing.world import Bytes, Starts

LENGTH_BITS = 3


def padded_length(steps: int) -> int:
    """Code is compiled for each length, so the rungs of a ladder share a few: four in each doubling."""
    grain = 1 << max(steps.bit_length() - LENGTH_BITS, 2)
    return -(-steps // grain) * grain


class Explorer:
    """An Actor for one batch. It logs its choices, and its memory is its last action."""

    def __init__(self, trainer: Trainer, weights: Weights, starts: Starts, seed: int) -> None:
        self._trainer, self._weights, self._starts = trainer, weights, starts
        self._senses, self._steps = len(starts.world.senses), starts.world.step_count
        length, count = padded_length(self._steps), starts.count
        self._times = np.arange(length, dtype=np.float32) / self._steps
        self._given = np.zeros((length, count, len(trainer.design.limits) + 2), np.float32)
        self._given[..., -2] = self._times[:, None]
        self._given[..., -1] = np.random.default_rng(seed).random((length, count), np.float32)
        self._choices = np.zeros((length, 3, count), np.float32)
        self._state, self._step = trainer.first_state(count), 0

    def begin(self, count: int) -> Memory:
        return np.zeros((count, 1), np.float32)

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        given, choices = self._given[self._step], self._choices[self._step]
        given[:, : self._senses], given[:, self._senses : -2] = seen, memory
        self._state, choices[:] = self._trainer.choose(self._weights, self._state, given)
        self._step += 1
        return choices[0].astype(np.uint8), choices[0, :, None] + 1

    def play(self) -> Batch:
        starts, (rewards, counts) = self._starts, np.zeros((2, *self._given.shape[:2]), np.float32)
        if isinstance(starts, TapeStarts):
            # What a tape shows is known beforehand, so all the choices are made in one call.
            self._given[: self._steps, :, : self._senses] = starts.tape.shown.swapaxes(0, 1)
            self._choices[:] = self._trainer.choose_all(self._weights, self._given)
            episodes = starts.begin()
            for step, actions in enumerate(self._choices[: self._steps, 0].astype(np.uint8)):
                rewards[step] = episodes.step(actions)[0]
            counts[rewards.any(axis=1)] = 1  # An action there has no later effect.
        else:
            for step, played in enumerate(play_steps(self, starts, starts.begin(), None)):
                rewards[step], counts[step] = played.rewards, played.is_playing
        return Batch(self._given[..., :-2].astype(np.uint8), self._choices, rewards, counts, self._times)
