"""The runs of a metamaze experiment."""

from itertools import groupby
from statistics import fmean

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
    costs = _training_costs(config)
    trainings = [
        _training_run(config, treatment, first, numbers, costs[treatment])
        for first, _, size, numbers in blocks
        for regime in config.regimes
        for treatment in (Treatment(learner, regime, size) for learner in config.learners_in(regime))
    ]
    return [*(_mazes_run(config, size, costs) for size in sizes), *trainings]


def _training_costs(config: MetamazeConfig) -> dict[Treatment, float]:
    """For one maze. Of a learner that is tuned, it is the mean over the candidates."""
    forms = {name: config.candidates(config.learner(name)) for name in config.learners}
    return {
        Treatment(name, regime, size): fmean(each.cost(workload) for each in forms[name])
        for regime in config.regimes
        for size in config.sizes
        for workload in [config.typical_workload(size, regime)]
        for name in config.learners_in(regime)
    }


def _mazes_run(config: MetamazeConfig, size: Size, costs: dict[Treatment, float]) -> RunSpec:
    discovery = config.discovery_of(size)
    searching = 0 if config.maze_files else discovery.seconds_per_candidate
    cost = searching * discovery.candidates + config.expected_mazes(size) * (
        searching + _reading(config, size)
    )
    title = f"Mazes with {size}"
    if tuned := config.tuned:
        once = sum(costs[Treatment(learner.name, regime, size)] for regime, learner in tuned)
        cost += config.tuning_discovery(size).candidates * discovery.seconds_per_candidate
        cost, title = cost + once * config.tuning.candidates * config.tuning.mazes, f"{title}, and tuning"
    return RunSpec(mazes_key(size), title, size._asdict(), discovery.seed, cost)


def _training_run(
    config: MetamazeConfig, treatment: Treatment, first: int, numbers: list[int], cost: float
) -> RunSpec:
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
        cost=0.001 + found * (_reading(config, size) + cost + _walking(config, size)),
        needs=mazes_key(size),
    )


def _reading(config: MetamazeConfig, size: Size) -> float:
    """The seconds that it takes to check a maze."""
    return 6e-5 + 5e-8 * config.typical_maze(size).json_bytes


def _walking(config: MetamazeConfig, size: Size) -> float:
    """The seconds that a learner and the baselines take in a maze's unseen instances."""
    return config.unseen and size.rooms * (1e-3 + 1e-5 * config.unseen)
