"""The search for controllers: anneal a few states on a few starts, split every state, and go on with more.

It is for the standard game of Tartarus alone, whose starts it can list.
"""

from dataclasses import replace
from functools import cache
from math import ceil

import numpy as np
from numpy.typing import NDArray

from engine.agents.controllers import Controller, Transitions
from engine.kernels.random import make_stream
from engine.pausing import Parts
from engine.searches.contest import JUDGED_ON, Contest, Turn
from engine.searches.settings import ControllerSettings
from engine.searches.transitions import WORLD, anneal
from engine.seeds import derive_seed
from engine.state import State
from engine.tartarus.rules import lay_out
from engine.tartarus.starts import BOXES, Layouts, all_starts
from engine.tartarus.views import all_views, is_standard
from engine.tartarus.world import Boards

NO_ACTION, VIEWS = len(WORLD.actions), all_views()
FIRST_STATES = 4
STARTS_A_STATE = 200  # At the start of a stage. Fresh samples shake the search, and keep it general.
HOTTEST, COLDEST = 0.4, 0.1


class ControllerSearch(Contest[Controller]):
    largest_turn = 4_000_000

    def __init__(
        self, settings: ControllerSettings, generations: int, seed: int, state: State | None = None
    ) -> None:
        self._sizes = stage_sizes(settings.states)
        starts, boards, layouts = _standard_starts()
        random = np.random.default_rng(derive_seed(seed, "starts"))
        trains = random.permutation(layouts.max() + 1)[layouts] % 2 == 0
        trains |= settings.training == "all"
        self._boards, self.held_out = boards[trains], starts[~trains]
        judge = Boards(WORLD, random.choice(starts[trains], JUDGED_ON, replace=False))
        stages = len(self._sizes)
        super().__init__(settings.evaluations, settings.contenders, stages, generations, judge, seed, state)

    def begin(self, seed: int) -> Controller:
        random, shape = np.random.default_rng(seed), (self._sizes[0], len(VIEWS))
        rules = random.integers(shape[0], size=shape) << 8 | random.integers(len(WORLD.actions), size=shape)
        return Controller(np.where(list(map(is_standard, VIEWS)), rules, NO_ACTION).astype(np.uint16), WORLD)

    def improve(self, agent: Controller, turn: Turn, parts: Parts) -> Controller:
        return replace(agent, transitions=parts.once(self._annealed, agent, turn))

    def _annealed(self, agent: Controller, turn: Turn) -> Transitions:
        random, states = np.random.default_rng(turn.seed), self._sizes[turn.stage]
        agent = split(agent, states, random)
        # In the last stage the sample grows until it holds every start.
        widest = len(self._boards) / (STARTS_A_STATE * states) if states == self._sizes[-1] else 2
        count = STARTS_A_STATE * states * widest ** min(1.4 * turn.within, 1)
        sample = random.choice(self._boards, min(round(count), turn.evaluations // 8 + 1), replace=False)
        temperature = HOTTEST * (COLDEST / HOTTEST) ** turn.within
        anneal(agent.transitions, sample, turn.evaluations, temperature, make_stream(turn.seed))
        self.steps += turn.evaluations * WORLD.step_count
        return agent.transitions


def stage_sizes(states: int) -> list[int]:
    return [*stage_sizes(ceil(states / 2)), states] if states > FIRST_STATES else [states]


def split(controller: Controller, states: int, random: np.random.Generator) -> Controller:
    """A copy with more states that acts the same: the first ones get twins, and rules lead to either."""
    old = controller.size
    rules = np.vstack([controller.transitions, controller.transitions[: states - old]])
    to_twin = (rules != NO_ACTION) & (rules >> 8 < states - old) & (random.random(rules.shape) < 0.5)
    return replace(controller, transitions=rules + (to_twin * (old << 8)).astype(np.uint16))


@cache
def _standard_starts() -> tuple[Layouts, NDArray[np.uint8], NDArray[np.intp]]:
    """Those that face north, their boards, and a number for each layout that its rotations share."""
    starts, size = all_starts(WORLD, north_only=True), WORLD.board_size
    bits = (1 << np.arange(size * size)).reshape(size, size)
    turned = [np.rot90(bits, turns).ravel()[starts[:, BOXES:]].sum(axis=1) for turns in range(4)]
    return (
        starts,
        lay_out(starts, size, 0),
        np.unique(np.min(turned, axis=0), return_inverse=True)[1],
    )
