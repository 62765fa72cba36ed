"""An experiment into a zip file."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from engine.errors import InputError
from engine.studies.output import all_files
from labsite.archives import layout
from labsite.archives.report import report_html
from labsite.experiments.scope import Scope


def write_archive(scope: Scope, file: IO[bytes]) -> None:
    experiment = scope.experiment
    if experiment.is_active:
        raise InputError("the experiment is still running; archive it when it has finished or is cancelled")
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, pieces in all_files(experiment.study, scope.rows):
            _write(archive, name, pieces)
        _write(archive, layout.REPORT, [report_html(scope)])
        records = _write(archive, layout.RECORDS, _record_lines(scope))
        manifest = layout.Manifest.model_validate(
            vars(experiment) | {"format": layout.FORMAT, "records": records, "runs": list(scope.runs)}
        )
        _write(archive, layout.MANIFEST, [manifest.model_dump_json(indent=1)])


def _write(archive: ZipFile, name: str, pieces: Iterable[str]) -> int:
    count = 0
    with io.TextIOWrapper(archive.open(name, "w"), encoding="utf-8", newline="") as entry:
        for piece in pieces:
            entry.write(piece)
            count += 1
    return count


def _record_lines(scope: Scope) -> Iterator[str]:
    for label, model in layout.archived_models().items():
        fields = model.kind.__annotations__
        for run, record in scope.rows.of(model.kind):
            yield (
                json.dumps([label, run.name, dict(zip(fields, record, strict=True))], separators=(",", ":"))
                + "\n"
            )
