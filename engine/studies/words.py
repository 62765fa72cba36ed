"""Pieces of the sentences in which studies state their findings."""

from collections.abc import Sequence


def listing(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
