"""Trouble with the database, in words."""

import shutil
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


def explain(error: db.OperationalError) -> tuple[str, int]:
    """The cause, and its HTTP status."""
    return (FULL, 507) if is_full(error) else (AWAY, 503)
