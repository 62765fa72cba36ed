"""Real runs of the arena's presets, for its guide and the records.

NAME-results.csv is what `lab run --preset NAME` wrote. arena-times.csv has each run's last row of times.csv.
"""

from functools import cache
from typing import cast

from engine.examples import read_table
from engine.studies.arena.matrix import Result, TaskRow
from engine.studies.arena.study import ArenaStudy
from engine.studies.configs import make_study, preset_config

PRESETS_RUN = ("arena", "horizon", "popgym")


@cache
def example_matrix(preset: str) -> list[TaskRow]:
    study = cast(ArenaStudy, make_study(preset_config(preset)))
    runs = {(str(run.seed), run.labels["task"]): run for run in study.runs()}
    return study.matrix(
        Result(
            runs[line["seed"], line["task"]],
            float(line["score"]),
            int(line["steps"]),
            int(line["size"]),
            line["ladder"] == "true",
        )
        for line in read_table(f"{preset}-results.csv")
    )


def example_seconds() -> dict[int, float]:
    """The CPU time of each run of the preset `arena`, by its seed."""
    return {int(line["seed"]): float(line["cpu_seconds"]) for line in read_table("arena-times.csv")}
