"""N-back: name the suit that was shown `back` steps ago.

Each step shows the suit of the next card of some shuffled decks. Answers begin once there is a card that far
back, and the last card is never dealt. It is POPGym's RepeatPrevious, whose k is `back` + 1.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from engine.playing.tapes import NO_ANSWER, MemoryTask, Tape
from engine.playing.world import Sense
from engine.settings import setting
from engine.worlds.cards import DECK, MOST_DECKS, SUITS, recall_backdrop, shuffled

MOST_FACTS = 32


class NBack(MemoryTask):
    """N-back"""

    name, knob = "nback", "back"

    back: int = setting(3, "Back", "How many steps ago the card was shown.", ge=1, le=DECK * MOST_DECKS - 2)
    decks: int = setting(1, "Decks", "Of 52 cards, shuffled together.", ge=1, le=MOST_DECKS)

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.back >= self.step_count:
            needed = (self.back + 1) // DECK + 1
            raise ValueError(f"to look {self.back} back, decks must be {needed} or more, not {self.decks}")
        return self

    @property
    def senses(self) -> Sequence[Sense]:
        return (Sense("Card", len(SUITS)),)

    @property
    def actions(self) -> Sequence[str]:
        return SUITS

    @property
    def step_count(self) -> int:
        return DECK * self.decks - 1

    @property
    def fact_labels(self) -> Mapping[str, str]:  # type: ignore[override]
        return {f"back{delay}": f"The card {delay} back" for delay in self._delays}

    @property
    def _delays(self) -> range:
        """Of the cards that are facts. The oldest is needless, and matched games share the newest."""
        return range(max(2, self.back + 2 - MOST_FACTS), self.back + 2)

    @property
    def backdrop(self) -> Mapping[str, Any]:
        return recall_backdrop(self.step_count, [*range(self.step_count - self.back)])

    def easier(self) -> Sequence[NBack]:
        return self.rungs(range(1, self.back))

    def deal(self, count: int, seed: int) -> Tape:
        """A fact is 1 more than the suit, or 0 while there is no such card."""
        cards = shuffled(np.random.default_rng(seed), count, self.decks)[:, :-1]
        padded, steps = np.pad(1 + cards, [(0, 0), (self.back + 1, 0)]), self.step_count
        facts = (padded[:, self.back + 1 - delay :][:, :steps] for delay in self._delays)
        answers = np.full_like(cards, NO_ANSWER)
        answers[:, self.back :] = cards[:, : -self.back]
        return Tape(cards[..., None], answers, dict(zip(self.fact_labels, facts, strict=True)))
