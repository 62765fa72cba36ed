"""A contest of annealed programs, in any world: the cooling, and the episodes that edits race on."""

import numpy as np

from engine.agents.programs import ProgramAgent
from engine.gp.language import Nodes, Program, Vocabulary
from engine.pausing import Parts
from engine.playing.world import World
from engine.searches.annealing import BATCH, Annealer
from engine.searches.contest import JUDGED_ON, Contest, Turn
from engine.searches.settings import AnnealingSettings
from engine.seeds import derive_seed
from engine.state import State

STAGES = 6
CELLS, LEVELS = 4, 8  # That edits keep to.
FIRST_NODE_COST = (
    0.006  # In score an episode. Without a cost, trees fill with idle code and the search stalls.
)
FIRST_ROUND, LOT = 64, 256  # Episodes. Later rounds have whole lots.
MOST_LOTS = 64


class ProgramSearch(Contest[ProgramAgent]):
    largest_turn = 40 * BATCH

    def __init__(
        self,
        world: World,
        settings: AnnealingSettings,
        vocabulary: Vocabulary,
        founder: Program,
        generations: int,
        seed: int,
        state: State | None = None,
        stores: bool = False,
    ) -> None:
        self._settings, self._founder = settings, ProgramAgent(founder, world)
        self._annealer = Annealer(world, vocabulary, founder.memory_size, CELLS, LEVELS, stores)
        judge = world.sample(min(JUDGED_ON, world.test_size), derive_seed(seed, "judge"))
        super().__init__(settings.evaluations, settings.contenders, STAGES, generations, judge, seed, state)
        if state:  # It may come from another rung of a ladder, whose episodes have another length.
            self._agents = list(map(self._annealer.editable, self._agents))

    def begin(self, seed: int) -> ProgramAgent:
        return self._annealer.editable(self._founder)

    def improve(self, agent: ProgramAgent, turn: Turn, parts: Parts) -> ProgramAgent:
        main = parts.once(self._annealed, agent, turn, parts).tobytes()
        return ProgramAgent(agent.program._replace(main=main), agent.world)

    def _annealed(self, agent: ProgramAgent, turn: Turn, parts: Parts) -> Nodes:
        """Nodes get cheaper as it goes, and smaller gains need more episodes to be seen."""
        cooling = (self._settings.node_cost / FIRST_NODE_COST) ** ((turn.stage + turn.within) / STAGES)
        lots = min(round(cooling**-1.15), MOST_LOTS)
        ends = [
            FIRST_ROUND + LOT * each
            for each in sorted({0, lots, *(n for n in (1, 2, 4, 8, 16, 32) if n < lots)})
        ]
        rounds = agent.world.samples(
            np.diff(ends, prepend=0).tolist(), derive_seed(turn.seed, "boards"), turn.seed
        )
        cost, batches = FIRST_NODE_COST * cooling * ends[-1], max(1, round(turn.evaluations / BATCH))
        program, _ = self._annealer.improve(
            agent.program, rounds, batches, 0.8 * cost, cost, turn.seed, parts
        )
        self.steps += self._annealer.episodes * agent.world.step_count
        return np.frombuffer(program.main, np.uint8)
