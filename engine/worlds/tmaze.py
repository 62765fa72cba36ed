"""The T-maze: hold one fact for a long time.

The first step shows a cue, as a Sign from 1 to `cues`. The agent is then carried down `length` cells,
whatever it does. Each has a Sign that is blank (0) or a distractor; those are numbered after the cues. The
last step shows the Junction, where cue 1 calls for the first arm, and so on. That scores 1, any other -1.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from engine.playing.tapes import NO_ANSWER, MemoryTask, Tape
from engine.playing.world import Sense
from engine.settings import setting


class TMaze(MemoryTask):
    """T-maze"""

    name, knob = "tmaze", "length"
    fact_labels = {"cue": "The cue"}

    length: int = setting(10, "Length", "Cells between the cue and the junction.", ge=1, le=5000)
    cues: int = setting(2, "Cues", "Different cues, each with its own arm.", ge=2, le=8)
    distractors: int = setting(
        0, "Distractors", "Different signs that the corridor shows at random. They mean nothing.", ge=0, le=8
    )

    @property
    def senses(self) -> Sequence[Sense]:
        return Sense("Sign", 1 + self.cues + self.distractors), Sense("Junction", 2)

    @property
    def actions(self) -> Sequence[str]:
        return ("left", "right") if self.cues == 2 else [f"arm {arm + 1}" for arm in range(self.cues)]

    @property
    def step_count(self) -> int:
        return self.length + 2

    @property
    def backdrop(self) -> Mapping[str, Any]:
        return {"drawing": "corridor", "cues": self.cues}

    def easier(self) -> Sequence[TMaze]:
        return self.rungs(2**power for power in range(self.length.bit_length()))

    def deal(self, count: int, seed: int) -> Tape:
        chance, shape = np.random.default_rng(seed), (count, self.step_count)
        arms = chance.integers(self.cues, size=count, dtype=np.uint8)
        shown, answers = np.zeros((*shape, 2), np.uint8), np.full(shape, NO_ANSWER, np.uint8)
        signs = chance.integers(1 + self.distractors, size=(count, self.length), dtype=np.uint8)
        shown[:, 1:-1, 0] = (signs + self.cues) * (signs > 0)
        shown[:, 0, 0], shown[:, -1, 1], answers[:, -1] = 1 + arms, 1, arms
        return Tape(shown, answers, {"cue": np.broadcast_to(1 + arms[:, None], shape)})
