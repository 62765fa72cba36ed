"""Settings as people type them, and refusals in plain words."""

import difflib
from collections.abc import Mapping
from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from engine.errors import ConfigError
from engine.settings import Settings, declared_settings, group_of


def validated[SettingsT: Settings](schema: type[SettingsT], config: Mapping[str, Any]) -> SettingsT:
    try:
        return schema.model_validate(_untyped(schema, config))
    except ValidationError as error:
        raise ConfigError(dict(_explain(schema, detail) for detail in error.errors()[::-1])) from None


def _untyped(schema: type[Settings], config: Mapping[str, Any]) -> dict[str, Any]:
    """Undo typing habits: letter case, spaces, commas for lists, and a blank for "automatic"."""
    plain = dict(config)
    for name, field in schema.model_fields.items():
        value = config.get(name)
        if (group := group_of(field)) and isinstance(value, dict):
            plain[name] = _untyped(group, value)
        elif not field.json_schema_extra or field.annotation is str or value is None:
            continue
        elif get_origin(field.annotation) is tuple:
            items = value if isinstance(value, list | tuple) else str(value).replace(",", " ").split()
            plain[name] = [item.lower() if isinstance(item, str) else item for item in items]
        elif isinstance(value, str):
            value = value.strip().lower()
            plain[name] = (
                None if value in ("", "auto") and type(None) in get_args(field.annotation) else value
            )
    return plain


def _explain(schema: type[Settings], detail: ErrorDetails) -> tuple[str, str]:
    name = ".".join(part for part in detail["loc"] if isinstance(part, str))
    if detail["type"] == "extra_forbidden":
        known = [known for known, _ in declared_settings(schema)]
        if near := difflib.get_close_matches(name.lower(), known, n=1):
            return name, f"there is no such setting. Did you mean {near[0]}?"
        return name, f"there is no such setting. Choose from {', '.join(known)}"
    if detail["type"] == "value_error":
        return name, str(detail["ctx"]["error"])
    if detail["type"] == "too_short":
        return name, "choose at least one"
    rule = detail["msg"].removeprefix("Input ").partition(", unable to")[0]
    for wordy, plain in _PLAINER.items():
        rule = rule.replace(wordy, plain)
    return name, f"{rule}, not {detail['input']!r:.60}"


_PLAINER = {
    "greater than or equal to": "at least",
    "less than or equal to": "at most",
    "a valid integer": "a whole number",
    "a valid number": "a number",
    "a valid boolean": "true or false",
}
