"""A digest of all that a kernel's machine code depends on, for one signature.

Where it cannot be exact it takes in too much, which may cost a compilation but never runs old code.
"""

import hashlib
import operator
import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Any

import numba
from numba.core.registry import cpu_target

from engine.kernels.describing import Attribute, Description, UncacheableError, is_ours
from engine.kernels.extensions import Extension, extensions

MOST_DEPENDENCIES = 5000  # Our largest kernel has a few hundred. Past this, a whole library is being read.

_first_seen: dict[object, tuple[list[str], list[object]]] = {}


def compiler() -> str:
    """The versions, settings and processor that all machine code depends on."""
    settings = {
        name: value
        for name, value in vars(numba.config).items()
        if name.isupper() and isinstance(value, int | str) and "CACHE" not in name and "THREAD" not in name
    }
    versions = [sys.modules[name].__version__ for name in ("numba", "llvmlite", "numpy")]
    return repr((sys.version, versions, settings, cpu_target.target_context.codegen().magic_tuple()))


def kernel_key(kernel: object, arguments: Iterable[object]) -> str:
    try:
        reach = _Reach((kernel, *arguments))
        reach.complete()
    except RecursionError:
        raise UncacheableError from None
    digest = hashlib.sha256(compiler().encode())
    places = {identity: place for place, identity in enumerate(reach.found)}
    for subject, description in reach.found.values():
        if is_ours(subject) or isinstance(subject, Attribute):
            now = description.words, description.uses
            if _first_seen.setdefault(subject, now) != now:
                raise UncacheableError  # As in a notebook. Numba may hold helpers with the old value in them.
        digest.update(repr((description.words, [places[id(each)] for each in description.uses])).encode())
    return digest.hexdigest()[:32]


class _Reach:
    """Everything that can be reached from one value, in an order that is the same in every process."""

    def __init__(self, start: object) -> None:
        self.found: dict[int, tuple[Any, Description]] = {}
        self.names: set[str] = set()
        self.modules: dict[ModuleType, set[str]] = {}  # With the attributes that have been followed.
        self._follow(start)

    def complete(self) -> None:
        """Add what is reached by name or by type: the attributes of modules, and extensions of Numba."""
        known: list[Extension] = []
        classes: dict[int, set[int]] = {}
        count = 0
        while count < (count := len(self.found)):
            for module, followed in list(self.modules.items()):
                for name in sorted((self.names & vars(module).keys()) - followed):
                    followed.add(name)
                    if not name.startswith("__") or name == "__getattr__":
                        self._follow(Attribute(module, name))
            if known is not (known := extensions()):  # Following an import may have added some.
                classes = {id(each): _classes_in(each) for each in known if not is_ours(each.target)}
            applying = [each for each in known if self._applies(each, classes.get(id(each), set()))]
            # Modules are imported in any order, but each registers in its own.
            for extension in sorted(applying, key=_origin):
                self._follow(extension)

    def _applies(self, extension: Extension, classes: set[int]) -> bool:
        if is_ours(extension.target):
            return id(extension.target) in self.found
        if classes & self.found.keys():
            return True
        name = getattr(extension.target, "__name__", extension.target)
        if not isinstance(name, str) or getattr(operator, name, None) is extension.target:
            return not classes  # Operators and casts go unnamed, so only their types can rule them out.
        return name in self.names

    def _follow(self, start: object) -> None:
        waiting = [start]
        while waiting:
            if id(subject := waiting.pop()) in self.found:
                continue
            if len(self.found) >= MOST_DEPENDENCIES:
                raise UncacheableError
            description = Description(subject)
            self.found[id(subject)] = subject, description
            self.names |= description.names
            for module in description.modules:
                self.modules.setdefault(module, set())
            waiting += description.uses


def _classes_in(extension: Extension) -> set[int]:
    found = _Reach(extension.definition).found
    return {identity for identity, (subject, _) in found.items() if isinstance(subject, type)}


def _origin(extension: Extension) -> list[str]:
    uses = Description(extension.definition).uses
    return [each.__module__ for each in uses[:1]]
