"""The folder of `lab run`: whose it is, what may be removed from it, and writing its files."""

import csv
import fcntl
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from engine import state
from engine.errors import InputError
from engine.studies import journal
from engine.studies.configs import make_study, read_config, write_config
from engine.studies.journal import Journal
from engine.studies.output import CONFIG_FILE, all_files, file_names, table_names
from engine.studies.stored import results_version
from engine.studies.study import Study
from engine.studies.used import stored_config
from engine.text_files import naming

RESULTS_FILE = "results.csv"
JOURNAL_FILE = "unfinished.sqlite3"
JOURNAL_FILES = (JOURNAL_FILE, f"{JOURNAL_FILE}-wal")
DRAFT_FILE = ".draft"
WRITING_SECONDS = 10


class OutFolder:
    def __init__(self, path: Path, study: Study[Any]) -> None:
        self.path, self.study = path, study
        self._engine = [results_version(study), state.FORMAT, journal.FORMAT]
        self.next_writing = time.monotonic() + WRITING_SECONDS

    def open(self, replace: bool) -> Journal:
        """Go on with this experiment if the folder has it unfinished; else make room and begin."""
        config = write_config(self.study)
        try:
            begun = self._unfinished(config)
        except InputError:
            if not replace:
                raise
            begun = None
        if not begun:
            begun = {"engine": self._engine, "config": config, "is_repeat": self._make_room(replace)}
            self._write(CONFIG_FILE, [config])
        self._is_repeat = begun["is_repeat"]
        self.journal = Journal(self.path / JOURNAL_FILE, self.study.runs())
        if not self.journal.about():
            self.journal.begin(begun)
        return self.journal

    def write_files(self) -> None:
        began = time.monotonic()
        self._remove(
            self._champions() - file_names(self.study)
        )  # Left by settings that were edited in place.
        for name, pieces in all_files(self.study, self.journal.rows):
            self._write(name, pieces)
        # Large tables are written less often, so that the children are seldom kept waiting.
        self.next_writing = time.monotonic() + max(WRITING_SECONDS, 30 * (time.monotonic() - began))

    def write_files_so_far(self) -> bool:
        """Unless they would take the place of the same experiment's whole tables."""
        if not self._is_repeat:
            self.write_files()
        return not self._is_repeat

    def remove_journal(self) -> None:
        self.journal.close()
        self._remove(JOURNAL_FILES)

    def _unfinished(self, config: str) -> Any:
        """What this experiment's journal was begun with. Any other journal is refused."""
        if not (self.path / JOURNAL_FILE).exists():
            return None
        try:
            with closing(Journal(self.path / JOURNAL_FILE, [])) as found:
                begun = found.about()
        except sqlite3.OperationalError:
            raise  # The disk's trouble, not the file's.
        except sqlite3.DatabaseError:
            raise InputError(f"its {JOURNAL_FILE} is damaged; add --replace to begin again") from None
        if begun and begun["engine"] != self._engine:
            raise InputError(
                "another version of the engine began its experiment; add --replace to begin again"
            )
        if begun and begun["config"] != config and not self._is_same(_study_in(begun["config"])):
            raise InputError(
                f"holds another experiment, unfinished. To go on with that, run {self.path / CONFIG_FILE}; "
                "else choose another folder, or add --replace"
            )
        return begun

    def _make_room(self, replace: bool) -> bool:
        """Remove another experiment's files. True if the folder holds this very one, finished."""
        present, config = {file.name for file in self.path.iterdir()}, self.path / CONFIG_FILE
        old = _study_in(config.read_text("utf-8-sig", "replace")) if CONFIG_FILE in present else None
        if not self._is_same(old) and present & {CONFIG_FILE, RESULTS_FILE} and not replace:
            raise InputError("holds another experiment; choose another folder, or add --replace")
        its_own = {CONFIG_FILE}
        if present & {RESULTS_FILE, JOURNAL_FILE}:
            its_own |= self._champions() | (file_names(old) if old else table_names(self.study))
        if in_the_way := sorted(present & file_names(self.study) - its_own):
            raise InputError(
                f"this would write over {', '.join(in_the_way[:5])}, which no experiment there wrote; "
                "choose another folder"
            )
        if self._is_same(old) and RESULTS_FILE in present and JOURNAL_FILE not in present and not replace:
            return True
        # Those that name the others go last, so that a command that is stopped here can be run again.
        self._remove([*its_own - {CONFIG_FILE, RESULTS_FILE}, RESULTS_FILE, *JOURNAL_FILES])
        return False

    def _is_same(self, other: Study[Any] | None) -> bool:
        """Settings that are not stored make no difference."""
        return other is not None and stored_config(other) == stored_config(self.study)

    def _champions(self) -> set[str]:
        """The agent files that results.csv names. It knows them even if the config has been edited since."""
        with (
            suppress(FileNotFoundError, csv.Error),
            (self.path / RESULTS_FILE).open(encoding="utf-8-sig", errors="replace", newline="") as table,
        ):
            named = {row.get("champion") for row in csv.DictReader(table)}
            return {file.name for file in self.path.iterdir() if file.name in named}
        return set()

    def _remove(self, names: Iterable[str]) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    def _write(self, name: str, pieces: Iterable[str]) -> None:
        draft = self.path / DRAFT_FILE  # So that a full disk leaves no file cut short.
        try:
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)
            draft.replace(self.path / name)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def claimed_folder(path: Path, study: Study[Any], replace: bool) -> Iterator[OutFolder]:
    """The folder, for this command alone. Whether it can be written is found out before the work."""
    folder = OutFolder(path, study)
    with ExitStack() as held, naming(path):
        path.mkdir(parents=True, exist_ok=True)
        held.callback(os.close, lock := os.open(path, os.O_RDONLY))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("another command is writing to it; wait, or choose another folder") from None
        try:
            held.enter_context(closing(folder.open(replace)))
            yield folder
        except (OSError, sqlite3.DatabaseError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise InputError(f"{cause}. Once that is mended, the same command goes on from here") from None


def _study_in(config: str) -> Study[Any] | None:
    with suppress(InputError):
        return make_study(read_config(config))
    return None
