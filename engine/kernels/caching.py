"""Machine code on disk: one file for each kernel and signature, named after all that it depends on.

Numba's own cache notices an edit to the kernel's file alone, and keeps all signatures in one index,
which concurrent writers can muddle and one missing plug-in makes unreadable.
"""

import hashlib
import itertools
import os
import pickle
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
from numba.core import serialize, sigutils
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from engine.kernels.dependencies import kernel_key
from engine.kernels.describing import UncacheableError

ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("mnemolab"))
FOLDER = ROOT / "mnemolab-kernels"
KEPT_SECONDS = 30 * 24 * 3600
CHECKSUM_BYTES = hashlib.sha256().digest_size
OUR_FILE = re.compile(r".+-[0-9a-f]{32}\.(kernel|compiled|partial)")
IN_OLD_FOLDER = re.compile(r"(gp|learners|metamaze|mona|search|tartarus)(_[0-9a-f]{40}|\.compiled)")

used_files: set[Path] = set()  # By this process.


class KernelCache(NullCache):  # type: ignore[misc]
    """Takes the place of a dispatcher's cache. Numba saves a signature only after failing to load it."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self._files: dict[Any, Path] = {}

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        arguments = tuple(sigutils.normalize_signature(signature)[0])
        with suppress(UncacheableError):
            file = self._files[signature] = file_for(
                self._kernel.__name__, kernel_key(self._kernel, arguments)
            )
            if content := read(file):
                stored_arguments, reduced = pickle.loads(content)
                if stored_arguments == arguments:  # A class that cannot be imported comes back as a copy.
                    used_files.add(file)
                    return CompileResult._rebuild(context, *reduced)
        # Symbols are told apart by a count that starts at 1 in each process. Loaded side by side, the code
        # for two worlds whose rules have fields of the same types could be linked as one.
        FunctionIdentity._unique_ids = itertools.count(secrets.randbits(60))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        file = self._files.pop(signature, None)
        if file and not result.lifted and not result.library.has_dynamic_globals:  # These hold addresses.
            write(file, serialize.dumps((result.signature.args, result._reduce())))
            used_files.add(file)
            prune()


def file_for(name: str, key: str, suffix: str = "kernel") -> Path:
    return FOLDER / f"{name.strip('<_>')}-{key}.{suffix}"


def read(file: Path) -> bytes | None:
    """Its content, unless it is missing or damaged. Reading it puts off its pruning."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(file)
    content = stored[CHECKSUM_BYTES:]
    return content if hashlib.sha256(content).digest() == stored[:CHECKSUM_BYTES] else None


def write(file: Path, content: bytes) -> None:
    """A full or read-only disk costs only the time to compile again."""
    partial = file_for("new", secrets.token_hex(16), "partial")
    with suppress(OSError):
        FOLDER.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(hashlib.sha256(content).digest() + content)
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)


def prune() -> None:
    """Delete what has long gone unused. A running lab has its kernels in memory, or compiles them again."""
    for file in FOLDER.glob("*"):
        with suppress(OSError):
            if OUR_FILE.fullmatch(file.name) and _is_old(file.stat().st_mtime):
                file.unlink()
    for folder in ROOT.glob("[0-9a-f]" * 16):  # Version 0.1.0 made one for each state of each module.
        with suppress(OSError):
            names = [each.name for each in folder.iterdir()]
            if names and all(map(IN_OLD_FOLDER.fullmatch, names)):
                files = [each.stat() for each in folder.rglob("*") if each.is_file()]
                times = (max(each.st_atime, each.st_mtime) for each in files)
                if _is_old(max(folder.stat().st_mtime, max(times, default=0))):
                    shutil.rmtree(folder)


def _is_old(last_use: float) -> bool:
    return last_use < time.time() - KEPT_SECONDS
