"""Scores: on given starts, and the true score over all of them."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.gp.language import RANDOM, Integers, Population, Program
from engine.gp.translation import Translation, Translator
from engine.pausing import Parts
from engine.seeds import derive_seed
from engine.tartarus.files import Agent
from engine.tartarus.playing import BLOCK, NOISE_SEED, Boards, Damage, make_translator
from engine.tartarus.policies import share_policies
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import HEADINGS, Starts, all_starts, most_starts, sample_starts

MAX_EXACT_STEPS = 100_000_000  # A world with more starts times steps than this is sampled.
MAX_EXACT_STARTS = 1_500_000
SAMPLE_SIZE = 20_480
NORMAL_95 = 1.96
# The size of a part: some tenths of a second at worst. A paused run cannot go on if these change.
PART_NODES = 5_000_000  # Translated.
PART_WORK = 400_000_000  # Cells that instructions may visit, for a block of boards.
MOVE_WORK, CONTROLLER_WORK = 20, 2000  # For each box and the agent; for a controller's whole move.


class TrueScore(NamedTuple):
    starts: int
    points: int
    mean: float
    histogram: list[int]  # How many starts ended with each number of points.
    exact: bool  # Whether these are all the starts, and not a sample.
    margin: float  # Half the width of the mean's 95% interval.


class Scores(NamedTuple):
    points: NDArray[np.uint8]  # (programs, starts)
    uses_memory: NDArray[np.bool_]  # Whether each one's action can depend on what it wrote before.


def score_population(
    population: Population,
    boards: Boards,
    translator: Translator,
    share: bool = True,
    parts: Parts | None = None,
) -> Scores:
    """With `share`, programs that are sure to act alike are played only once."""
    parts = parts or Parts()

    def score(programs: Population) -> NDArray[np.uint8]:
        rows = []
        for translation in translator.translate(programs, share):
            if share:
                share_policies(translation, programs.memory_size)
            points = score_code(translation, programs.memory_size, boards, parts)
            rows.append(np.column_stack([points, translation.listings["remembered"] != 0]))
        return np.concatenate(rows)

    spans = _spans(population.expanded_sizes, PART_NODES)
    table = np.concatenate([parts.once(score, population.between(*span)) for span in spans])
    return Scores(table[:, :-1], table[:, -1] != 0)


def score_code(
    translation: Translation, memory_size: int, boards: Boards, parts: Parts, damage: Damage | None = None
) -> NDArray[np.uint8]:
    """The points by program and board. Much work is split by program, and a long program's by board."""

    def play(programs: Translation, piece: Boards) -> NDArray[np.uint8]:
        return piece.play(programs, memory_size, damage).points

    code, listings = translation
    moves = boards.world.step_count * -(-boards.count // BLOCK)
    per_instruction, per_program = moves * (4 + memory_size), moves * MOVE_WORK * (1 + boards.box_count)
    if int(listings["end"].max()) * per_instruction + len(listings) * per_program <= PART_WORK:
        return parts.once(play, translation, boards)
    played = np.flatnonzero(listings["original"] == np.arange(len(listings)))
    work = (listings["end"] - listings["start"])[played].astype(np.int64) * per_instruction + per_program
    points = []
    for first, end in _spans(work, PART_WORK):
        some = listings[played[first:end]]
        some["original"] = range(len(some))
        pieces = boards.split(math.ceil(work[first:end].sum() / PART_WORK))
        points.append(np.hstack([parts.once(play, Translation(code, some), piece) for piece in pieces]))
    return np.concatenate(points)[played.searchsorted(listings["original"])]


def _spans(sizes: Integers, most: int) -> list[tuple[int, int]]:
    """Stretches whose sizes, without the first, add up to less than `most`."""
    if sizes.sum() < most:
        return [(0, len(sizes))]
    firsts = np.flatnonzero(np.diff(sizes.cumsum() // most)) + 1
    return list(pairwise([0, *firsts.tolist(), len(sizes)]))


def score_boards(
    agent: Agent, boards: Boards, damage: Damage | None = None, parts: Parts | None = None
) -> NDArray[np.uint8]:
    """The points on each board. Laying boards out once saves time when there are many calls."""
    parts = parts or Parts()
    if isinstance(agent, Program):
        (translation,) = make_translator(agent.memory_size, damage).translate(Population.of([agent]))
        return np.ravel(score_code(translation, agent.memory_size, boards, parts, damage))
    pieces = boards.split(
        math.ceil(CONTROLLER_WORK * boards.world.step_count * boards.count / BLOCK / PART_WORK)
    )
    return np.hstack(
        [parts.once(lambda some: some.play_controller(agent, damage).points[0], each) for each in pieces]
    )


def score_starts(
    agent: Agent,
    world: WorldSettings,
    starts: Starts,
    damage: Damage | None = None,
    seed: int = NOISE_SEED,
) -> NDArray[np.uint8]:
    """The points on each start. The seed is that of Random and of damage."""
    return score_boards(agent, Boards(world, starts, seed), damage)


def is_exact(world: WorldSettings) -> bool:
    return most_starts(world) <= min(MAX_EXACT_STARTS, MAX_EXACT_STEPS // world.step_count)


def true_starts(world: WorldSettings, uses_random: bool) -> tuple[Starts, int]:
    """The starts that a true score plays, and how many each stands for."""
    if not is_exact(world):
        return sample_starts(world, SAMPLE_SIZE, derive_seed(NOISE_SEED, "true score")), 1
    return all_starts(world, north_only=not uses_random), 1 if uses_random else len(HEADINGS)


def most_points(world: WorldSettings) -> int:
    return min(world.box_count, 4) + min(world.box_count, 4 * world.board_size - 4)


def true_score(agent: Agent, world: WorldSettings, parts: Parts | None = None) -> TrueScore:
    """The score over every start, or over a fixed sample where there are too many."""
    boards, weight = true_boards(world, isinstance(agent, Program) and agent.uses(RANDOM))
    return summed_up(score_boards(agent, boards, parts=parts), world, weight, is_exact(world))


def summed_up(scores: NDArray[np.uint8], world: WorldSettings, weight: int, exact: bool) -> TrueScore:
    histogram = weight * np.bincount(scores, minlength=most_points(world) + 1)
    starts, points = weight * len(scores), weight * int(scores.sum())
    margin = 0.0 if exact else NORMAL_95 * _deviation(histogram.tolist()) / math.sqrt(starts)
    return TrueScore(starts, points, points / starts, histogram.tolist(), exact, margin)


def _deviation(histogram: list[int]) -> float:
    """In whole numbers as far as possible, so that every processor gives the same digits."""
    count, total, squares = (
        sum(n * points**power for points, n in enumerate(histogram)) for power in range(3)
    )
    return math.sqrt((count * squares - total**2) / (count * (count - 1)))


def true_boards(world: WorldSettings, uses_random: bool) -> tuple[Boards, int]:
    return _true_boards(world.world, uses_random)


@lru_cache(maxsize=2)
def _true_boards(world: WorldSettings, uses_random: bool) -> tuple[Boards, int]:
    starts, weight = true_starts(world, uses_random)
    return Boards(world, starts), weight
