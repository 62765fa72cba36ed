"""An experiment into a zip file."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from engine.errors import InputError
from engine.studies.output import CONFIG_FILE, all_files, csv_pieces
from labsite.archives import layout, limits
from labsite.archives.analyses import INDEX_COLUMNS, analyses_of, index_lines
from labsite.archives.records import record_lines
from labsite.archives.report import report_html
from labsite.experiments.scope import Scope
from labsite.installation import COMMAND


def write_archive(scope: Scope, file: IO[bytes]) -> None:
    if scope.experiment.is_active:
        raise InputError("the experiment is still running; archive it when it has finished or is cancelled")
    analyses = analyses_of(scope)
    try:
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            writer = _Writer(archive, file)
            writer.add_experiment(scope, "", len(analyses))
            writer.add(layout.REPORT, [report_html(scope, analyses)])
            if analyses:
                writer.add(layout.ANALYSES, csv_pieces(INDEX_COLUMNS, index_lines(scope, analyses)))
            for folder, analysis in analyses.items():
                writer.add_experiment(analysis, folder, 0)
        limits.check_whole(archive.infolist(), file.tell())
    except limits.TooLarge as error:
        raise InputError(
            f"this experiment is too large to archive: {error}. Download its tables and {CONFIG_FILE} from "
            f"its page instead; `{COMMAND} run {CONFIG_FILE} --out DIR` makes the tables and champions "
            f"again. To move it to another lab, the lab's owner can use `{COMMAND} backup`"
        ) from None


class _Writer:
    """It stops as soon as a limit is passed."""

    def __init__(self, archive: ZipFile, file: IO[bytes]) -> None:
        self._archive, self._file, self._unpacked = archive, file, 0

    def add_experiment(self, scope: Scope, folder: str, analyses: int) -> None:
        for name, pieces in all_files(scope.study, scope.rows):
            self.add(folder + name, pieces)
        records = self.add(folder + layout.RECORDS, record_lines(scope.rows))
        stated = {"format": layout.FORMAT, "notes": scope.notes, "records": records, "analyses": analyses}
        manifest = layout.Manifest.model_validate(
            vars(scope.experiment) | stated | {"runs": list(scope.runs)}
        )
        self.add(folder + layout.MANIFEST, [manifest.model_dump_json(indent=1)])

    def add(self, name: str, pieces: Iterable[str]) -> int:
        """The answer is the number of pieces."""
        count = 0
        with self._archive.open(name, "w") as entry:
            for piece in pieces:
                self._unpacked += entry.write(piece.encode())
                limits.check_totals(self._file.tell(), self._unpacked)
                count += 1
        if PurePosixPath(name).name in (CONFIG_FILE, layout.MANIFEST):
            limits.check_piece(name, self._archive.getinfo(name).file_size)
        return count
