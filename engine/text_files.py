"""Reading a user's files, and saying what is wrong with them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.errors import InputError

LARGEST_FILE = 20_000_000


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


def read_file[Parsed](path: Path | str, parse: Callable[[str], Parsed]) -> Parsed:
    with naming(path), Path(path).open(encoding="utf-8-sig") as file:
        if len(text := file.read(LARGEST_FILE + 1)) > LARGEST_FILE:
            raise InputError(f"larger than the limit of {LARGEST_FILE // 10**6} MB for a file")
        return parse(text)
