"""Does any setting that Teller's text leaves open give his results? docs/tartarus.md has the design.

Every run is a row of teller.csv. Only those that it lacks are made, so delete it to repeat them all.
"""

import csv
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from engine.studies.comparing import Contrast, Difference, compare
from engine.studies.configs import make_study
from engine.studies.findings import confidence, span
from engine.studies.local import MemoryRows
from engine.studies.slices import do_slice
from engine.studies.study import Scale
from engine.words import signed

RUNS = Path(__file__).with_suffix(".csv")
COLUMNS = "condition", "seed", "agent", "replicate", "first_fitness", "best_fitness", "true_score", "size"
AGENTS = "random", "memory", "memory-adf"
CLAIMS = ("memory", "random"), ("memory-adf", "memory")
STARTS = {"allow_blocks": True, "rim_starts": True}
PLAIN = {"crossover": 0.9, "mutation": 0, "elites": 0}
CONDITIONS: dict[str, dict[str, Any]] = {
    "ours": {},
    "all starts": STARTS,
    "roulette": {"selection": "roulette"},
    "tournaments of 2": {"tournament": 2},
    "crossover only": PLAIN,
    "many constants": {"constants": 20},
    "10 boards": {"boards": 10},
    "200 programs": {"population": 200},
    "2000 programs": {"population": 2000},
    "100 nodes": {"max_nodes": 100},
    "four together": STARTS | PLAIN | {"selection": "roulette", "constants": 20},
}
OURS, SCREENED, CONFIRMED = 80, 16, 30  # Replicates.
Runs = dict[str, list[dict[str, float]]]  # By agent.


def runs_of(condition: str, seed: int, replicates: int, agents: tuple[str, ...] = AGENTS) -> Runs:
    given = {"study": "tartarus", "agents": agents, "seed": seed, "replicates": replicates}
    study, found = make_study(given | CONDITIONS[condition]), defaultdict(list)
    with RUNS.open("a+") as file:
        file.seek(0)
        known, writer = (
            {tuple(row[:4]): row[4:] for row in csv.reader(file)},
            csv.writer(file, lineterminator="\n"),
        )
        if not known:
            writer.writerow(COLUMNS)
        for run in study.runs():
            key = condition, str(seed), str(run.labels["agent"]), str(run.labels["replicate"])
            if key not in known:
                records: Any = do_slice(study, run, MemoryRows([]), None, float("inf")).records
                first, best = records[0], records[-1]
                values = first.best_fitness, best.best_fitness, best.true_score, best.size
                known[key] = [f"{value:.6g}" for value in values]
                writer.writerow([*key, *known[key]])
                file.flush()
            found[key[2]].append(dict(zip(COLUMNS[4:], map(float, known[key]), strict=True)))
    return found


def mean(runs: Runs, agent: str, measure: str = "best_fitness") -> float:
    return fmean(run[measure] for run in runs[agent])


def ratio(runs: Runs, claim: tuple[str, str]) -> float:
    return mean(runs, claim[0]) / mean(runs, claim[1])


def gaps(found: dict[str, Runs]) -> list[Difference]:
    """In true score, for each claim in each condition. They are judged together."""
    scores = [
        [[run["true_score"] for run in runs[agent]] for agent in claim]
        for runs in found.values()
        for claim in CLAIMS
    ]
    return compare([Contrast.apart(ours, theirs, Scale(10)) for ours, theirs in scores])


def report(found: dict[str, Runs]) -> None:
    print("\n| Condition | Runs | First Random | Random | Memory | ADF | Memory ÷ Random | ADF ÷ Memory |")
    for name, runs in found.items():
        figures = mean(runs, "random", "first_fitness"), *(mean(runs, agent) for agent in AGENTS)
        cells = (f"{each:.2f}" for each in (*figures, *(ratio(runs, claim) for claim in CLAIMS)))
        print(f"| {name} | {len(runs['memory'])} | {' | '.join(cells)} |")
    print("\n| Condition | Memory − Random | Interval | Level | ADF − Memory | Interval | Level |")
    differences = iter(gaps(found))
    for name in found:
        pair = next(differences), next(differences)
        cells = (f"{signed(each.size)} ({each.verdict}) | {span(each)} | {confidence(each)}" for each in pair)
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    """The conditions that come nearest to each of his ratios are run again, on another seed."""
    screened = {name: runs_of(name, 1, SCREENED if changes else OURS) for name, changes in CONDITIONS.items()}
    report(screened)
    leads = dict.fromkeys(max(screened, key=lambda name: ratio(screened[name], claim)) for claim in CLAIMS)
    report({name: runs_of(name, 2, CONFIRMED) for name in leads})


if __name__ == "__main__":
    main()
