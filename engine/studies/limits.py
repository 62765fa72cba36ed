"""What an experiment may ask of a lab."""

from typing import Any

from engine.studies.configs import ConfigError
from engine.studies.study import RunSpec, Study

MOST_RUNS = 20_000
MOST_CPU_DAYS = 365


def planned_runs(study: Study[Any]) -> list[RunSpec]:
    """The study's runs, unless they are more than any experiment may have."""
    count, cost = 0, 0.0
    for condition in study.conditions().values():
        runs = condition.runs()
        count, cost = count + len(runs), cost + sum(run.cost for run in runs)
        if count > MOST_RUNS:
            raise ConfigError({"": f"this makes more than {MOST_RUNS:,} runs, which is the limit"})
        if cost > MOST_CPU_DAYS * 86400:
            raise ConfigError(
                {"": f"this needs more than {MOST_CPU_DAYS} days of CPU time, which is the limit"}
            )
    return study.runs()
