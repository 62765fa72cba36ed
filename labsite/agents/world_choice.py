"""Choosing a world and its settings in an address or a form, as in ?world=nback&nback.back=5."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from django.http import QueryDict

from engine.playing.world import World
from engine.tartarus.world import Tartarus
from engine.validation import validated
from engine.worlds.registry import WORLDS
from labsite.experiments.form_layout import Input, inputs_of, marks, typed_values


class Choice(NamedTuple):
    """Its settings are as typed, and may be wrong."""

    kind: type[World]
    typed: Mapping[str, Any]

    @classmethod
    def read(cls, query: QueryDict) -> Self:
        """Only a form, which sends all its other settings, means "none" by sending no tick."""
        kind, own = WORLDS.named(query.get("world") or Tartarus.name), QueryDict(mutable=True)
        for key, values in query.lists():
            if key.startswith(f"{kind.name}."):
                own.setlist(key.removeprefix(f"{kind.name}."), values)
        unknown = {name: own[name] for name in own if name not in kind.model_fields}
        return cls(kind, typed_values(kind, own, "whole" in query) | unknown)

    def world(self) -> World:
        return validated(self.kind, self.typed)

    def context(self, offered: Iterable[type[World]], problems: Mapping[str, str] = {}) -> dict[str, Any]:
        """For agents/worlds.html and agents/settings.html."""
        name, wrong = self.kind.name, marks(list(self.kind.model_fields), problems)
        return {
            "world_name": name,
            "world_title": self.kind.title(),
            "tabs": [(each.name, each.title(), _query(each, [])) for each in offered],
            "inputs": inputs_of(self.kind, self.typed, f"{name}."),
            "marks": {f"{name}.{setting}": cause for setting, cause in wrong.items()},
        }


def changed_inputs(world: World) -> list[Input]:
    inputs = inputs_of(type(world), world.model_dump(mode="json"), f"{world.name}.")
    return [each for each in inputs if not each.is_default]


def as_query(world: World) -> str:
    return _query(type(world), changed_inputs(world))


def _query(kind: type[World], inputs: Iterable[Input]) -> str:
    named = {} if kind.is_default else {"world": kind.name}
    return urlencode(named | {each.name: each.value for each in inputs}, doseq=True)
