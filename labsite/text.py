"""Text that every database and file can hold."""

import re

from engine.errors import InputError

_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")


def check_text(fields: object) -> None:
    """Refuse a NUL or a lone surrogate in any name or value of nested dicts and lists."""
    waiting = [("", fields)]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(key, [key, inner]) for key, inner in value.items()]
        elif isinstance(value, list):
            waiting += [(name, inner) for inner in value]
        elif isinstance(value, str) and (found := _UNSTORABLE.search(value)):
            what = "a NUL character" if found[0] == "\0" else "half of a character (a lone surrogate)"
            raise InputError(f"The field {name[:40]!a} holds {what}, which is not text. Remove it.")
