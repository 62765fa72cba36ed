"""What an experiment may ask of a lab. Estimates improve, so they judge new work only, never stored work."""

from typing import Any

from engine.errors import ConfigError, InputError
from engine.studies.storage import in_bytes
from engine.studies.study import RunSpec, Study

MOST_RUNS = 20_000
MOST_CPU_DAYS = 365
MOST_STORED_BYTES = 5 * 10**9


def counted_runs(study: Study[Any]) -> list[RunSpec]:
    """The study's runs, unless they are more than any experiment has ever had. Enough for an import."""
    count = 0
    for condition in study.conditions().values():
        if (count := count + len(condition.runs())) > MOST_RUNS:
            raise ConfigError({"": f"this makes more than {MOST_RUNS:,} runs, which is the limit"})
    return study.runs()


def stored_bytes(study: Study[Any]) -> int:
    """Roughly what the finished experiment takes in the database: runs, records and checkpoints."""
    return round(sum(condition.config.stored_bytes() for condition in study.conditions().values()))


def planned_runs(study: Study[Any]) -> list[RunSpec]:
    """The runs of an experiment that is to be launched or extended, unless it is past a limit."""
    try:
        study.check_installed()
        for condition in study.conditions().values():
            condition.config.check_limits()
    except InputError as error:
        raise ConfigError({"": str(error)}) from None
    runs = counted_runs(study)
    if sum(run.cost for run in runs) > MOST_CPU_DAYS * 86400:
        raise ConfigError({"": f"this needs more than {MOST_CPU_DAYS} days of CPU time, which is the limit"})
    if (stored := stored_bytes(study)) > MOST_STORED_BYTES:
        sizes = f"about {in_bytes(stored)}, and the limit is {in_bytes(MOST_STORED_BYTES)}"
        raise ConfigError({"": f"this would store {sizes}; ask for fewer runs, or smaller agents"})
    return runs
