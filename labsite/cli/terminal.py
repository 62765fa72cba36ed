"""What all commands share: reading the user's files, and saying what is wrong with them."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from engine.errors import InputError

Parsed = TypeVar("Parsed")
LARGEST_FILE = 20_000_000


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Put a file's name in front of whatever goes wrong with it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_file(path: Path | str, parse: Callable[[str], Parsed]) -> Parsed:
    with naming(path), Path(path).open(encoding="utf-8-sig") as file:
        if len(text := file.read(LARGEST_FILE + 1)) > LARGEST_FILE:
            raise InputError(f"larger than the limit of {LARGEST_FILE // 10**6} MB for a file")
        return parse(text)


def compile_if_needed(studies: Iterable[str]) -> None:
    from engine.studies.warming import compile_kernels, uncompiled

    if needed := uncompiled(studies):
        print("Compiling the kernels for this processor (once, under a minute)...", file=sys.stderr)
        with suppress(BrokenExecutor):  # A compiler was killed. What it left is compiled at first use.
            compile_kernels(needed)
