"""The child process that turns a result of `import mnemolab` into an archive or a report.

Its database is empty and short-lived, and holds the result so that the lab's own pages can read it.
"""

import pickle
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command

from engine.processes import collect_garbage_rarely
from engine.studies.configs import make_study
from engine.studies.local import MemoryRows
from engine.studies.stored import results_version
from engine.studies.versions import versions
from labsite.cli.database import set_up_django
from labsite.cli.terminal import refusing_bad_input
lazy from labsite.accounts.owner import lab_owner
lazy from labsite.archives.report import report_html
lazy from labsite.archives.writing import write_archive
lazy from labsite.experiments import lifecycle
lazy from labsite.experiments.models import Status, own_path
lazy from labsite.experiments.rows import store_records
lazy from labsite.experiments.scope import Scope


def export(file: Path, what: str, name: str, config: Mapping[str, Any], rows: MemoryRows) -> None:
    _make_tables()

    study = make_study(config)  # As strictly as an import will.
    about = {"results_version": results_version(study), "versions": versions()}
    status = Status.FAILED if rows.failures else Status.DONE
    experiment = lifecycle.create(lab_owner(), name[:200] or "Untitled", study, status=status, **about)
    for run in experiment.runs.all():
        store_records(run, rows.records[run.spec.name])
        run.error = rows.failures.get(run.spec.name) or rows.failures.get(run.spec.needed_name or "", "")
        run.status, run.progress = (Status.FAILED, 0) if run.error else (Status.DONE, 1)
        run.save()
    scope = Scope(own_path(experiment.pk), experiment, "author")
    with file.open("wb") as opened:
        if what == "archive":
            write_archive(scope, opened)
        else:
            opened.write(report_html(scope, {}, is_embedded=True).encode())


def _make_tables() -> None:
    """Straight from the models, which is far quicker than going through every migration."""
    set_up_django()
    settings.MIGRATION_MODULES = dict.fromkeys(apps.app_configs)
    call_command("migrate", run_syncdb=True, verbosity=0, skip_checks=True)


if __name__ == "__main__":
    collect_garbage_rarely()
    with refusing_bad_input():
        export(Path(sys.argv[1]), *pickle.load(sys.stdin.buffer))  # From its parent, never from a file.
