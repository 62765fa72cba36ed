"""Pages and downloads in a lab that holds 10,000 runs and a million generations."""

import os
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from random import Random
from statistics import median
from typing import Any

import django

SMALL = {"study": "tartarus", "generations": 99, "population": 100}


def main() -> None:
    with scratch_lab():
        measure(*fill())


@contextmanager
def scratch_lab() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"MNEMOLAB_HOME": home, "DJANGO_SETTINGS_MODULE": "labsite.settings"}
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        yield


def fill() -> tuple[int, int, int]:
    """Experiments of 10,000 runs, of 40, and a sweep. Each run is a copy of its agent's one real run.

    Champions' scores are spread out, since the statistics and figures of equal ones would cost less.
    """
    from django.db import transaction

    from engine.studies.configs import make_study
    from engine.studies.slices import do_slice
    from labsite.accounts.owner import lab_owner
    from labsite.experiments.lifecycle import create
    from labsite.experiments.models import Run, Status
    from labsite.experiments.rows import StoredRows, store_records

    real, records = make_study(SMALL | {"replicates": 1}), {}
    for run in real.runs():
        done = do_slice(real, run, StoredRows(Run.objects.none()), None, float("inf"))
        records[run.labels["agent"]] = [r for r in done.records if type(r).__name__ != "IndividualRecord"]

    random = Random(0)

    def spread(record: Any) -> Any:
        if not hasattr(record, "true_score"):
            return record
        return record._replace(
            true_score=record.true_score + random.random(), best_fitness=3 * random.random()
        )

    @transaction.atomic
    def stored(**changes: Any) -> int:
        finished = {"status": Status.DONE, "progress": 1}
        study = make_study(SMALL | changes)
        experiment = create(lab_owner(), "Copies", study, results_version=0, versions={}, **finished)
        experiment.runs.update(**finished)
        for run in experiment.runs.all():
            store_records(run, map(spread, records[run.labels["agent"]]))
        return experiment.pk

    for _ in range(100):
        stored(replicates=1)
    return stored(replicates=2500), stored(replicates=10), stored(replicates=10, boards=[10, 20, 40, 80])


def measure(large: int, usual: int, sweep: int) -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from labsite.accounts.owner import lab_owner

    import_module("labsite.wsgi")
    client = Client(headers={"host": "localhost"})
    client.force_login(lab_owner())
    pages = {
        "list": "/experiments/",
        "experiment of 40 runs": f"/experiments/{usual}/",
        "its comparison": f"/experiments/{usual}/compare/",
        "sweep of 160 runs": f"/experiments/{sweep}/",
        "experiment of 10,000 runs": f"/experiments/{large}/",
        "its comparison ": f"/experiments/{large}/compare/",
        "one of its runs": f"/experiments/{large}/runs/memory-2500/",
    }
    print(f"{'page':<28}{'ms':>6}{'queries':>9}{'kB':>6}")
    for name, path in pages.items():
        times = []
        for _ in range(5):
            began = time.process_time()
            with CaptureQueriesContext(connection) as queries:
                response = client.get(path)
            times.append(time.process_time() - began)
            assert response.status_code == 200, path
        print(f"{name:<28}{1e3 * median(times):>6.0f}{len(queries):>9}{len(response.content) / 1e3:>6.0f}")

    print(f"\n{'generations.csv of':<28}{'s':>6}{'MB sent':>9}{'peak MB':>9}")
    for name, number in {"40 runs": usual, "10,000 runs": large}.items():

        def download(number: int = number) -> int:
            return sum(map(len, client.get(f"/experiments/{number}/generations.csv").streaming_content))

        began = time.process_time()
        size = download()
        seconds = time.process_time() - began
        tracemalloc.start()
        download()
        print(f"{name:<28}{seconds:>6.1f}{size / 1e6:>9.1f}{tracemalloc.get_traced_memory()[1] / 1e6:>9.1f}")
        tracemalloc.stop()
