"""Declaring a setting once, for forms, files, presets and docs."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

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
