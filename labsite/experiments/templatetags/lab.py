"""Tags and filters that every template has."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.conf import settings

from engine.studies.study import Study
from labsite.experiments.scope import Scope
from labsite.installation import COMMAND

register = template.Library()


@register.simple_tag
def own_url(scope: Scope, view: str, *args: object) -> str:
    return scope.own_url(view, *args)


@register.simple_tag
def lab_path() -> str:
    """The path that the lab is published under, with no slash at the end. Mostly empty."""
    return settings.PUBLIC_PATH


@register.simple_tag
def lab_command() -> str:
    return COMMAND


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


@register.filter
def at(mapping: Mapping[str, object], key: str) -> object:
    return mapping.get(key, "") if mapping else ""


@register.filter
def paired(first: Iterable[object], second: Iterable[object]) -> list[tuple[object, object]]:
    return list(zip(first, second, strict=False))


@register.filter
def sentences(text: str) -> list[str]:
    return re.split(r"(?<=\.) (?=[A-Z])", text)


@register.filter
def may_stop_early(study: Study[Any]) -> bool:
    """Estimates are of whole budgets, which a run that ends once it is perfect does not use up."""
    return any(getattr(each.config, "stop_when_perfect", False) for each in study.conditions().values())
