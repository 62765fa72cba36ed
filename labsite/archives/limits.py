"""How large an archive may be. Export and import both keep to this, so whatever one gives the other takes."""

from collections.abc import Collection
from zipfile import ZipInfo

from engine.errors import InputError

MOST_PACKED = 200 * 10**6
MOST_UNPACKED = 2 * 10**9
MOST_EXPANSION = 200  # Real archives shrink about tenfold.
MOST_FILES = 50_000
LARGEST_PIECE = 20 * 10**6  # The manifest, the config, or one record.
MOST_WRITTEN_OUT = 100 * 10**9  # Every generation's agent, repeats included, each of which takes time.


class TooLarge(InputError):
    def __init__(self, what: str, limit: str) -> None:
        super().__init__(f"{what} more than the limit of {limit}")


def check_totals(packed: int, unpacked: int) -> None:
    if packed > MOST_PACKED:
        raise TooLarge("the archive takes", _megabytes(MOST_PACKED))
    if unpacked > MOST_UNPACKED:
        raise TooLarge("the archive unpacks to", _megabytes(MOST_UNPACKED))


def check_whole(entries: Collection[ZipInfo], packed: int) -> None:
    unpacked = sum(entry.file_size for entry in entries)  # zipfile reads no further than these sizes.
    check_totals(packed, unpacked)
    if unpacked > MOST_EXPANSION * packed:
        raise TooLarge("the archive unpacks to", f"{MOST_EXPANSION} times its size")
    if len(entries) > MOST_FILES:
        raise TooLarge("the archive holds", f"{MOST_FILES:,} files")


def check_piece(name: str, size: int) -> None:
    if size > LARGEST_PIECE:
        raise TooLarge(f"{name} takes", _megabytes(LARGEST_PIECE))


def check_agents(written_out: int) -> None:
    if written_out > MOST_WRITTEN_OUT:
        raise TooLarge("the agents, with their repeats, come to", f"{MOST_WRITTEN_OUT // 10**9} GB")


def _megabytes(size: int) -> str:
    return f"{size / 10**6:,g} MB"
