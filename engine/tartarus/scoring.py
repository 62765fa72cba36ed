"""Scores: on given starts, and the true score over all of them."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.gp.language import RANDOM, Population, Program
from engine.gp.translation import Translator
from engine.seeds import derive_seed
from engine.tartarus.files import Agent
from engine.tartarus.playing import NOISE_SEED, Boards, Damage, make_translator
from engine.tartarus.policies import share_policies
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import HEADINGS, Starts, all_starts, most_starts, sample_starts

MAX_EXACT_STEPS = 100_000_000  # A world with more starts times steps than this is sampled.
MAX_EXACT_STARTS = 1_500_000
SAMPLE_SIZE = 20_480
NORMAL_95 = 1.96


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
    population: Population, boards: Boards, translator: Translator, share: bool = True
) -> Scores:
    """With `share`, programs that are sure to act alike are played only once."""
    points, uses_memory = [], []
    for part in translator.translate(population, share):
        if share:
            share_policies(part, population.memory_size)
        points.append(boards.play(part, population.memory_size).points)
        uses_memory.append(part.listings["remembered"] != 0)
    return Scores(np.concatenate(points), np.concatenate(uses_memory))


def score_boards(agent: Agent, boards: Boards, damage: Damage | None = None) -> NDArray[np.uint8]:
    """The points on each board. Laying boards out once saves time when there are many calls."""
    if isinstance(agent, Program):
        (translation,) = make_translator(agent.memory_size, damage).translate(Population.of([agent]))
        played = boards.play(translation, agent.memory_size, damage)
    else:
        played = boards.play_controller(agent, damage)
    points: NDArray[np.uint8] = played.points[0]
    return points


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


def true_score(agent: Agent, world: WorldSettings) -> TrueScore:
    """The score over every start, or over a fixed sample where there are too many."""
    boards, weight = true_boards(world, isinstance(agent, Program) and agent.uses(RANDOM))
    return summed_up(score_boards(agent, boards), world, weight, is_exact(world))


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
