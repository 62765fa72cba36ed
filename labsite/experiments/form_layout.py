"""A config's schema as sections of labelled inputs. Validation stays with the schema."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any, Literal, NamedTuple, get_args, get_origin

from django.http import QueryDict
from django.utils.text import capfirst
from pydantic.fields import FieldInfo

from engine.gp.selection import SELECTIONS
from engine.gp.settings import SchemeName
from engine.names import swept_sets, takes_names
from engine.settings import SOURCES, Settings, as_typed, declared_settings, group_of
from engine.studies.study import Study
from engine.studies.used import uploaded_mazes, used_settings

Kind = Literal["text", "select", "several"]
_SWITCH = {"false": "No", "true": "Yes"}


class Input(NamedTuple):
    name: str
    label: str
    help: str
    kind: Kind
    value: Any  # A list of text for "several", else text.
    choices: Sequence[tuple[str, str]] = ()
    limits: str = ""
    source: str = ""  # Where the value comes from, while it is the default.
    optional: bool = False
    is_default: bool = False

    @property
    def shown(self) -> str:
        labels = dict(self.choices)
        values = self.value if self.kind == "several" else [self.value]
        return ", ".join(labels.get(value, value) for value in values) or (
            "automatic" if self.optional else "none"
        )


class Section(NamedTuple):
    title: str
    inputs: list[Input]


def typed_values(schema: type[Settings], query: QueryDict, whole: bool) -> dict[str, Any]:
    """The settings in a link, or in a `whole` form, where unticked boxes send nothing."""
    return {
        name: ",".join(query.getlist(name)).replace(",", " ").split()
        if _kind(field) == "several"
        else query[name]
        for name, field in declared_settings(schema)
        if name in query or (whole and _kind(field) == "several")
    }


def sections(study: Study[Any], choice_labels: Mapping[str, str]) -> list[Section]:
    """What an experiment was made with: the settings that it uses, and any upload."""
    used = set(used_settings(study))
    shown = [
        Section(title, [field for field in inputs if field.name in used])
        for title, inputs in all_sections(study, choice_labels)
    ]
    if mazes := uploaded_mazes(study):
        shown[0].inputs.append(
            Input("maze_files", "Uploaded mazes", "Used in place of discovery.", "text", mazes)
        )
    if plays_in := getattr(study.config, "plays_in", None):
        inputs = [
            Input(name, capfirst(name.replace("_", " ")), "", "text", str(value))
            for name, value in plays_in.items()
        ]
        shown.append(Section("World", inputs))
    return [section for section in shown if section.inputs]


def all_inputs(study: Study[Any], typed: Mapping[str, Any] | None = None) -> list[Input]:
    return [field for section in all_sections(study, {}, typed) for field in section.inputs]


def marks(names: Sequence[str], problems: Mapping[str, str]) -> dict[str, str]:
    """The cause for each wrong field. One that spans settings marks all that it speaks of."""
    spoken_of = {
        name: cause
        for place, cause in problems.items()
        if place not in names
        for name in names
        if set(name.split(".")) <= {place, *re.findall(r"\w+", cause.lower())}
        and (not place or name.startswith(f"{place}."))
    }
    return {
        name: capfirst(cause) if name in names else cause  # Any other may begin with a file's name.
        for name, cause in (spoken_of | dict(problems)).items()
    }


def all_sections(
    study: Study[Any], choice_labels: Mapping[str, str], typed: Mapping[str, Any] | None = None
) -> list[Section]:
    """Every setting of the study, or what the user typed in its place."""
    grouped: dict[str, list[Input]] = {}
    stored = study.as_dict()
    for title, name, field in _titled_settings(type(study.config)):
        if name.partition(".")[0] not in stored:  # Tartarus' settings, in an analysis of another world.
            continue
        value = (typed or {}).get(name, _as_text(field, reduce(getitem, name.split("."), stored)))
        choices = _labelled_choices(field, value, {**_SWITCH, **choice_labels})
        grouped.setdefault(title, []).append(_input(name, field, value, choices))
    return [Section(title, inputs) for title, inputs in grouped.items()]


def inputs_of(schema: type[Settings], values: Mapping[str, Any], prefix: str) -> list[Input]:
    """For one group of settings, outside any study. Those that `values` lacks have their defaults."""
    return [
        _input(
            prefix + name,
            field,
            _as_text(field, values.get(name, field.default)),
            [(choice, _SWITCH.get(choice, choice)) for choice in _choices(field)],
        )
        for name, field in declared_settings(schema)
    ]


def _input(name: str, field: FieldInfo, value: Any, choices: Sequence[tuple[str, str]]) -> Input:
    is_default = value == _as_text(field, field.default)
    extra: Any = field.json_schema_extra
    return Input(
        name=name,
        label=field.title or name,
        help=field.description or "",
        kind=_kind(field),
        value=value,
        choices=choices,
        limits=_limits(field),
        source=SOURCES.get(extra["source"], "") if is_default else "",
        is_default=is_default,
        optional=type(None) in get_args(field.annotation),
    )


def _titled_settings(schema: type[Settings], prefix: str = "") -> Iterator[tuple[str, str, FieldInfo]]:
    """Each setting under the docstring of the class that declares it, the config's own first.

    A group's settings stay together, since several groups may inherit the same ones.
    """
    seen = set()
    for declarer in schema.__mro__:
        about = (schema.__doc__ or capfirst(prefix)) if prefix else inspect.getdoc(declarer)
        title = (about or "").strip().partition("\n")[0].rstrip(".")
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
    if kind is SchemeName:
        return list(SELECTIONS)
    if kind is bool:
        return list(_SWITCH)
    return [str(choice) for choice in get_args(kind)] if get_origin(kind) is Literal else []


def _labelled_choices(field: FieldInfo, value: Any, labels: Mapping[str, str]) -> list[tuple[str, str]]:
    if field.annotation is SchemeName:
        labels = {name: scheme.label for name, scheme in SELECTIONS.items()}
    choices = {choice: labels.get(choice, choice) for choice in _choices(field)}
    if _kind(field) == "select":
        choices[", ".join(choices)] = "Each in turn (a sweep)"
        choices.setdefault(value, value)
    return list(choices.items())


def _kind(field: FieldInfo) -> Kind:
    if not _choices(field):
        return "text"
    return "several" if get_origin(field.annotation) is tuple else "select"


def _as_text(field: FieldInfo, value: Any) -> str | list[str]:
    if takes_names(field):
        return "; ".join(map(" ".join, swept_sets(value) or [value]))
    if isinstance(value, tuple | list):
        items = [as_typed(item) for item in value]
        return items if _kind(field) == "several" else ", ".join(items)
    return "" if value is None else as_typed(value)


def _limits(field: FieldInfo) -> str:
    bounds = {
        name: getattr(rule, name) for rule in field.metadata for name in ("ge", "le") if hasattr(rule, name)
    }
    return "{ge:,} to {le:,}".format(**bounds) if len(bounds) == 2 else ""
