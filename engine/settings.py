"""Declaring a setting once, for forms, files, presets and docs."""

from collections.abc import Iterable
from typing import Any, Literal, get_origin

from pydantic import BaseModel, ConfigDict, Field
from pydantic.fields import FieldInfo

from engine.names import Names

Source = Literal["paper", "study", "ours"]
SOURCES: dict[Source, str] = {
    "paper": "from the paper",
    "study": "from the author's programs",
    "ours": "our reconstruction",
}


class Settings(BaseModel):
    """A frozen group of settings. The first line of a subclass's docstring heads its part of the form."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def setting(default: Any, title: str, help: str, source: Source | None = None, **limits: Any) -> Any:
    """A field with its label, its line of help, where its default comes from, and pydantic's limits.

    The form can show int, float, bool, Literal, str, `int | None` (blank is automatic), tuples of int
    or Literal, and a nested Settings.
    """
    return Field(default, title=title, description=help, json_schema_extra={"source": source}, **limits)


def group_of(field: FieldInfo) -> type[Settings] | None:
    """The nested settings that a field holds, if it holds any."""
    kind = field.annotation
    return (
        kind if get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, Settings) else None
    )


def declared_settings(schema: type[Settings], prefix: str = "") -> Iterable[tuple[str, FieldInfo]]:
    """Every field made by `setting`, by dotted name. Other fields hold data, such as imported mazes."""
    for name, field in schema.model_fields.items():
        if group := group_of(field):
            yield from declared_settings(group, f"{prefix}{name}.")
        elif field.json_schema_extra:
            yield prefix + name, field


def as_typed(value: object) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, tuple | list) and not isinstance(value, Names):
        return ",".join(map(as_typed, value))
    return "auto" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
