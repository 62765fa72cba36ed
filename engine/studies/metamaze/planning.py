"""The runs of a metamaze experiment."""

from itertools import groupby

from engine.studies.metamaze.config import MetamazeConfig, Size
from engine.studies.metamaze.runs import Treatment, first_in_run, mazes_key
from engine.studies.study import RunSpec


def plan_runs(config: MetamazeConfig) -> list[RunSpec]:
    """Every treatment gets its first mazes before any gets more, so that the picture fills in early."""
    sizes = config.sizes
    blocks = sorted(
        (first, place, size, list(numbers))
        for place, size in enumerate(sizes)
        for first, numbers in groupby(config.maze_numbers(size), first_in_run)
    )
    trainings = [
        _training_run(config, Treatment(learner, regime, size), first, numbers)
        for first, _, size, numbers in blocks
        for regime in config.regimes
        for learner in config.learners_in(regime)
    ]
    return [*(_mazes_run(config, size) for size in sizes), *trainings]


def _mazes_run(config: MetamazeConfig, size: Size) -> RunSpec:
    discovery = config.discovery_of(size)
    searching = 0 if config.maze_files else discovery.seconds_per_candidate
    cost = searching * discovery.settings.candidates + config.expected_mazes(size) * (
        searching + _reading(config, size)
    )
    return RunSpec(mazes_key(size), f"Mazes with {size}", size._asdict(), discovery.seed, cost)


def _training_run(config: MetamazeConfig, treatment: Treatment, first: int, numbers: list[int]) -> RunSpec:
    name, regime, size = treatment
    learner = config.learner(name)
    mazes = f"mazes {numbers[0]} to {numbers[-1]}" if len(numbers) > 1 else f"maze {numbers[0]}"
    found = (
        len(numbers) if config.maze_files else min(len(numbers), max(config.expected_mazes(size) - first, 0))
    )
    return RunSpec(
        key=treatment.run_key(first),
        title=f"{learner.label}, {regime}, {size}, {mazes}",
        labels={"learner": name, "regime": regime, **size._asdict(), "first_maze": first},
        seed=treatment.seed(config.seed, first),
        cost=0.001 + found * (_reading(config, size) + learner.cost(config.typical_workload(size, regime))),
        needs=mazes_key(size),
    )


def _reading(config: MetamazeConfig, size: Size) -> float:
    """The seconds that it takes to check a maze."""
    return 6e-5 + 5e-8 * config.typical_maze(size).json_bytes
