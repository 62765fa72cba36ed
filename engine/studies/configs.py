"""From presets, TOML files and typed settings to a validated study, and back to TOML."""

import copy
import difflib
import itertools
import math
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any, get_args, get_origin

import tomli_w
from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from engine.errors import InputError
from engine.settings import Settings
from engine.studies.commas import doubt_about
from engine.studies.presets import PRESETS
from engine.studies.registry import STUDIES
from engine.studies.study import Config, Study
from engine.studies.sweep import Sweep

MOST_CONDITIONS = 200


class ConfigError(InputError):
    """Refused settings: a cause for each, by dotted name. Causes that span settings are under ""."""

    def __init__(self, problems: Mapping[str, str]) -> None:
        super().__init__("\n".join(f"{name}: {cause}" if name else cause for name, cause in problems.items()))
        self.problems = problems


def preset_config(name: object) -> dict[str, Any]:
    if not isinstance(name, str) or name.lower() not in PRESETS:
        raise ConfigError({"preset": f"there is no preset {name!r}. Choose from {', '.join(PRESETS)}"})
    return copy.deepcopy(dict(PRESETS[name.lower()].config))


def read_config(text: str) -> dict[str, Any]:
    """The settings in a TOML text, laid over the preset that it names, if any."""
    try:
        config = tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("not a config: its values are nested too deeply") from None
    return with_preset(config)


def with_preset(config: Mapping[str, Any]) -> dict[str, Any]:
    changes = dict(config)
    return with_changes(preset_config(changes.pop("preset")) if "preset" in changes else {}, changes)


def write_config(study: Study[Any]) -> str:
    return tomli_w.dumps(_without_nulls(study.as_dict()))


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(inner) for name, inner in value.items() if inner is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def with_changes(config: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `config` with some settings replaced. `elman.hidden` names a setting inside a group."""
    changed = dict(config)
    for name, value in changes.items():
        group, dot, inner = name.partition(".")
        if dot:
            value = {inner: value}
        if isinstance(value, dict):
            before = changed.get(group)
            value = (before if isinstance(before, dict) else {}) | value
        changed[group] = value
    return changed


def make_study(config: Mapping[str, Any]) -> Study[Any]:
    """Validate a config. Any value may be text, as typed in a form or on the command line.

    A list, in a setting that takes one value, makes a sweep.
    """
    name = str(config.get("study", "")).lower()
    if name not in STUDIES:
        raise ConfigError(
            {"study": f"name a study ({', '.join(STUDIES)}) or a preset ({', '.join(PRESETS)})"}
        )
    kind = STUDIES[name]
    config = {**config, "study": name}
    lists, problems = _listed(kind.config_type, config)
    if (count := math.prod(map(len, lists.values()))) > MOST_CONDITIONS:
        raise ConfigError(
            problems or {"": f"the lists make {count:,} conditions; the limit is {MOST_CONDITIONS}"}
        )
    settings = {name.partition(".")[0] for name, _ in declared_settings(kind.config_type)}
    data = kind.config_type.model_fields.keys() - settings
    configs: list[Config] = []
    try:
        for values in itertools.product(*lists.values()):
            made = _validated(kind.config_type, with_changes(config, dict(zip(lists, values, strict=True))))
            config |= {name: getattr(made, name) for name in data}  # Validate mazes only once.
            if made not in configs:
                configs.append(made)
    except ConfigError as error:
        without_data = {name: value for name, value in config.items() if name in settings}
        problems = {**_wrong_in_lists(kind.config_type, without_data, lists), **error.problems, **problems}
    if problems:
        raise ConfigError(problems)
    swept = [each for each in lists if len({made.value_of(each) for made in configs}) > 1]
    if swept and not kind.measure:
        raise ConfigError({swept[0]: "takes one value in this study"})
    return Sweep(configs[0], swept, [kind(made) for made in configs]) if swept else kind(configs[0])


def _listed(schema: type[Config], config: Mapping[str, Any]) -> tuple[dict[str, list[Any]], dict[str, str]]:
    """The values of each swept setting, and what is wrong with any list as a whole."""
    lists, problems = {}, {}
    for name, field in declared_settings(schema):
        group, _, inner = name.rpartition(".")
        holder = config.get(group) if group else config
        value = holder.get(inner) if isinstance(holder, dict) else None
        if field.annotation is str:
            continue
        if isinstance(value, str) and (doubt := doubt_about(field, value)):
            problems[name] = doubt
        elif get_origin(field.annotation) is not tuple:
            if isinstance(value, str) and "," in value:
                value = [item.strip() for item in value.split(",") if item.strip()]
            if value == []:
                problems[name] = "choose at least one"
            elif isinstance(value, list):
                lists[name] = value
    return lists, problems


def _wrong_in_lists(
    schema: type[Config], config: Mapping[str, Any], lists: Mapping[str, list[Any]]
) -> dict[str, str]:
    """Try every value once, so that one refusal names every wrong setting."""
    wrong: dict[str, str] = {}
    for place in range(max(map(len, lists.values()), default=0)):
        values = {name: each[place % len(each)] for name, each in lists.items()}
        try:
            _validated(schema, with_changes(config, values))
        except ConfigError as error:
            wrong = {name: cause for name, cause in error.problems.items() if name in lists} | wrong
    return wrong


def _validated(schema: type[Config], config: Mapping[str, Any]) -> Config:
    try:
        return schema.model_validate(_untyped(schema, config))
    except ValidationError as error:
        raise ConfigError(dict(_explain(schema, detail) for detail in error.errors()[::-1])) from None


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
