"""The space that the database takes, and trouble with it in words."""

import shutil
from contextlib import suppress
from pathlib import Path

from django import db

FULL = (
    "The disk that holds the lab's database is full. Stored results are whole; free some space, then retry."
)
AWAY = "The database cannot be reached. Stored results are whole; try again in a moment."
NEARLY_FULL_BYTES = 5 * 10**6


def is_full(error: BaseException) -> bool:
    cause = error.__cause__
    said = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return said in ("SQLITE_FULL", "53100") or (isinstance(error, db.OperationalError) and is_nearly_full())


def is_nearly_full() -> bool:
    """Known for SQLite only, whose disk is this machine's."""
    file = Path(db.connection.settings_dict["NAME"])
    return (
        db.connection.vendor == "sqlite"
        and file.exists()
        and shutil.disk_usage(file).free < NEARLY_FULL_BYTES
    )


def make_shrinkable() -> None:
    """Let an SQLite file shrink whenever rows are deleted. One that was made otherwise is rewritten once."""
    if db.connection.vendor == "sqlite":
        # Rewriting needs room for a copy. Without it the lab opens as it is, and tries again next time.
        with db.connection.cursor() as cursor, suppress(db.OperationalError):
            if cursor.execute("PRAGMA auto_vacuum").fetchone() == (0,):
                cursor.execute("PRAGMA auto_vacuum = FULL")
                cursor.execute("VACUUM")
                shrink()


def shrink() -> None:
    """Empty SQLite's log into its file, which only then shrinks. If it is in use, SQLite does so later."""
    if db.connection.vendor == "sqlite":
        with db.connection.cursor() as cursor:
            (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
            cursor.execute("PRAGMA busy_timeout = 200")  # Writers wait while this waits for readers.
            try:
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                cursor.execute(f"PRAGMA busy_timeout = {patience}")


def explain(error: db.OperationalError) -> tuple[str, int]:
    """The cause, and its HTTP status."""
    return (FULL, 507) if is_full(error) else (AWAY, 503)
