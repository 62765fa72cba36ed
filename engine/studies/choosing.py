"""Configs that choose from registries, and so have a group of settings for each entry."""

from copy import copy
from functools import cache, partial
from typing import Any, Literal

from pydantic import AfterValidator, create_model

from engine.plugins import settings_type_of
from engine.settings import Settings
from engine.studies.study import Config


@cache
def complete(schema: type[Config]) -> type[Config]:
    """The schema with its groups. It is made at first use, which is when plug-ins are imported."""
    if not schema.registries:
        return schema
    groups: dict[str, Any] = {}
    choices: dict[str, Any] = {}
    for setting, registry in schema.registries.items():
        for name, entry in registry.items():
            if name in {"preset", *groups, *schema.model_fields} or hasattr(schema, name):
                registry.refuse(name, f"the name {name} has another meaning in a config")
            else:
                groups[name] = settings_type_of(entry), settings_type_of(entry)()
        names: Any = tuple(registry)
        in_order = AfterValidator(partial(_in_order, names))
        field = copy(schema.model_fields[setting])
        field.metadata = [*field.metadata, in_order]
        choices[setting] = tuple[Literal[names], ...], field  # type: ignore[valid-type]
    # As a later base, the groups come first among the fields. That order numbers a sweep's conditions.
    bases = schema, create_model("Groups", __base__=_Groups, **groups)
    return create_model(schema.__name__, __base__=bases, __doc__=schema.__doc__, **choices)


def _in_order(names: tuple[str, ...], chosen: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names if name in chosen)


class _Groups(Settings):
    def __reduce__(self) -> tuple[Any, ...]:
        """Another process makes the class, and the groups' classes, for itself."""
        own = {name: each.model_dump() if isinstance(each, Settings) else each for name, each in self}
        return _rebuilt, (type(self).__bases__[0], own)


def _rebuilt(schema: type[Config], values: dict[str, Any]) -> Config:
    return complete(schema).model_validate(values)
