"""CPU time and peak memory of one run, at the usual size and at ten times it or the limit."""

import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from engine.studies.configs import make_study, with_changes
from engine.studies.local import MemoryRows
from engine.studies.searching.work import GenerationRecord
from engine.studies.slices import do_slice

GP = {"study": "tartarus", "agents": "memory", "replicates": 3, "seed": 77}
MAZES = {
    "study": "metamaze",
    "rooms": "10",
    "doors": "5",
    "seed": 77,
    "discovery": {"mazes": 10, "candidates": 200},
}
CASES: list[tuple[dict[str, Any], list[dict[str, Any]]]] = [
    (
        GP,
        [
            {"population": 8000},
            {"generations": 800},
            {"boards": 400},
            {"board_size": 14},
            {"memory_size": 64},
        ],
    ),
    (MAZES, [{"rooms": "100"}, {"doors": "12"}, {"discovery.mazes": 100, "discovery.candidates": 2000}]),
]


def measure(config: dict[str, Any]) -> tuple[float, float, float]:
    """Seconds, megabytes, and for GP the work: the nodes of all generations, times boards and steps."""
    study = make_study(config)
    study.warm_up()
    rows, began = MemoryRows(study.runs()), time.process_time()
    for run in study.runs():
        rows.records[run.name] = do_slice(study, run, rows.needed_by(run), None, float("inf")).records
    seconds, nodes = time.process_time() - began, sum(each.mean_size for _, each in rows.of(GenerationRecord))
    work = nodes and nodes * study.config.population * study.config.boards * study.config.step_count
    return seconds, int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000, work


def main() -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        for usual, changes in CASES:
            base, memory, base_work = fresh.submit(measure, usual).result()
            print(f"{usual['study']}, as usual: {base:.1f} s, {memory:.0f} MB")
            for change in changes:
                seconds, memory, work = fresh.submit(measure, with_changes(usual, change)).result()
                more = f" for {work / base_work:.1f}x the work" if work else ""
                print(f"  {change}: {seconds / base:.1f}x the time{more}, {memory:.0f} MB", flush=True)
