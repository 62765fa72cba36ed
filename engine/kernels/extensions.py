"""What our code has taught Numba: overloads, operators, types. A kernel uses these without naming them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple

from numba import types
from numba.core import datamodel, imputils, pythonapi
from numba.core.typing import templates

from engine.kernels.describing import is_ours

TYPING, LOWERING = templates.builtin_registry, imputils.builtin_registry
FOR_TYPES = datamodel.default_manager._handlers, pythonapi._boxers.functions, pythonapi._unboxers.functions


class Extension(NamedTuple):
    target: Any  # A function, an operator, an attribute's name or a class of types. None for a cast.
    definition: tuple[Any, ...]


def extensions() -> list[Extension]:
    """Ours, in the order in which they were registered."""
    registries = [*vars(TYPING).values(), *vars(LOWERING).values(), *FOR_TYPES]
    return _ours(sum(map(len, registries)))


@lru_cache(1)
def _ours(_registered: int) -> list[Extension]:
    """Numba has thousands of its own, so they are sifted again only when there are more."""
    return [each for each in _all() if is_ours(each.target) or _holds_ours(each.definition[0])]


def _all() -> Iterator[Extension]:
    typed = [
        each for _, kind in TYPING.globals if isinstance(kind, types.Function) for each in kind.templates
    ]
    for template in dict.fromkeys([*TYPING.functions, *TYPING.attributes, *typed]):
        members = vars(template)
        target = members.get("_attr", getattr(template, "key", None))
        if "_overload_func" in members:
            options = members.get("_jit_options"), template._inline.value, template.prefer_literal
            yield Extension(target, (template._overload_func, template.key, options))
        else:
            written = next(filter(is_ours, template.__mro__), members.get("generic"))
            yield Extension(target, (written,))
    for lower, target, kinds in (*LOWERING.functions, *LOWERING.getattrs, *LOWERING.setattrs):
        if lower is not target:  # Compiling a call to an intrinsic registers its code under itself.
            yield Extension(target, (lower, kinds))
    for definition in (*LOWERING.casts, *LOWERING.constants):
        yield Extension(None, definition)
    for registry in FOR_TYPES:
        for kind, handler in registry.items():
            yield Extension(kind, (handler,))


def _holds_ours(written: object) -> bool:
    """Numba wraps some of what it is given in a closure."""
    if isinstance(written, FunctionType):
        for cell in written.__closure__ or ():
            with suppress(ValueError):  # The cell is empty.
                if is_ours(cell.cell_contents):
                    return True
    return is_ours(written)
