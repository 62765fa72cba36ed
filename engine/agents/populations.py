"""Scoring a whole population of programs. Those that are sure to act alike are played only once."""

from typing import NamedTuple

import numpy as np

from engine.agents.programs import Assembler
from engine.gp.language import Population
from engine.pausing import Parts
from engine.playing.draws import Draws
from engine.playing.kernel import ACTION_ROW
from engine.playing.lineup import Lineup
from engine.playing.scoring import score_lineup, spans
from engine.playing.world import Bytes, Flags, Rewards, Starts

PART_NODES = 5_000_000  # Translated in one part. A paused run cannot go on if this changes.
VIEWS_A_STEP = 64  # With more views than this for each step of an episode, a table costs more than a game.


class Scores(NamedTuple):
    scores: Rewards  # (programs, episodes)
    uses_memory: Flags  # Whether each one's action can depend on what it wrote before.


def score_population(
    population: Population,
    starts: Starts,
    assembler: Assembler,
    share: bool = True,
    parts: Parts | None = None,
) -> Scores:
    parts, views = parts or Parts(), assembler.views

    def score(programs: Population) -> Rewards:
        rows = []
        for lineup in assembler.lineups(programs, share):
            if share and views is not None and len(views) <= VIEWS_A_STEP * starts.world.step_count:
                share_policies(lineup, views)
            rows.append(
                np.column_stack([score_lineup(lineup, starts, parts), lineup.listings["remembered"] != 0])
            )
        return np.concatenate(rows)

    stretches = spans(population.expanded_sizes, PART_NODES)
    table = np.concatenate([parts.once(score, population.between(*each)) for each in stretches])
    return Scores(table[:, :-1], table[:, -1] != 0)


def share_policies(lineup: Lineup, views: Bytes) -> None:
    """A program without memory or chance is a table from views to actions, and a population has few tables.

    Among programs with the same table, make the one with the shortest code the original of the rest.
    """
    listings, chosen = lineup.listings, lineup.originals
    chosen = chosen[(listings["remembered"][chosen] == 0) & (listings["draws"][chosen] == 0)]
    if len(chosen) < 2:
        return
    chosen = chosen[np.argsort(lineup.work[chosen], kind="stable")]
    draws = Draws(np.zeros((4, len(views)), np.uint8), 0)
    tables = lineup.only(chosen).one_step(views, views[:, :0], draws, np.array([ACTION_ROW]))
    as_bytes, first_with = (
        np.ascontiguousarray(tables).view(f"V{len(views)}").ravel().tolist(),
        dict[bytes, int](),
    )
    originals = listings["original"]
    originals[chosen] = list(map(first_with.setdefault, as_bytes, chosen.tolist(), strict=True))
    originals[:] = originals[originals]
