"""The runs of a metamaze experiment."""

from engine.metamaze.discovery import Discovery
from engine.seeds import derive_seed
from engine.studies.metamaze.config import MetamazeConfig, Size
from engine.studies.metamaze.runs import MAZES_PER_RUN, Condition, mazes_key
from engine.studies.study import RunSpec


def plan_runs(config: MetamazeConfig) -> list[RunSpec]:
    """Every condition gets its first mazes before any gets more, so that the picture fills in early."""
    sizes = config.sizes
    trainings = [
        _training_run(config, Condition(learner, regime, size), first, min(first + MAZES_PER_RUN, mazes))
        for first in range(0, max(sizes.values()), MAZES_PER_RUN)
        for size, mazes in sizes.items()
        if first < mazes
        for regime in config.regimes
        for learner in config.learners_in(regime)
    ]
    return [*(_mazes_run(config, size) for size in sizes), *trainings]


def discovery_of(config: MetamazeConfig, size: Size) -> Discovery:
    return Discovery(config.discovery, size.rooms, size.doors, derive_seed(config.seed, "mazes", *size))


def _mazes_run(config: MetamazeConfig, size: Size) -> RunSpec:
    discovery = discovery_of(config, size)
    cost = 0.01 if config.maze_files else discovery.seconds_per_candidate * discovery.settings.candidates
    return RunSpec(mazes_key(size), f"Mazes with {size}", size._asdict(), discovery.seed, cost)


def _training_run(config: MetamazeConfig, condition: Condition, first: int, end: int) -> RunSpec:
    name, regime, size = condition
    learner = config.learner(name)
    return RunSpec(
        key=condition.run_key(first),
        title=f"{learner.label}, {regime}, {size}, mazes {first} to {end - 1}",
        labels={"learner": name, "regime": regime, **size._asdict(), "first_maze": first},
        seed=condition.seed(config.seed, first),
        cost=(end - first) * learner.cost(config.typical_workload(size, regime)),
        needs=mazes_key(size),
    )
