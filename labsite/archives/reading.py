"""A zip file into a new experiment.

It is stored in short transactions, so that others can write meanwhile, and is hidden until it is whole.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.contrib.auth.models import User
from django.db import DataError, IntegrityError, transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone
from pydantic import ValidationError

from engine.errors import InputError
from engine.studies.analysis.study import AnalysisStudy
from engine.studies.configs import read_config
from engine.studies.output import CONFIG_FILE, all_files
from engine.studies.stored import reopened_study
from engine.studies.study import Record
from labsite.analysis import requests
from labsite.archives import layout
from labsite.archives.opening import Contents
from labsite.archives.records import read_records
from labsite.archives.report import report_parts
from labsite.experiments import lifecycle, removal
from labsite.experiments.models import Experiment, Run, Status, own_path
from labsite.experiments.rows import store_records
from labsite.experiments.scope import Scope

LONGEST_IMPORT = timedelta(hours=2)  # After this, workers clear away what a killed server left.
# Of one transaction.
MOST_RECORDS, MOST_RUNS, MOST_TEXT = 1000, 50, 4 * 10**6

# What zipfile, the parsers, the database and the studies raise on data that no lab wrote.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, ArithmeticError, DataError, IntegrityError),
)


def read_archive(owner: User, file: IO[bytes], size: int) -> Experiment:
    try:
        with ZipFile(file) as archive:
            return _import(owner, Contents(archive, size))
    except InputError:
        raise
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"the archive is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0]  # PostgreSQL goes on to quote the query.
        raise InputError(f"the archive is damaged: {cause:.200}") from None


def _import(owner: User, contents: Contents) -> Experiment:
    experiment, manifest = _create(owner, contents, "", None)
    try:
        _fill(experiment, manifest, contents, "")
        for folder in map(layout.analysis_folder, range(1, manifest.analyses + 1)):
            analysis, its_manifest = _create(owner, contents, folder, experiment)
            _fill(analysis, its_manifest, contents, folder)
            requests.index(analysis)
        family = Experiment.with_hidden.filter(Q(pk=experiment.pk) | Q(parent=experiment))
        with transaction.atomic():
            if family.filter(expires__gt=Now()).update(expires=None) <= manifest.analyses:
                raise InputError("the import took too long; try again when the lab is less busy")
    except BaseException:
        removal.discard(experiment)
        raise
    return experiment


def _create(
    owner: User, contents: Contents, folder: str, parent: Experiment | None
) -> tuple[Experiment, layout.Manifest]:
    stated = json.loads(contents.text(folder + layout.MANIFEST))
    if stated["format"] not in range(1, layout.FORMAT + 1):
        raise InputError(
            f"the archive has format {stated['format']!r:.20}; this lab reads up to {layout.FORMAT}"
        )
    manifest = layout.Manifest.model_validate(stated)
    config = read_config(contents.text(folder + CONFIG_FILE))
    study = reopened_study(config, lambda: max(run.condition for run in manifest.runs))
    if parent and study.config.study != "analysis":
        raise InputError(f"the archive is damaged: {folder} holds no analysis")
    about: dict[str, Any] = manifest.model_dump(include={"notes", "status", "results_version", "versions"})
    about |= {"parent": parent, "imported": True, "expires": timezone.now() + LONGEST_IMPORT}
    with transaction.atomic():
        experiment = lifecycle.create(owner, manifest.name, study, **about)
        experiment.runs.update(status=Status.CANCELLED, waiting=False)  # No worker must ever see work here.
    return experiment, manifest


def _fill(experiment: Experiment, manifest: layout.Manifest, contents: Contents, folder: str) -> None:
    runs = list(experiment.runs.all())
    if [(r.condition, r.key, r.seed) for r in runs] != [(r.condition, r.key, r.seed) for r in manifest.runs]:
        raise InputError(f"the archive is damaged: its runs are not those of its {folder}{CONFIG_FILE}")
    for run, archived in zip(runs, manifest.runs, strict=True):
        Run.objects.filter(pk=run.pk).update(**archived.model_dump())
    experiment.total_up()
    by_name, count = {run.spec.name: run for run in runs}, 0
    with contents.open(folder + layout.RECORDS) as lines:
        for batch in _batches(read_records(lines)):
            with transaction.atomic():
                for name, records in batch.items():
                    store_records(by_name[name], records)
                    count += len(records)
    if count != manifest.records:
        raise InputError(f"the archive is damaged: it has {count:,} of its {manifest.records:,} records")
    _try_out(Scope(own_path(experiment.pk), experiment, "author"))


def _batches(records: Iterable[tuple[str, Record]]) -> Iterator[dict[str, list[Record]]]:
    """By run. Each is parsed before its transaction begins, which leaves the database to others meanwhile."""
    batch, texts, count, size = defaultdict(list), set[str](), 0, 0
    for run, record in records:
        batch[run].append(record)
        new = {field for field in record if isinstance(field, str)} - texts
        texts |= new
        count, size = count + 1, size + sum(map(len, new))
        if count >= MOST_RECORDS or len(batch) >= MOST_RUNS or size >= MOST_TEXT:
            yield batch
            batch, texts, count, size = defaultdict(list), set(), 0, 0
    yield batch


def _try_out(scope: Scope) -> None:
    """Make the files and figures once, so that records which cannot give them are refused now."""
    if isinstance(scope.study, AnalysisStudy):
        scope.study.check(scope.rows)
    for _, pieces in all_files(scope.study, scope.rows):
        for _ in pieces:
            pass
    for part in report_parts(scope):
        for chart in part.charts:
            chart.as_json()
