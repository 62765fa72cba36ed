"""Annealing programs on Tartarus: the schedule, and the boards that edits race on."""

from functools import partial

import numpy as np

from engine.gp.annealing import BATCH, Annealer
from engine.gp.edits import make_palette
from engine.gp.language import Nodes, Population, Program
from engine.pausing import Parts
from engine.seeds import derive_seed
from engine.state import State
from engine.tartarus.agents import INTERFACE, actions_by_output
from engine.tartarus.playing import Boards, make_translator
from engine.tartarus.scoring import score_code
from engine.tartarus.search.contest import JUDGED_ON, Contest, Turn
from engine.tartarus.settings import AgentType, AnnealingSettings, WorldSettings
from engine.tartarus.starts import sample_starts

STAGES = 6
CELLS, LEVELS = 4, 8  # Edits keep to a few cells and values, so that writes and reads meet.
FIRST_NODE_COST = 0.006  # In points a board. Without a cost, trees fill with idle code and the search stalls.
FIRST_HEAT, HEAT = 64, 256  # Boards.
MOST_HEATS = 64


class ProgramSearch(Contest[Program]):
    largest_turn = 40 * BATCH

    def __init__(
        self,
        world: WorldSettings,
        settings: AnnealingSettings,
        agent: AgentType,
        founder: Program,
        generations: int,
        seed: int,
        state: State | None = None,
    ) -> None:
        self._world, self._settings, self._founder, size = world, settings, founder, founder.memory_size
        self._translator = make_translator(size)
        cells = CELLS if agent == "memory" else 0
        self._palette = make_palette(
            INTERFACE, size, actions_by_output(size), cells, LEVELS, agent == "random"
        )
        judge = Boards(world, sample_starts(world, JUDGED_ON, derive_seed(seed, "judge")))
        super().__init__(settings.evaluations, settings.contenders, STAGES, generations, judge, seed, state)

    def begin(self, seed: int) -> Program:
        return self._founder

    def improve(self, agent: Program, turn: Turn, parts: Parts) -> Program:
        return agent._replace(main=parts.once(self._annealed, agent, turn, parts).tobytes())

    def _annealed(self, agent: Program, turn: Turn, parts: Parts) -> Nodes:
        """Nodes get cheaper as it goes, and smaller gains need more boards to be seen."""
        cooling = (self._settings.node_cost / FIRST_NODE_COST) ** ((turn.stage + turn.within) / STAGES)
        heats = min(round(cooling**-1.15), MOST_HEATS)
        starts = sample_starts(self._world, FIRST_HEAT + heats * HEAT, derive_seed(turn.seed, "boards"))
        cuts = [FIRST_HEAT + HEAT * each for each in (0, 1, 2, 4, 8, 16, 32) if each < heats]
        races = [
            partial(
                score_code,
                memory_size=agent.memory_size,
                boards=Boards(self._world, heat, turn.seed),
                parts=parts,
            )
            for heat in np.split(starts, cuts)
        ]
        annealer, cost = (
            Annealer(self._palette, self._translator, agent),
            FIRST_NODE_COST * cooling * len(starts),
        )
        annealer.search(races, max(1, round(turn.evaluations / BATCH)), 0.8 * cost, cost, turn.seed)
        return np.frombuffer(annealer.program.main, np.uint8)

    def uses_memory(self, agent: Program) -> bool:
        (translation,) = self._translator.translate(Population.of([agent]))
        return bool(translation.listings["remembered"][0])
