"""What a search is expected to take, in CPU seconds and in bytes. The constants were fitted to real runs."""

from functools import lru_cache
from math import ceil
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from engine.agents.kinds import VOCABULARIES, AgentKind
from engine.gp.language import Program
from engine.playing.lanes import BLOCK
from engine.searches.annealing import BATCH
from engine.searches.contest import JUDGED_ON, Stages
from engine.searches.controllers import ControllerSearch, stage_sizes
from engine.searches.programs import FIRST_NODE_COST, STAGES, ProgramSearch
from engine.studies.searching.costs import (
    AGENT_BYTES,
    NODE_BYTES,
    REPORT_BYTES,
    STATE_BYTES,
    Costs,
    Floats,
    in_stretches,
)
from engine.studies.searching.judging import HELD_OUT
from engine.studies.storage import ARRAY_BYTES
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import most_starts
from engine.tartarus.world import Tartarus

if TYPE_CHECKING:
    from engine.studies.tartarus.config import TartarusConfig

LIVELY = 3  # A champion's games take this many times as long as those of any program of its size.


@lru_cache(maxsize=64)
def run_costs(config: TartarusConfig, agent: AgentKind) -> Costs:
    if agent == "controller":
        return _of_controllers(config)
    founder = max(config.founders_of(agent), key=lambda each: each.expanded_size, default=None)
    return (_of_breeding if config.is_bred(agent) else _of_annealing)(config, agent, founder)


def game_seconds(world: WorldSettings, boards: float, nodes: float | Floats, loops: bool) -> Floats:
    """Of one program, with its ADF written out. Games without chance end early once they loop."""
    lanes = 1 if boards <= 64 else 2 * ceil(boards / BLOCK)  # Four times the lanes take twice as long.
    steps = min(world.step_count, 80 + 0.02 * world.step_count) if loops else world.step_count
    return np.asarray(lanes * steps * (2e-8 + 4e-10 * world.box_count + 2e-10 * nodes))


def true_seconds(world: WorldSettings, nodes: float, draws: bool) -> float:
    starts = most_starts(world) // (1 if draws else 4) if Tartarus.of(world).is_exact else Tartarus.test_size
    return 0.002 + LIVELY * float(game_seconds(world, starts, nodes, not draws))


def _of_breeding(config: TartarusConfig, agent: AgentKind, founder: Program | None) -> Costs:
    """The stretches do not depend on `generations`, so that a longer run always costs more."""
    ends = np.unique(np.round(1.4 ** np.arange(29)))
    lengths, population = np.diff(ends, prepend=0), config.population
    sizes = _bred_sizes(config, agent, founder, ends - (lengths + 1) / 2)
    if founder:
        nodes = sizes * founder.expanded_size / founder.size
    else:
        nodes = 1.5 * sizes + sizes**2 / 40 if VOCABULARIES[agent].adf else sizes
    played = 0.05 * (800 / (population + 100)) ** 0.6 if agent == "reactive" else 1  # Most act alike.
    moving = np.minimum(0.15 + sizes / 30, 1)  # Few of the smallest ever go forward.
    games = (
        played * moving * game_seconds(config, config.boards_played, nodes, not VOCABULARIES[agent].random)
    )
    if config.selection == "lexicase":  # Fewer programs act alike, and so more are played.
        games = 1.7 * games + 8e-7
    each = 4e-7 + 1.4e-8 * config.tournament + 3.3e-8 * nodes + games
    seconds = 4e-4 + 1e-6 * sizes + 2e-8 * config.boards_played * config.box_count + population * each
    seconds += 0.5 * LIVELY * game_seconds(config, HELD_OUT + config.validation, nodes, True)
    changing = min(1, (config.crossover + config.mutation) * population / 30, config.step_count / 10)
    stored = REPORT_BYTES + 0.8 * changing * (AGENT_BYTES + NODE_BYTES * sizes)
    last = int(ends.searchsorted(config.generations + 1))
    champion = true_seconds(config, nodes[last], VOCABULARIES[agent].random)
    checkpoint = 3 * ARRAY_BYTES + population * (16 + sizes[last])
    return in_stretches(
        ends / (config.generations + 1), lengths * seconds, lengths * stored, champion, checkpoint
    )


