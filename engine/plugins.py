"""Registries of worlds, searches and learners, which installed packages add to. See docs/plug-ins.md."""

import inspect
import re
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from engine.editable import prefer_editable_installs
from engine.errors import InputError
from engine.keywords import as_keyword
from engine.settings import Settings, declared_settings
from engine.validation import validated

Offer = tuple[str, Callable[[], Any]]  # Where it comes from, and what imports it.
NAME = r"[a-z][a-z0-9_-]{0,39}"
MOST_VERSION = 9999
_LOADING = threading.RLock()

# Now, since a child process may unpickle a plug-in's world before it reads any registry.
prefer_editable_installs()


class Problem(NamedTuple):
    noun: str
    origin: str
    cause: str

    def __str__(self) -> str:
        return f"The {self.noun} {self.origin} is broken: {self.cause}"


class Registry[EntryT](Mapping[str, type[EntryT]]):
    """Classes by name: ours, and then the plug-ins.

    Those are imported at first use. They import our modules, so none of those may use it as it is imported.
    """

    def __init__(
        self,
        noun: str,
        group: str,
        base: type[Any],
        built_in: Iterable[type[Any]],
        check: Callable[[Any], object],
        more: Callable[[], Iterable[Offer]] = tuple,
    ) -> None:
        self.noun, self._group, self.base, self.check, self._more = noun, group, base, check, more
        self.built_in: Mapping[str, type[EntryT]] = {entry.name: entry for entry in built_in}
        self.origins: dict[str, str] = {}  # Of the plug-ins that work.
        self._problems: list[Problem] = []
        self.failed_to_warm: list[Problem] = []
        self._found: dict[str, type[EntryT]] | None = None

    def __getitem__(self, name: str) -> type[EntryT]:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.in_order(self._entries))

    def __len__(self) -> int:
        return len(self._entries)

    def in_order(self, names: Iterable[str]) -> tuple[str, ...]:
        """Plug-ins go by name, so that installing or removing one changes the order of no others."""
        return *self.built_in, *sorted({*names} - self.built_in.keys())

    def absence(self, name: str, version: int) -> str:
        """Why an experiment that was made with this entry cannot have it."""
        if (present := getattr(self.get(name), "version", None)) is None:
            return f"it was made with the {self.noun} {name}, which is not installed here or is broken"
        if present == version:
            return f"it was made with settings that the {self.noun} {name} no longer takes"
        return f"it was made with version {version} of the {self.noun} {name}, and this lab has {present}"

    def named(self, name: str) -> type[EntryT]:
        if entry := self.get(as_keyword(str(name))):
            return entry
        raise InputError(f"There is no {self.noun} {name!r:.60}. Choose from {', '.join(self)}.")

    @property
    def problems(self) -> list[Problem]:
        return [*self._problems, *self.failed_to_warm] if self._entries else []

    def refuse(self, name: str, cause: str) -> None:
        del self._entries[name]
        self._problems.append(Problem(self.noun, self.origins.pop(name), cause))

    def warm_up(self, use: Callable[[type[EntryT]], object]) -> None:
        """A plug-in that fails is reported, but stays, so that every process knows the same names."""
        for name, entry in self.items():
            if name in self.built_in:
                use(entry)
            else:
                with self._reporting(self.origins[name], self.failed_to_warm, "in warming up, "):
                    use(entry)

    @property
    def _entries(self) -> dict[str, type[EntryT]]:
        with _LOADING:
            if self._found is None:
                self._found = dict(self.built_in)
                for origin, load in self._offers():
                    with self._reporting(origin, self._problems):
                        self._add(load(), origin)
            return self._found

    def _offers(self) -> Iterator[Offer]:
        with self._reporting("list of plug-ins", self._problems):
            for point in sorted(entry_points(group=self._group), key=lambda each: (each.name, each.value)):
                yield f"{point.name} ({point.value})", point.load
            yield from self._more()

    def _add(self, entry: Any, origin: str) -> None:
        if not (isinstance(entry, type) and issubclass(entry, self.base)):
            raise InputError(f"it must be a subclass of {self.base.__name__}, not {entry!r:.80}")
        if inspect.isabstract(entry):
            raise InputError(f"it lacks {', '.join(sorted(vars(entry)['__abstractmethods__']))}")
        name = getattr(entry, "name", None)
        if not (isinstance(name, str) and re.fullmatch(NAME, name)):
            raise InputError(f"its name must be up to 40 small letters, digits, _ or -, not {name!r:.60}")
        if name in self:
            raise InputError(f"there is already a {self.noun} named {name}")
        if not (type(version := getattr(entry, "version", None)) is int and 1 <= version <= MOST_VERSION):
            raise InputError(f"its version must be a whole number from 1 to {MOST_VERSION}")
        _check_settings(settings_type_of(entry))
        self.check(entry)
        self._entries[name], self.origins[name] = entry, origin

    @contextmanager
    def _reporting(self, origin: str, problems: list[Problem], when: str = "") -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            problems.append(Problem(self.noun, origin, when + " ".join(cause.split())[:400]))


def settings_type_of(entry: Any) -> type[Settings]:
    """A world is its own settings."""
    kind = entry if issubclass(entry, Settings) else entry.settings_type
    if not (isinstance(kind, type) and issubclass(kind, Settings)):
        raise InputError("its settings_type must be a subclass of Settings")
    return kind


def _check_settings(schema: type[Settings]) -> None:
    """A form sends every group as text, so one that cannot take its own defaults would spoil it for all."""
    hash(usual := schema())
    values = usual.model_dump(mode="json")
    for name, _ in declared_settings(schema):
        value = values.get(name)
        values[name] = (
            "" if value is None else ", ".join(map(str, value)) if type(value) is list else str(value)
        )
    try:
        validated(schema, values)
    except InputError as error:
        raise InputError(f"a form cannot hold its default settings: {error}") from None


def check_described(entry: Any) -> None:
    for name in ("label", "about"):
        if not isinstance(getattr(entry, name, None), str):
            raise InputError(f"it needs the text `{name}`")


@contextmanager
def naming_plug_ins(*used: tuple[Any, Registry[Any]]) -> Iterator[None]:
    """An error in a plug-in's run fails that run alone, and says where in the plug-in it arose."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        plugged = {
            f"{registry.noun} {entry.name}": type(entry).__module__.partition(".")[0]
            for entry, registry in used
            if entry.name not in registry.built_in
        }
        if not plugged:
            raise
        culprits, place = list(plugged), ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            package = frame.f_globals.get("__name__", "").partition(".")[0]
            if package != "engine" and (own := [name for name in plugged if plugged[name] == package]):
                culprits, place = own, f" in {Path(frame.f_code.co_filename).name}, line {line}"
        culprit = " or ".join(culprits)
        cause = " ".join(str(error).split())[:400]
        raise InputError(f"The {culprit} raised {type(error).__name__}{place}: {cause}") from error
