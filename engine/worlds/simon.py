"""Simon Says: watch some cards, then say them back.

`length` cards are shown by their suits, with Watching = 1 for all but the last. Answers begin on the step
that shows the last card; after it, Card is 0. Cards are dealt from as few whole decks as hold them.
Reversed, with 52, 104 or 156 cards, it is POPGym's Autoencode.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from engine.playing.tapes import NO_ANSWER, MemoryTask, Tape
from engine.playing.world import Sense
from engine.settings import setting
from engine.worlds.cards import DECK, MOST_DECKS, SUITS, recall_backdrop, shuffled

RUNGS = (*range(1, 9), 10, 12, 16, 20, 26, 32, 40, 52, 78, 104, 156, 208, 312)


class Simon(MemoryTask):
    """Simon Says"""

    name, knob = "simon", "length"
    fact_labels = {"next": "The next card to say", "after": "The card to say after that"}

    length: int = setting(3, "Length", "Cards to watch and then say.", ge=1, le=DECK * MOST_DECKS)
    order: Literal["same", "reversed"] = setting(
        "reversed", "Order", "Say them as they were shown, or from the last to the first."
    )

    @property
    def senses(self) -> Sequence[Sense]:
        return Sense("Watching", 2), Sense("Card", len(SUITS))

    @property
    def actions(self) -> Sequence[str]:
        return SUITS

    @property
    def step_count(self) -> int:
        return 2 * self.length - 1

    @property
    def backdrop(self) -> Mapping[str, Any]:
        order = range(self.length) if self.order == "same" else reversed(range(self.length))
        return recall_backdrop(self.length, [*order])

    def easier(self) -> Sequence[Simon]:
        return self.rungs(RUNGS)

    def deal(self, count: int, seed: int) -> Tape:
        """A fact is 1 more than the suit, of the cards shown before this step. It is 0 if there is none."""
        length, steps = self.length, np.arange(self.step_count)
        cards = shuffled(np.random.default_rng(seed), count, -(-length // DECK))[:, :length]
        shown = np.zeros((count, len(steps), 2), np.uint8)
        shown[:, : length - 1, 0], shown[:, :length, 1] = 1, cards
        answers = np.full((count, len(steps)), NO_ANSWER, np.uint8)
        if self.order == "same":
            answers[:, length - 1 :], first, onward = cards, np.maximum(steps - length + 1, 0), 1
        else:
            answers[:, length - 1 :], first, onward = cards[:, ::-1], np.minimum(steps - 1, steps[::-1]), -1
        facts = {
            name: (1 + cards[:, places % length]) * ((places >= 0) & (places < np.minimum(steps, length)))
            for name, places in zip(self.fact_labels, (first, first + onward), strict=True)
        }
        return Tape(shown, answers, facts)
