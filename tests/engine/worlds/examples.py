"""Small worlds and agents that take the paths that the lab's own do not."""

import gymnasium
import numpy as np
from gymnasium import spaces

from engine.playing.tapes import NO_ANSWER, Tape, TapeWorld
from engine.playing.world import Episodes, Sense, World


class Echo(TapeWorld):
    """Name the card of the step before. Episodes have any length, and mostly ask for over 255 answers."""

    name, test_size = "echo", 64
    fact_labels = {"last": "The last card"}
    length: int = 320
    senses = property(lambda self: [Sense("Card", 3)])
    actions = property(lambda self: ["red", "green", "blue"])
    step_count = property(lambda self: self.length)

    def deal(self, count, seed):
        chance = np.random.default_rng(seed)
        cards = chance.integers(3, size=(count, self.length))
        lengths = self.length - chance.integers(self.length // 3 + 1, size=(count, 1))
        last, steps = np.roll(cards, 1, axis=1), np.arange(self.length)
        answers = np.where((steps > 0) & (steps < lengths), last, NO_ANSWER)
        return Tape(cards[..., None], answers, {"last": last})


class Countdown(World):
    """A fuse burns down by 1, or by 2 on "blow", for a point a step. It changes its own arrays in place."""

    name, test_size = "countdown", 64
    fact_labels = {"burnt": "Length burnt"}
    senses = property(lambda self: [Sense("Fuse", 10)])
    actions = property(lambda self: ["wait", "blow"])
    step_count = property(lambda self: 6)

    def begin(self, count, seed):
        return Fuses(np.random.default_rng(seed).integers(1, 10, size=(count, 1), dtype=np.uint8))


class Fuses(Episodes):
    def __init__(self, fuses):
        self.fuses, self.first, self.steps = fuses, fuses[:, 0].copy(), 0

    def seen(self):
        return self.fuses

    def step(self, actions):
        self.steps += 1
        assert self.steps <= 6
        self.fuses[:, 0] -= np.minimum(self.fuses[:, 0], 1 + actions).astype(np.uint8)
        return np.ones(len(actions)), self.fuses[:, 0] == 0

    def facts(self):
        return {"burnt": self.first - self.fuses[:, 0]}


class Corridor(gymnasium.Env):
    """Its spaces are nested and do not count from 0, and it slips by its own chance."""

    action_space = spaces.Discrete(3, start=-1)
    observation_space = spaces.Dict(
        place=spaces.Discrete(7, start=-3),
        lamps=spaces.Tuple([spaces.MultiBinary(1), spaces.MultiDiscrete([2], start=[5])]),
    )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = int(self.np_random.integers(-2, 3))
        return self.look(), {}

    def step(self, action):
        assert action in (-1, 0, 1)
        assert abs(self.place) < 3
        self.place += action * (self.np_random.random() < 0.8)
        return self.look(), (self.place == 3) - 0.125, abs(self.place) == 3, False, {}

    def look(self):
        return {
            "place": self.place,
            "lamps": (np.array([self.place > 0], np.int8), np.array([5 + self.place % 2])),
        }


gymnasium.register("Corridor-v2", Corridor, max_episode_steps=9)


class Summer:
    """An outside agent for any world: it keeps a running sum of what it has seen."""

    def __init__(self, world):
        self.action_count = len(world.actions)

    def begin(self, count):
        return np.zeros((count, 2))

    def act(self, seen, memory):
        total = (3 * memory[:, 0] + seen.sum(axis=1) + 1) % 7
        return total.astype(int) % self.action_count, np.column_stack([total, seen[:, 0] / 2])
