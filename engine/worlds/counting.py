"""Counting cards: say how many of a kind have been shown.

Each step shows a Card and a Query, from two separately shuffled stacks of whole decks. The answer is how many
cards of the queried kind have been shown, this one included. A kind is a colour, a suit or a rank. The last
card is never dealt. It is POPGym's CountRecall.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import field_validator

from engine.playing.tapes import MemoryTask, Tape
from engine.playing.world import Sense
from engine.settings import setting
from engine.worlds.cards import DECK, MOST_DECKS, SUITS, shuffled

RANKS = ("aces", "twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines", "tens")
KINDS = {2: ("black cards", "red cards"), 4: SUITS, 13: (*RANKS, "jacks", "queens", "kings")}


class Counting(MemoryTask):
    """Counting cards"""

    name, knob = "counting", "kinds"

    kinds: int = setting(4, "Kinds", "What is counted: 2 colours, 4 suits or 13 ranks.", ge=2, le=13)
    decks: int = setting(1, "Decks", "Of 52 cards, shuffled together.", ge=1, le=MOST_DECKS)

    @field_validator("kinds")
    @classmethod
    def _is_in_a_deck(cls, kinds: int) -> int:
        if kinds not in KINDS:
            raise ValueError("should be 2 (colours), 4 (suits) or 13 (ranks)")
        return kinds

    @property
    def senses(self) -> Sequence[Sense]:
        return Sense("Card", self.kinds), Sense("Query", self.kinds)

    @property
    def actions(self) -> Sequence[str]:
        return [str(count) for count in range(DECK * self.decks // self.kinds + 1)]

    @property
    def step_count(self) -> int:
        return DECK * self.decks - 1

    @property
    def fact_labels(self) -> Mapping[str, str]:  # type: ignore[override]
        return {f"count{kind}": f"The count of {name}" for kind, name in enumerate(KINDS[self.kinds])}

    @property
    def backdrop(self) -> Mapping[str, Any]:
        return {"drawing": "counts", "kinds": KINDS[self.kinds]}

    def deal(self, count: int, seed: int) -> Tape:
        """The facts count the cards shown before this step."""
        chance = np.random.default_rng(seed)
        cards, queries = (shuffled(chance, count, self.decks, self.kinds)[:, :-1] for _ in range(2))
        # Each count is a byte of a word, so one sum keeps eight of them. None can carry into the next.
        marks = np.eye(self.kinds, 8 * -(-self.kinds // 8), dtype=np.uint8).view(np.uint64)
        words = np.zeros((1 + self.step_count, count, marks.shape[1]), np.uint64)
        for step, dealt in enumerate(cards.T):
            np.add(words[step], marks.take(dealt, axis=0), out=words[step + 1])
        counts = words.view(np.uint8).T  # (kinds, episodes, steps)
        answers = np.take_along_axis(counts[..., 1:], queries[None], axis=0)[0]
        return Tape(
            np.dstack([cards, queries]), answers, dict(zip(self.fact_labels, counts[..., :-1], strict=False))
        )
