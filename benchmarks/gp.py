"""The evaluator against a scalar C interpreter and DEAP, and where the time of a whole run goes."""

import cProfile
import importlib.util
import pstats
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import geometric_mean

import numpy as np
from numpy.typing import NDArray

from benchmarks.scalar import COMPILER, ScalarInterpreter
from engine.agents.kinds import VOCABULARIES, AgentKind
from engine.agents.populations import score_population
from engine.agents.programs import Assembler
from engine.gp.language import Population
from engine.gp.settings import EvolutionSettings
from engine.searches.evolution import Evolution
from engine.seeds import derive_seed
from engine.state import pack
from engine.studies.tartarus.config import TartarusConfig
from engine.tartarus.scoring import true_score
from engine.tartarus.starts import Layouts, sample_starts
from engine.tartarus.world import Boards, Tartarus

Scorer = Callable[[Population, Layouts], NDArray[np.uint8]]

WORLD, SETTINGS = Tartarus(), EvolutionSettings()
GENERATIONS = (5, 40, 80)
REPEATS = 3
LONG_SECONDS = 1  # A timing this long is steady enough without repeats.
ASSEMBLER = Assembler(WORLD, SETTINGS.memory_size)


def main() -> None:
    Evolution(WORLD, SETTINGS, VOCABULARIES["memory"], 0).advance()  # Compile before anything is timed.
    lanes(Evolution(WORLD, SETTINGS, VOCABULARIES["memory"], 0).population, sample_starts(WORLD, 256, 0))
    print(
        "\nWhole runs: the first replicate of each agent in the teller preset, saved after every generation"
    )
    print(f"{'agent':<12}{'CPU s':>8}{'translation':>13}{'play':>8}{'the rest':>10}")
    populations = {name: each for agent in TartarusConfig().agents for name, each in whole_run(agent)}

    if COMPILER:
        scalar = ScalarInterpreter(WORLD).score
        compare("C at -O3", scalar, populations, boards=40)
        compare("C at -O3", scalar, populations, boards=256)
    else:
        print("\nSkipped the comparison with C: there is no compiler named cc.")
    if importlib.util.find_spec("deap"):
        from benchmarks.closures import Simulator

        without_chance = {name: each for name, each in populations.items() if not name.startswith("random")}
        compare("DEAP", Simulator(WORLD, SETTINGS.memory_size).score, without_chance, boards=40)
    else:
        print("\nSkipped the comparison with DEAP: install benchmarks/requirements.txt.")


def whole_run(agent: AgentKind) -> Iterator[tuple[str, Population]]:
    """Print the run's times, and yield its early, middle and late populations."""
    profile = cProfile.Profile(time.process_time, builtins=False)
    with profile:
        evolution = Evolution(WORLD, SETTINGS, VOCABULARIES[agent], derive_seed(1, agent, 1))
        kept = []
        for _ in range(SETTINGS.generations + 1):
            kept.append(evolution.population)
            (report,) = evolution.advance()
            pack(evolution.save())
        true_score(report.best, WORLD)
    times = pstats.Stats(profile).get_stats_profile()
    total = times.total_tt
    translation, play = (times.func_profiles[name].cumtime / total for name in ("translate", "score_lineup"))
    print(
        f"{agent:<12}{total:>8.2f}{translation:>13.0%}{play:>8.0%}{1 - translation - play:>10.0%}", flush=True
    )
    yield from ((f"{agent} {generation}", kept[generation]) for generation in GENERATIONS)


def lanes(population: Population, starts: Layouts, share: bool = True) -> NDArray[np.uint8]:
    return score_population(population, Boards(WORLD, starts), ASSEMBLER, share).scores


def compare(name: str, baseline: Scorer, populations: Mapping[str, Population], boards: int) -> None:
    print(f"\nAgainst {name}: whole populations on {boards} boards, translation included")
    print("generation       nodes  baseline ms  ours ms  M steps/s   ratio  unshared")
    starts, ratios = sample_starts(WORLD, boards, 1), []
    for label, population in populations.items():
        theirs, ours, unshared = least_times(
            [baseline, lanes, partial(lanes, share=False)], population, starts
        )
        ratios.append((theirs / ours, theirs / unshared))
        speed = SETTINGS.population * boards * WORLD.step_count / ours / 1e6
        times = f"{population.sizes.mean():>6.0f}{1e3 * theirs:>13.0f}{1e3 * ours:>9.1f}{speed:>11.0f}"
        print(f"{label:<16}{times}{theirs / ours:>8.0f}{theirs / unshared:>10.0f}", flush=True)
    shared, unshared = map(geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':<55}{shared:>8.0f}{unshared:>10.0f}")


def least_times(scorers: list[Scorer], population: Population, starts: Layouts) -> list[float]:
    """The least CPU time of each scorer, taking turns. All must give the same points."""
    expected = lanes(population, starts)
    times = np.full((REPEATS, len(scorers)), np.inf)
    for repeat, index in np.ndindex(times.shape):
        if repeat and times[0, index] > LONG_SECONDS:
            continue
        began = time.process_time()
        points = scorers[index](population, starts)
        times[repeat, index] = time.process_time() - began
        np.testing.assert_array_equal(points, expected)
    return times.min(axis=0).tolist()
