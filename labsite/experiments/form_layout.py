"""A config's schema as sections of labelled inputs. Validation stays with the schema."""

import inspect
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, Literal, NamedTuple, get_args, get_origin

from django.http import QueryDict
from pydantic.fields import FieldInfo

from engine.settings import SOURCES, Settings
from engine.studies.configs import declared_settings, group_of


class Input(NamedTuple):
    name: str
    label: str
    help: str
    kind: Literal["text", "select", "several", "switch"]
    value: Any  # A list of text for "several", else text.
    choices: list[tuple[str, str]]
    limits: str
    source: str  # Where the value comes from, while it is the default.
    optional: bool
    error: str

    @property
    def shown(self) -> str:
        labels = dict(self.choices)
        values = self.value if self.kind == "several" else [self.value]
        return ", ".join(labels.get(value, value) for value in values) or "automatic"


class Section(NamedTuple):
    title: str
    inputs: list[Input]

    @property
    def has_error(self) -> bool:
        return any(field.error for field in self.inputs)


def typed_values(schema: type[Settings], posted: QueryDict) -> dict[str, Any]:
    return {
        name: posted.getlist(name) if _kind(field) == "several" else posted.get(name, "false")
        for name, field in declared_settings(schema)
        if name in posted or _kind(field) in ("several", "switch")  # Unticked boxes send nothing.
    }


def sections(
    config: Settings,
    choice_labels: Mapping[str, str],
    typed: Mapping[str, Any] | None = None,
    problems: Mapping[str, str] | None = None,
) -> list[Section]:
    """The settings of `config`, or what the user typed in their place."""
    grouped: dict[str, list[Input]] = {}
    for title, name, field in _titled_settings(type(config)):
        value = (typed or {}).get(name, _as_text(field, reduce(getattr, name.split("."), config)))
        extra: Any = field.json_schema_extra
        grouped.setdefault(title, []).append(
            Input(
                name=name,
                label=field.title or name,
                help=field.description or "",
                kind=_kind(field),
                value=value,
                choices=[(choice, choice_labels.get(choice, choice)) for choice in _choices(field)],
                limits=_limits(field),
                source=SOURCES.get(extra["source"], "") if value == _as_text(field, field.default) else "",
                optional=type(None) in get_args(field.annotation),
                error=(problems or {}).get(name, ""),
            )
        )
    return [Section(title, inputs) for title, inputs in grouped.items()]


def _titled_settings(schema: type[Settings], prefix: str = "") -> Iterator[tuple[str, str, FieldInfo]]:
    """Each setting under the docstring of the class that declares it, the config's own first."""
    seen = set()
    for declarer in schema.__mro__:
        title = (inspect.getdoc(declarer) or "").partition("\n")[0].rstrip(".")
        for name in inspect.get_annotations(declarer):
            if name in seen or not (field := schema.model_fields.get(name)):
                continue
            seen.add(name)
            if group := group_of(field):
                yield from _titled_settings(group, f"{prefix}{name}.")
            elif field.json_schema_extra:
                yield title, prefix + name, field


def _choices(field: FieldInfo) -> list[str]:
    kind = get_args(field.annotation)[0] if get_origin(field.annotation) is tuple else field.annotation
    return [str(choice) for choice in get_args(kind)] if get_origin(kind) is Literal else []


def _kind(field: FieldInfo) -> Literal["text", "select", "several", "switch"]:
    if _choices(field):
        return "several" if get_origin(field.annotation) is tuple else "select"
    return "switch" if field.annotation is bool else "text"


def _as_text(field: FieldInfo, value: Any) -> str | list[str]:
    if isinstance(value, tuple):
        return [str(item) for item in value] if _choices(field) else ", ".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _limits(field: FieldInfo) -> str:
    bounds = {
        name: getattr(rule, name) for rule in field.metadata for name in ("ge", "le") if hasattr(rule, name)
    }
    return "{ge:,} to {le:,}".format(**bounds) if len(bounds) == 2 else ""
