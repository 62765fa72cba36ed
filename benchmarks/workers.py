"""Two workers against one, and what slices cost PostgreSQL and Redis."""

import os
import tempfile
import time
from pathlib import Path

import psycopg

from tests.processes import Lab, wait_until
from tests.services import postgresql, redis

MANY = 8
TINY_RUNS = {"agents": "reactive", "replicates": 1000, "generations": 0, "population": 2, "board_size": 4}


def main() -> None:
    for _ in range(3):
        one, two = teller_seconds(1), teller_seconds(2)
        print(f"teller: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}x", flush=True)
    with (
        tempfile.TemporaryDirectory() as home,
        postgresql() as database,
        redis() as broker,
        Lab(home, MANY, DATABASE_URL=database.url, REDIS_URL=broker.url) as lab,
    ):
        wait_for_workers(lab, MANY)
        costs(lab, database.url, {"PostgreSQL": database.pid, "Redis": broker.pid})


def teller_seconds(workers: int) -> float:
    with tempfile.TemporaryDirectory() as home, Lab(home, workers) as lab:
        wait_for_workers(lab, workers)
        began = time.monotonic()
        wait_quietly(lab, lab.post("/presets/teller/launch/"))
        return time.monotonic() - began


def costs(lab: Lab, url: str, servers: dict[str, int]) -> None:
    def slices() -> int:
        with psycopg.connect(url) as connection:
            return connection.execute("SELECT coalesce(sum(slices), 0) FROM experiments_run").fetchone()[0]

    jobs = {
        "an idle worker, each second": lambda: time.sleep(10),
        "a slice that does next to nothing": lambda: wait_quietly(
            lab, lab.post("/experiments/new/", name="Tiny", **TINY_RUNS)
        ),
        "a slice of teller": lambda: wait_quietly(lab, lab.post("/presets/teller/launch/")),
    }
    print(f"CPU time with {MANY} workers, for")
    for name, job in jobs.items():
        before, done = {server: cpu_seconds(pid) for server, pid in servers.items()}, slices()
        job()
        count = slices() - done or 10 * MANY
        each = (
            f"{server} {1000 * (cpu_seconds(pid) - before[server]) / count:.1f} ms"
            for server, pid in servers.items()
        )
        print(f"  {name}: {', '.join(each)} (mean of {count})")


def cpu_seconds(server: int) -> float:
    """Of a process and its children, living or ended."""
    try:
        children = Path(f"/proc/{server}/task/{server}/children").read_text().split()
        ticks = Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()[11:15]
    except FileNotFoundError, ProcessLookupError:  # A connection that has just closed.
        return 0
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, map(int, children)))


def wait_for_workers(lab: Lab, count: int) -> None:
    wait_until(lambda: time.sleep(0.5) or f"{count} worker".encode() in lab.get("/status/"))


def wait_quietly(lab: Lab, experiment: str) -> None:
    """On the queue's page, which costs far less than the experiment's."""
    wait_until(lambda: time.sleep(0.3) or b"Nothing is waiting" in lab.get("/status/"), 600)
    assert lab.status(experiment) == "done"
