"""Estimates, slices and pages of random legal configs, against what a real lab measures."""

import os
from collections import defaultdict
from itertools import islice
from statistics import median
from typing import Any

from benchmarks.pages import scratch_lab
from engine.studies.slices import LONGEST_SECONDS
from engine.studies.study import Study

SEED, CONFIGS = 13, 301
FACTOR, TRIVIAL_SECONDS, TRIVIAL_BYTES = 3, 1, 10**6
PAGE_SECONDS, SLICE_SECONDS = 1, 5


def main() -> None:
    with scratch_lab():
        from benchmarks.configs import legal_studies
        from benchmarks.probing import probe, warm_up

        warm_up()
        seed, count = int(os.environ.get("BENCH_SEED", SEED)), int(os.environ.get("BENCH_CONFIGS", CONFIGS))
        by_kind = defaultdict(list)
        for number, (kind, study) in enumerate(islice(legal_studies(seed), count)):
            found = probe(study)
            checks = {
                "time": _is_close(*found.seconds, TRIVIAL_SECONDS),
                "storage": _is_close(*found.stored, TRIVIAL_BYTES),
                "page": found.page[0] <= PAGE_SECONDS,
                "slice": found.slice_seconds + LONGEST_SECONDS <= SLICE_SECONDS,  # As if it ended a full one.
            }
            by_kind[kind].append((checks, found))
            missed = ", ".join(name for name, passed in checks.items() if not passed)
            print(
                f"{number:>3} {kind:<13}{found}",
                f"\n    MISSED {missed}: {_changes(study)}" if missed else "",
                flush=True,
            )
    print(f"\n{'kind':<14}{'configs':>8}", *(f"{name:>8}" for name in checks), "  median, page s, slice s")
    for kind, results in by_kind.items():
        passed = [sum(checks[name] for checks, _ in results) for name in checks]
        ratio = median(found.seconds[1] / found.seconds[0] for _, found in results)
        slowest = max(found.page[0] for _, found in results), max(found.slice_seconds for _, found in results)
        print(
            f"{kind:<14}{len(results):>8}",
            *(f"{n:>8}" for n in passed),
            *(f"{n:>7.2f}" for n in (ratio, *slowest)),
        )


def _is_close(estimated: float, measured: float, trivial: float) -> bool:
    return max(estimated, measured) < trivial or 1 / FACTOR <= measured / estimated <= FACTOR


def _changes(study: Study[Any]) -> dict[str, Any]:
    """The settings that are not the defaults, with the length of any that is long."""
    changed = study.config.model_dump(exclude_defaults=True)
    return {name: f"[{len(value)}]" if len(str(value)) > 300 else value for name, value in changed.items()}
