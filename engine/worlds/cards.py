"""What the card worlds share: whole decks, dealt without replacement."""

from typing import Any

import numpy as np

from engine.playing.world import Bytes

DECK = 52
MOST_DECKS = 8  # A count of one colour then fits a byte.
SUITS = ("spades", "diamonds", "clubs", "hearts")


def shuffled(chance: np.random.Generator, count: int, decks: int, kinds: int = len(SUITS)) -> Bytes:
    """(count, cards): the kind of each card, in a stack for each episode."""
    stack = np.arange(DECK * decks) % kinds  # NumPy shuffles whole words fastest.
    return chance.permuted(np.broadcast_to(stack, (count, len(stack))), axis=1).astype(np.uint8)


def recall_backdrop(cards: int, asked: list[int]) -> dict[str, Any]:
    """The first steps show `cards` cards, and the last steps ask for those at these places."""
    return {"drawing": "recall", "cards": cards, "asked": asked}
