"""Keywords in JSON files, whose letter case makes no difference."""

from typing import Any


def as_keyword(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def lower_keys(value: Any) -> Any:
    return {as_keyword(key): inner for key, inner in value.items()} if isinstance(value, dict) else value
