"""Scoring a run's best agents on fixed episodes that it does not train on."""

from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.playing.scoring import mean_score
from engine.playing.world import Starts, World
from engine.seeds import derive_seed

HELD_OUT = 256  # Episodes. One block of lanes, so that the curve costs little.


class Judge:
    """Held-out episodes only measure. Validation episodes, if there are any, choose the champion.

    Each run draws its own, so that the interval over runs allows for the luck of the draw.
    """

    def __init__(self, world: World, seed: int, validation: int = 0, held_out: Starts | None = None) -> None:
        def drawn(purpose: str, count: int) -> Starts:
            return world.sample(count, derive_seed(seed, purpose), derive_seed(seed, purpose, "noise"))

        self.world, self.validation_steps = world, validation * world.step_count  # Of one agent.
        self._held_out = held_out or drawn("held out", min(HELD_OUT, world.test_size))
        self._validation = drawn("validation", validation) if validation else None
        self._last: tuple[str, tuple[float, float]] | None = None

    def scores(self, agent: Agent, text: str, parts: Parts) -> tuple[float, float]:
        """Held out, and in validation, where all tie if it has no episodes. One may be the best for long."""
        if not self._last or self._last[0] != text:
            held_out = mean_score(agent, self._held_out, parts)
            self._last = (
                text,
                (held_out, mean_score(agent, self._validation, parts) if self._validation else 0),
            )
        return self._last[1]
