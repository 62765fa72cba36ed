"""Real faults in real processes. Whatever happens, every run ends with the bytes of an undisturbed one.

Each kind of fault is made once; MNEMOLAB_FAULTS asks for that many in all, on each set-up. -s shows progress.
"""

import os
import random
import time
from collections import Counter
from contextlib import ExitStack, closing

import pytest
import tomli_w

from tests.labsite.victim import Victim
from tests.processes import lab_command, wait_until
from tests.services import postgresql, redis

pytestmark = pytest.mark.slow
# Each takes a second or two, and its runs take several slices, so that checkpoints are what goes on.
TARTARUS = {"study": "tartarus", "replicates": 1, "generations": 40}
CONFIGS = {
    "bred": TARTARUS | {"agents": ["memory", "memory-adf"], "population": 600},
    "annealed": TARTARUS
    | {
        "agents": ["memory", "controller"],
        "search": "annealing",
        "annealing": {"evaluations": 6000, "contenders": 2},
        "controller": {"evaluations": 3_000_000, "contenders": 2},
    },
    "mazes": {
        "study": "metamaze",
        "regimes": ["context"],
        "rooms": [10],
        "doors": [3],
        "discovery": {"mazes": 10, "candidates": 200},
    },
}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """Every table of each config, as `lab run` writes it."""
    out, tables = tmp_path_factory.mktemp("undisturbed"), {}
    for name, config in CONFIGS.items():
        (file := out / f"{name}.toml").write_text(tomli_w.dumps(config))
        assert lab_command("run", file, "--out", out / name, "--jobs", 1).returncode == 0
        tables[name] = {path.name: path.read_bytes() for path in (out / name).glob("*.csv")}
        assert len(tables[name]) > 1
    return tables


@pytest.mark.parametrize("set_up", ["sqlite", "postgresql"])
def test_no_fault_changes_a_byte(tmp_path, undisturbed, set_up):
    made, compared, began = Counter(), [], time.monotonic()

    def compare_finished():
        victim.retry_failures()
        for experiment in victim.unchecked.keys() & victim.with_status("done"):
            for table, expected in undisturbed[victim.unchecked.pop(experiment)].items():
                assert victim.lab.get(experiment + table) == expected, experiment + table
            compared.append(experiment)

    with ExitStack() as stack:
        services = [
            stack.enter_context(each()) if set_up != "sqlite" else None for each in (postgresql, redis)
        ]
        victim = stack.enter_context(closing(Victim(tmp_path, *services, CONFIGS)))
        kinds = victim.faults()
        count = int(os.environ.get("MNEMOLAB_FAULTS", len(kinds)))
        faults = (kinds * count)[:count]
        random.Random(2).shuffle(faults)
        victim.wait_for_progress()
        for number, fault in enumerate(faults, 1):
            fault()
            made[fault.__name__] += 1
            victim.wait_for_progress()
            compare_finished()
            seconds = time.monotonic() - began
            print(f"{set_up} {number}/{count} at {seconds:.1f} s, {len(compared)} compared: {fault.__name__}")
        while left := len(victim.unchecked):
            wait_until(lambda: compare_finished() or len(victim.unchecked) < left, seconds=600)
    assert compared
    print(
        f"{set_up}: {len(compared)} experiments kept every byte, with {victim.retries} retries:", dict(made)
    )
