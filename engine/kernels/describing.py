"""What one function, class or module attribute holds, in words that are the same in every process.

It is read from the live objects, so neither the form of an import nor the place of a file matters.
"""

import dis
import hashlib
import sys
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from importlib.util import resolve_name
from types import CellType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

# These are known by name and version. All other code is "ours", a plug-in's too, and is read.
LIBRARIES = {"numba", "llvmlite", "numpy", "scipy", "networkx", "pydantic", "pydantic_core"}
CACHE = "engine.kernels.caching"  # Reached through the `kernel` decorator, but no part of any kernel.
MOST_WORDS = 200_000


class UncacheableError(Exception):
    """No key can be trusted to stand for the kernel."""


class Attribute(NamedTuple):
    module: ModuleType
    name: str


def is_library(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    return package in LIBRARIES or package in sys.stdlib_module_names or module == CACHE


def is_ours(value: object) -> bool:
    """Whether it is a function or a class from outside the libraries."""
    if isinstance(value, FunctionType):
        return not is_library(value.__globals__.get("__name__"))  # `wraps` overwrites `__module__`.
    return isinstance(value, type) and not is_library(value.__module__)


class Description:
    """Plain values are spelled out in `words`. Our functions and classes are only named, and go in `uses`."""

    def __init__(self, subject: object) -> None:
        self.words: list[str] = []
        self.uses: list[object] = []
        self.modules: list[ModuleType] = []
        self.names: set[str] = set()  # Any of these may be looked up in any module that the code reaches.
        self._open: list[int] = []
        if isinstance(subject, Attribute):
            self._add(subject.module.__name__, subject.name, vars(subject.module)[subject.name])
        elif isinstance(subject, FunctionType) and is_ours(subject):
            self._add_function(subject)
        elif isinstance(subject, type) and is_ours(subject):
            members = {name: each for name, each in vars(subject).items() if _is_member(name, each)}
            self._add(subject.__bases__, members)
        else:
            self._add(subject)

    def _add_function(self, function: FunctionType) -> None:
        codes = list(_nested(function.__code__))
        names = dict.fromkeys(name for code in codes for name in code.co_names)
        self.names.update(names)
        self._add(function.__code__, function.__defaults__, function.__kwdefaults__, function.__closure__)
        self._add(
            vars(function),
            {name: function.__globals__[name] for name in names if name in function.__globals__},
        )
        for name in (name for code in codes for name in _imports(code) if not is_library(name)):
            with suppress(Exception):  # It is no module, or Numba will meet the same error and report it.
                name = resolve_name(name, function.__globals__.get("__package__"))
                self._add(import_module(name), import_module(name.partition(".")[0]))
        if "globals" in names:
            self._add(sys.modules.get(function.__module__))
        if names.keys() & {"getattr", "vars", "globals"}:  # It may compute a name, so any may be the one.
            self.names.update(name for module in self.modules for name in vars(module))

    def _add(self, *values: Any) -> None:
        if len(self.words) > MOST_WORDS:
            raise UncacheableError
        for value in values:
            if value is None or type(value) in (bool, int, float, complex, bytes, str):
                self.words.append(repr(value))
                if isinstance(value, str):
                    self.names.add(value)
            elif isinstance(value, LazyImportType):
                self._add(value.resolve())
            elif isinstance(value, ModuleType):
                self._add_name(value.__name__, "")
                if not is_library(value.__name__):
                    self.modules.append(value)
            elif id(value) in self._open:
                self.words.append(f"again {self._open.index(id(value))}")
            else:
                self._open.append(id(value))
                self.words.append("(")
                self._add_compound(value)
                self.words.append(")")
                self._open.pop()

    def _add_compound(self, value: Any) -> None:
        if not isinstance(value, FunctionType | type):
            self._add(type(value), *_contents(value))
            return
        self._add_name(value.__module__, value.__qualname__)
        self.names.add(value.__name__)
        if is_ours(value):
            self.uses.append(value)
        elif isinstance(value, FunctionType):
            self._add(value.__closure__)  # A library's decorator may hold a function of ours.

    def _add_name(self, module: str | None, name: str) -> None:
        package = (module or "").partition(".")[0]
        version = sys.modules[package].__version__ if package in LIBRARIES else ""
        self.words.append(f"{module} {version} {name}")


def _contents(value: Any) -> list[Any]:
    match value:
        case tuple() | list():
            return list(value)
        case set() | frozenset():
            return sorted(value, key=lambda each: Description(each).words)
        case Mapping():
            return [each for item in value.items() for each in item]
        case CodeType():  # Without its file and its line numbers.
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_flags
            names = " ".join((*value.co_names, "|", *value.co_varnames, "|", *value.co_freevars))
            return [repr(arguments), names, value.co_code, value.co_exceptiontable, *value.co_consts]
        case CellType():
            with suppress(ValueError):
                return [value.cell_contents]
            return []
        case np.ndarray() | np.generic() if not value.dtype.hasobject:
            return [value.dtype, value.shape, value.strides, hashlib.sha256(value.tobytes()).digest()]
        case np.dtype() | ir.Type():
            return [str(value)]
        case types.Type():
            return [value.key]
        case Dispatcher():
            return [value.py_func, value.targetoptions, value.locals]
        case _Intrinsic():
            return [value._defn, value._prefer_literal, value._ctor_kwargs]
        case weakref.ref():
            return [value()]
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
    if hasattr(value, "__wrapped__"):  # Static, class and cached methods.
        return [value.__wrapped__]
    with suppress(Exception):  # What cannot be pickled, such as a lock, is no constant in compiled code.
        state = value.__reduce_ex__(4)
        if isinstance(state, str):
            return [getattr(value, "__module__", None), state]
        return [list(each) if isinstance(each, Iterator) else each for each in state]
    return []


def _is_member(name: str, value: object) -> bool:
    """Methods and constants, but not what Python notes about a class, such as the line that it is on."""
    if name.startswith("__annotate"):
        return False
    return not name.startswith("__") or isinstance(value, FunctionType | staticmethod | classmethod)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _imports(code: CodeType) -> Iterator[str]:
    """The modules that the code may import when it runs, as an overload can."""
    if {"import_module", "__import__"} & set(code.co_names):
        yield from (each for each in code.co_consts if isinstance(each, str) and each)
    if dis.opmap["IMPORT_NAME"] in code.co_code[::2]:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                yield (module := "." * level.argval + step.argval)
                yield from (f"{module}{'.' if step.argval else ''}{name}" for name in members.argval or ())
