"""A zip file into a new experiment. Nothing is unpacked to disk, and a refused file changes nothing."""

import json
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from pathlib import PureWindowsPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.contrib.auth.models import User
from django.db import DataError, IntegrityError, transaction
from pydantic import ConfigDict, TypeAdapter, ValidationError

from engine.errors import InputError
from engine.studies.configs import make_study, read_config
from engine.studies.output import CONFIG_FILE, all_files
from labsite.archives import layout
from labsite.archives.report import report_parts
from labsite.experiments.lifecycle import create, total_up
from labsite.experiments.models import Experiment, Run
from labsite.experiments.rows import store_records
from labsite.experiments.scope import Scope

MOST_UNPACKED = 2 * 10**9
MOST_EXPANSION = 200  # Real archives shrink about tenfold.
MOST_FILES = 50_000
LARGEST_PIECE = 20 * 10**6  # The manifest, the config, or one record.

# What zipfile, the parsers, the database and the studies raise on data that no lab wrote.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, ArithmeticError, DataError, IntegrityError),
)


def read_archive(owner: User, file: IO[bytes], size: int) -> Experiment:
    try:
        with ZipFile(file) as archive:
            _check_entries(archive, size)
            return _import(owner, archive)
    except InputError:
        raise
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"the archive is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None
    except _DAMAGE as error:
        raise InputError(f"the archive is damaged: {error!s:.200}") from None


def _check_entries(archive: ZipFile, size: int) -> None:
    entries = archive.infolist()
    unpacked = sum(entry.file_size for entry in entries)  # zipfile reads no further than these sizes.
    if len(entries) > MOST_FILES:
        raise InputError(f"the archive has {len(entries):,} files; the limit is {MOST_FILES:,}")
    if unpacked > min(MOST_UNPACKED, MOST_EXPANSION * size):
        raise InputError(
            f"the archive unpacks to {unpacked / 1e6:,.0f} MB; the limit is {MOST_EXPANSION} times its size, "
            f"and {MOST_UNPACKED / 1e6:,.0f} MB"
        )
    for entry in entries:
        path = PureWindowsPath(entry.filename)  # It knows both kinds of slash, and drives.
        if path.anchor or ".." in path.parts:
            raise InputError(f"the archive holds a path that leads outside it: {entry.filename!r:.100}")
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others unpack without bound in one step.
            raise InputError("the archive is compressed in a way that the lab does not read")
    for name in (layout.MANIFEST, CONFIG_FILE, layout.RECORDS):
        if name not in archive.namelist():
            raise InputError(f"this is not an archive of a lab: it has no {name}")
    if broken := archive.testzip():
        raise InputError(f"the archive is damaged: {broken!r:.100} fails its checksum")


def _text(archive: ZipFile, name: str) -> str:
    if archive.getinfo(name).file_size > LARGEST_PIECE:
        raise InputError(f"{name} is larger than the limit of {LARGEST_PIECE // 10**6} MB")
    return archive.read(name).decode("utf-8-sig")


@transaction.atomic
def _import(owner: User, archive: ZipFile) -> Experiment:
    stated = json.loads(_text(archive, layout.MANIFEST))
    if stated["format"] != layout.FORMAT:
        raise InputError(f"the archive has format {stated['format']!r:.20}; this lab reads {layout.FORMAT}")
    manifest = layout.Manifest.model_validate(stated)
    about = manifest.model_dump(include={"notes", "status", "results_version", "versions"})
    study = make_study(read_config(_text(archive, CONFIG_FILE)))
    experiment = create(owner, manifest.name, study, imported=True, **about)
    runs = list(experiment.runs.all())
    if [(r.condition, r.key, r.seed) for r in runs] != [(r.condition, r.key, r.seed) for r in manifest.runs]:
        raise InputError(f"the archive is damaged: its runs are not those of its {CONFIG_FILE}")
    for run, archived in zip(runs, manifest.runs, strict=True):
        Run.objects.filter(pk=run.pk).update(waiting=False, **archived.model_dump())
    total_up(experiment)
    if (count := _store_records(archive, {run.spec.name: run for run in runs})) != manifest.records:
        raise InputError(f"the archive is damaged: it has {count:,} of its {manifest.records:,} records")
    _try_out(Scope(f"experiments/{experiment.pk}", experiment, "author"))
    return experiment


def _store_records(archive: ZipFile, runs: dict[str, Run]) -> int:
    count = 0
    for name, records in groupby(_records(archive), key=lambda pair: pair[0]):
        while batch := [record for _, record in islice(records, 200)]:
            store_records(runs[name], batch)
            count += len(batch)
    return count


def _records(archive: ZipFile) -> Iterator[tuple[str, Any]]:
    finite = ConfigDict(allow_inf_nan=False)
    readers = {
        label: TypeAdapter(model.kind, config=finite) for label, model in layout.archived_models().items()
    }
    with archive.open(layout.RECORDS) as lines:
        for line in iter(partial(lines.readline, LARGEST_PIECE), b""):
            label, run, fields = json.loads(line)
            yield run, readers[label].validate_python(fields)


def _try_out(scope: Scope) -> None:
    """Make the files and figures once, so that records which cannot give them are refused now."""
    for _, pieces in all_files(scope.study, scope.rows):
        for _ in pieces:
            pass
    for part in report_parts(scope):
        for chart in part.charts:
            chart.as_json()
