"""The best of POPGym's 13 memory models on each task (Morad and others, ICLR 2023).

We have the figures second-hand, from a table that quotes the paper. Later papers do better on some.
"""

from collections.abc import Mapping
from typing import NamedTuple

from engine.playing.world import World
from engine.worlds.counting import Counting
from engine.worlds.nback import NBack
from engine.worlds.simon import Simon

POPGYM_STEPS = 15_000_000  # Of PPO, for each model.
DIGITS = 3


class Published(NamedTuple):
    task: str  # POPGym's name for it.
    score: float


POPGYM: Mapping[World, Published] = {
    Simon(length=52, order="reversed"): Published("Autoencode Easy", -0.283),
    Simon(length=104, order="reversed"): Published("Autoencode Medium", -0.420),
    Simon(length=156, order="reversed"): Published("Autoencode Hard", -0.448),
    NBack(back=3, decks=1): Published("RepeatPrevious Easy", 1.000),
    NBack(back=31, decks=2): Published("RepeatPrevious Medium", 0.789),
    NBack(back=63, decks=3): Published("RepeatPrevious Hard", 0.191),
    Counting(kinds=2, decks=1): Published("CountRecall Easy", 0.509),
    Counting(kinds=4, decks=2): Published("CountRecall Medium", -0.519),
    Counting(kinds=13, decks=4): Published("CountRecall Hard", -0.470),
}
