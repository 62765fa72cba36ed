"""Configs that choose from registries, and so have a group of settings for each entry."""

from collections.abc import Mapping
from copy import copy
from functools import cache, lru_cache, partial
from typing import Any, Literal, cast

from pydantic import AfterValidator, create_model

from engine.plugins import settings_type_of
from engine.settings import Settings
from engine.studies.study import Config


@cache
def complete(schema: type[Config]) -> type[Config]:
    """The schema with its groups. It is made at first use, which is when plug-ins are imported."""
    taken = {name for registry in schema.registries.values() for name in registry.built_in}
    for registry in schema.registries.values():
        for name in [name for name in registry if name not in registry.built_in]:
            if name in taken or is_reserved(name, schema):
                registry.refuse(name, f"the name {name} has another meaning in a config")
            taken.add(name)
    return _with_groups(schema, {}) if schema.registries else schema


def is_reserved(name: str, schema: type[Config]) -> bool:
    return name in {"preset", "plug_ins", "name", "set", *schema.model_fields} or hasattr(schema, name)


@lru_cache(maxsize=64)
def with_stand_ins(schema: type[Config], *stand_ins: Any) -> type[Config]:
    return _with_groups(schema, {each.name: each for each in stand_ins}) if stand_ins else complete(schema)


def _with_groups(schema: type[Config], stand_ins: Mapping[str, Any]) -> type[Config]:
    groups: dict[str, Any] = {}
    choices: dict[str, Any] = {}
    for setting, registry in schema.registries.items():
        entries = {**registry} | {
            name: each for name, each in stand_ins.items() if each.noun == registry.noun
        }
        names = registry.in_order(entries)
        for name in names:
            groups[name] = settings_type_of(entries[name]), settings_type_of(entries[name])()
        field = copy(schema.model_fields[setting])
        field.metadata = [*field.metadata, AfterValidator(partial(_in_order, names))]
        choices[setting] = tuple[Literal[names], ...], field  # type: ignore[valid-type]
    # As a later base, the groups come first among the fields. That order numbers a sweep's conditions.
    bases: Any = schema, create_model("Groups", __base__=_Groups, **groups)
    own: Any = {"__base__": bases, "__doc__": schema.__doc__, **choices}
    made = cast(type[Config], create_model(schema.__name__, **own))
    made.stand_ins = stand_ins
    return made


def _in_order(names: tuple[str, ...], chosen: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names if name in chosen)


class _Groups(Settings):
    def __reduce__(self) -> tuple[Any, ...]:
        """Another process makes the class, and the groups' classes, for itself."""
        own = {name: each.model_dump() if isinstance(each, Settings) else each for name, each in self}
        return _rebuilt, (type(self).__bases__[0], own)


def _rebuilt(schema: type[Config], values: dict[str, Any]) -> Config:
    return complete(schema).model_validate(values)
