"""`lab backup` and `lab restore`."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

lazy from django.contrib.auth.models import User
lazy from django.core.management import call_command
lazy from django.db import connection

from engine.errors import InputError
from engine.text_files import naming
from labsite.cli.database import open_database
lazy from labsite.experiments.models import Experiment
lazy from labsite.experiments.removal import clear_away


def back_up(file: Path) -> None:
    """A consistent copy, even while the lab runs. It holds nothing deleted, and no unused space."""
    open_database()

    if connection.vendor != "sqlite":
        raise InputError("this lab's database is not SQLite; back it up with its own tool, such as pg_dump")
    with naming(file):
        file.touch(mode=0o600, exist_ok=False)
    try:
        clear_away()
        with _copying(Path(connection.settings_dict["NAME"])) as original:
            original.execute("VACUUM INTO ?", [str(file.absolute())])
    except BaseException:
        file.unlink()
        raise


def restore_from(file: Path) -> None:
    """Only into a lab with nothing to lose. A database other than SQLite gets the rows one by one."""
    open_database()

    clear_away()
    if Experiment.with_hidden.exists() or User.objects.filter(is_superuser=False).exists():
        raise InputError("this lab has experiments or members; restore into a new MNEMOLAB_HOME or database")
    with tempfile.TemporaryDirectory() as folder:
        copy, rows = Path(folder, "lab.sqlite3"), Path(folder, "rows.jsonl")
        _copy(file, copy)
        if connection.vendor == "sqlite":
            connection.close()
            _copy(copy, Path(connection.settings_dict["NAME"]))
        else:
            left_out = [f"--exclude={name}" for name in ("contenttypes", "auth.permission", "sessions")]
            for command in (
                ["migrate", "-v0"],
                ["dumpdata", "-v0", "--all", "--format=jsonl", f"--output={rows}", *left_out],
            ):
                its_own = os.environ | {"DATABASE_URL": f"sqlite:///{copy}"}
                subprocess.run([sys.executable, "-m", "django", *command], env=its_own, check=True)
            User.objects.all().delete()
            call_command("loaddata", rows, verbosity=0)
    open_database()


def _copy(source: Path, target: Path) -> None:
    with _copying(source) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)


@contextmanager
def _copying(source: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as original:
            original.execute("SELECT count(*) FROM experiments_experiment")
            if original.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise InputError(f"{source}: the database is damaged")
            yield original
    except sqlite3.Error as error:
        raise InputError(f"{source} cannot be copied as a lab's database: {error}") from None