def _bred_sizes(config: TartarusConfig, agent: AgentKind, founder: Program | None, at: Floats) -> Floats:
    """Selection with crossover makes programs grow steadily, until a limit holds them."""
    trees = 1.7 if VOCABULARIES[agent].adf else 1
    depths = range(config.min_initial_depth, config.max_initial_depth + 1)
    first = trees * fmean(min(2**depth + 3, 0.6 * config.max_nodes) for depth in depths)
    largest = trees * min(0.6 * config.max_nodes, config.max_depth**2)
    if founder:
        first, largest = founder.size, max(largest, founder.size)
    selecting = (config.tournament > 1 or config.selection != "tournament") and config.step_count > 3
    growth = (
        2.7 * selecting * (config.crossover + config.mutation / 2) * min(config.population / 400, 1) ** 0.7
    ) * (1 - config.parsimony) ** 2
    return np.asarray(np.minimum(first + growth * (1 + config.max_depth / 200) * at, max(first, largest)))


def _of_annealing(config: TartarusConfig, agent: AgentKind, founder: Program | None) -> Costs:
    """As nodes get cheaper, programs grow and race on more boards. A founder loses its idle nodes."""
    given, loops = config.annealing, not VOCABULARIES[agent].random
    plan = Stages.of(given.evaluations, given.contenders, STAGES, ProgramSearch.largest_turn)
    fields, budgets, turns = map(np.array, plan)
    batches = turns * np.maximum(1, np.round(budgets // turns / BATCH))
    cheapness = (FIRST_NODE_COST / given.node_cost) ** ((np.arange(STAGES) + 0.5) / STAGES)
    sizes = 15 * cheapness**0.7 * min(1, config.step_count / 40) * (1.5 if VOCABULARIES[agent].memory else 1)
    if founder:
        sizes += founder.size / (1 + (batches / fields).cumsum() / 1000)
    racing = BATCH * cheapness * game_seconds(config, BLOCK, sizes, loops)
    laying_out = 4e-4 + cheapness * (
        2e-5 * config.box_count + 0.3 * game_seconds(config, BLOCK, sizes, loops)
    )
    searching = turns * laying_out + batches * (2.4e-4 + 1.7e-6 * sizes + racing)
    judging = 3e-4 + game_seconds(config, JUDGED_ON, sizes, loops) + 1e-6 * sizes
    champion = true_seconds(config, sizes[-1], not loops)
    return _of_contest(config, plan, searching, judging, NODE_BYTES * sizes, champion)


def _of_controllers(config: TartarusConfig) -> Costs:
    given = config.controller
    sizes = np.array(stage_sizes(given.states))
    plan = Stages.of(given.evaluations, given.contenders, len(sizes), ControllerSearch.largest_turn)
    _, budgets, turns = map(np.array, plan)
    overrun = np.minimum(1.5 * budgets, 1e5 * turns)  # A turn ends only when its last race does.
    searching = 1.25e-7 * (budgets + overrun) + 2e-3 * turns
    return _of_contest(config, plan, searching, np.full(len(sizes), 1.2e-3), STATE_BYTES * sizes, 0.02)


def _of_contest(
    config: TartarusConfig,
    plan: Stages,
    searching: Floats,
    judging: Floats,
    texts: Floats,
    champion: float,
) -> Costs:
    """A report judges every contender, at most once a turn. The best changes about once a round."""
    fields, budgets, turns = map(np.array, plan)
    shares = budgets / budgets.sum()
    reports = shares * (config.generations + 1)
    seconds = searching + (1 + np.minimum(reports, turns)) * fields * judging
    stored = REPORT_BYTES * reports + np.minimum(reports, 1.1 * turns / fields) * (AGENT_BYTES + texts)
    stored[-1] = max(stored[-1], texts[-1])  # The champion.
    costs = in_stretches(shares.cumsum(), seconds, stored, champion, texts[-1] + 2 * ARRAY_BYTES)
    return costs._replace(stored=costs.stored + AGENT_BYTES + texts[0])  # The first report's is always new.
