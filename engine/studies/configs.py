"""From presets, TOML files and typed settings to a validated study, and back to TOML."""

import copy
import itertools
import math
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any, get_origin

import tomli_w

from engine.errors import ConfigError, InputError
from engine.names import swept_sets, takes_names
from engine.settings import declared_settings
from engine.studies.arena.config import ArenaConfig
from engine.studies.choosing import with_stand_ins
from engine.studies.commas import doubt_about
from engine.studies.presets import PRESETS
from engine.studies.registry import STUDIES
from engine.studies.study import Config, Study
from engine.studies.sweep import Sweep
from engine.studies.used import NOTES, stored_config
from engine.validation import validated
from engine.words import listing

MOST_CONDITIONS = 200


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
    return tomli_w.dumps(_without_nulls(stored_config(study)))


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


def make_study(config: Mapping[str, Any], stand_ins: Iterable[Any] = ()) -> Study[Any]:
    """Validate a config. Any value may be text, as typed in a form or on the command line.

    A list, in a setting that takes one value, makes a sweep; but in an arena's world it makes several tasks.
    """
    name = str(config.get("study", "")).lower()
    if name not in STUDIES:
        raise ConfigError(
            {"study": f"name a study ({', '.join(STUDIES)}) or a preset ({', '.join(PRESETS)})"}
        )
    kind, schema = STUDIES[name], with_stand_ins(STUDIES[name].config_type, *stand_ins)
    noted = config[NOTES] if isinstance(config.get(NOTES), dict) else {}
    absent = [each for each in noted if schema.registries and each not in schema.model_fields]
    config = {each: value for each, value in config.items() if each not in (NOTES, *absent)} | {"study": name}
    lists, problems = _listed(schema, config)
    tasks = _task_lists(schema, lists)
    lists = {name: values for name, values in lists.items() if name not in tasks}
    config = with_changes(config, {name: values[0] for name, values in tasks.items()})
    if (count := math.prod(map(len, lists.values()))) > MOST_CONDITIONS:
        raise ConfigError(
            problems or {"": f"the lists make {count:,} conditions; the limit is {MOST_CONDITIONS}"}
        )
    settings = {name.partition(".")[0] for name, _ in declared_settings(schema)}
    data = schema.model_fields.keys() - settings
    configs: list[Config] = []
    try:
        for values in itertools.product(*lists.values()):
            made = validated(schema, with_changes(config, dict(zip(lists, values, strict=True))))
            config |= {name: getattr(made, name) for name in data}  # Validate mazes only once.
            made = made.with_tasks(tasks) if isinstance(made, ArenaConfig) else made
            if made not in configs:
                configs.append(made)
    except ConfigError as error:
        without_data = {name: value for name, value in config.items() if name in settings}
        problems = {**_wrong_in_lists(schema, without_data, lists | tasks), **error.problems, **problems}
    if problems:
        lacking = {NOTES: f"it was made with {listing(absent)}, which this lab lacks"} if absent else {}
        raise ConfigError(lacking | problems)
    swept = [each for each in lists if len({made.value_of(each) for made in configs}) > 1]
    if swept and not kind.measure:
        raise ConfigError({swept[0]: "takes one value in this study"})
    return Sweep(configs[0], swept, [kind(made) for made in configs]) if swept else kind(configs[0])


def _listed(schema: type[Config], config: Mapping[str, Any]) -> tuple[dict[str, list[Any]], dict[str, str]]:
    """The values of each swept setting, and what is wrong with any list as a whole."""
    lists: dict[str, list[Any]] = {}
    problems = {}
    for name, field in declared_settings(schema):
        group, _, inner = name.rpartition(".")
        holder = config.get(group) if group else config
        value = holder.get(inner) if isinstance(holder, dict) else None
        if field.annotation is str:
            continue
        if takes_names(field):
            lists |= {name: sets} if (sets := swept_sets(value)) else {}
        elif isinstance(value, str) and (doubt := doubt_about(field, value)):
            problems[name] = doubt
        elif get_origin(field.annotation) is not tuple:
            if isinstance(value, str) and "," in value:
                value = [item.strip() for item in value.split(",") if item.strip()]
            if value == []:
                problems[name] = "choose at least one"
            elif isinstance(value, list):
                lists[name] = value
    return lists, problems


def _task_lists(schema: type[Config], lists: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    if not issubclass(schema, ArenaConfig):
        return {}
    if len(lists.get("lists", ())) > 1:
        raise ConfigError({"lists": "takes one value, since all conditions have the same tasks"})
    return {name: values for name, values in lists.items() if schema.makes_tasks(name)}


def _wrong_in_lists(
    schema: type[Config], config: Mapping[str, Any], lists: Mapping[str, list[Any]]
) -> dict[str, str]:
    """Try every value once, so that one refusal names every wrong setting."""
    wrong: dict[str, str] = {}
    for place in range(max(map(len, lists.values()), default=0)):
        values = {name: each[place % len(each)] for name, each in lists.items()}
        try:
            validated(schema, with_changes(config, values))
        except ConfigError as error:
            wrong = {name: cause for name, cause in error.problems.items() if name in lists} | wrong
    return wrong
