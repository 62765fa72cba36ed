"""The folder that holds a lab's database, queue and secret key, each readable by its owner only."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    folder = Path(os.environ.get("MNEMOLAB_HOME") or platformdirs.user_data_path("mnemolab"))
    folder = folder.expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (database := folder / "lab.sqlite3").exists():
        database.touch(mode=0o600)  # SQLite would make it readable by all.
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # A link appears whole and only once, so processes that start together agree on the key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, contextlib.suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()
