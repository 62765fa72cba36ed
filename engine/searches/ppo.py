"""One network's training, batch by batch. Importing this imports JAX."""

import numpy as np

from engine.agents.networks import Network
from engine.errors import InputError
from engine.networks.experience import Explorer
from engine.networks.training import Rates, as_arrays, from_arrays, trainer_for
from engine.pausing import Parts
from engine.playing.rollout import stepped_scores
from engine.playing.scoring import total
from engine.searches.ppo_settings import Plan
from engine.searches.search import GenerationReport
from engine.seeds import derive_seed
from engine.state import State

TRACE = 0.9


class Ppo:
    """A report's best fitness is the stored network's, on fresh episodes. Its mean is the last batch's."""

    def __init__(self, plan: Plan, seed: int, state: State | None) -> None:
        self._plan, self._seed, self._trainer = plan, seed, trainer_for(plan.design)
        first = self._trainer.first_learner(plan.world.step_count, derive_seed(seed, "weights"))
        arrays = as_arrays(first)
        if state:
            arrays = [state[f"learner-{place}"] for place in range(len(arrays))]
        self._learner = from_arrays(arrays, first)
        self.steps, self._reported = map(int, state["counts"] if state else (0, 0))

    @property
    def progress(self) -> float:
        settings = self._plan.settings
        return 1.0 if self._reported > settings.reports else min(self.steps / settings.steps, 0.9999)

    def advance(self, parts: Parts) -> list[GenerationReport]:
        plan, settings, world = self._plan, self._plan.settings, self._plan.world
        starts = world.sample(plan.episodes, derive_seed(self._seed, "episodes", self.steps))
        draws = derive_seed(self._seed, "actions", self.steps)
        batch = Explorer(self._trainer, self._learner.weights, starts, draws).play()
        left = max(1 - self.steps / settings.steps, 0.0)
        discount = settings.discount if plan.design.recalls_action else 0.0
        rates = Rates(left * settings.learning_rate, left * settings.entropy, discount, TRACE)
        self._learner = self._trainer.learn(self._learner, batch, rates)
        self.steps += plan.episodes * world.step_count
        if not all(np.isfinite(each).all() for each in as_arrays(self._learner)):
            raise self._divergence()
        if self._due <= self._reported:
            return []
        best = self._network()
        starts = world.sample(plan.judged_on, derive_seed(self._seed, "fitness", self.steps))
        fitness = total(stepped_scores(best, starts)) / starts.count
        mean = round(float(batch.rewards.sum(dtype=np.float64)) / plan.episodes, 6)
        self.steps += starts.count * world.step_count
        numbers, self._reported = range(self._reported, self._due), self._due
        return [GenerationReport(each, fitness, mean, best.size, best.size, 1.0, best) for each in numbers]

    def save(self) -> State:
        arrays = {f"learner-{place}": each for place, each in enumerate(as_arrays(self._learner))}
        return arrays | {"counts": np.array([self.steps, self._reported])}

    @property
    def _due(self) -> int:
        settings = self._plan.settings
        return 1 + min(self.steps * settings.reports // settings.steps, settings.reports)

    def _network(self) -> Network:
        try:
            return Network.of(self._plan.design.cell, self._learner.weights, self._plan.world)
        except InputError:
            raise self._divergence() from None

    def _divergence(self) -> InputError:
        return InputError(
            f"The network diverged after {self.steps:,} steps: its numbers grew without bound. "
            f"Try a lower {self._plan.design.cell}.learning_rate."
        )
