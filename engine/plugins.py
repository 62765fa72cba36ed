"""Registries of worlds, searches and learners, which installed packages add to. See docs/plug-ins.md."""

import inspect
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import entry_points
from typing import Any, Generic, NamedTuple, TypeVar

from engine.errors import InputError
from engine.keywords import as_keyword
from engine.settings import Settings

EntryT = TypeVar("EntryT")
Offer = tuple[str, Callable[[], Any]]  # Where it comes from, and what imports it.
_LOADING = threading.RLock()


class Problem(NamedTuple):
    noun: str
    origin: str
    cause: str

    def __str__(self) -> str:
        return f"The {self.noun} {self.origin} is broken: {self.cause}"


class Registry(Mapping[str, type[EntryT]], Generic[EntryT]):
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
        self.noun, self._group, self._base, self._check, self._more = noun, group, base, check, more
        self.built_in: Mapping[str, type[EntryT]] = {entry.name: entry for entry in built_in}
        self.origins: dict[str, str] = {}  # Of the plug-ins that work.
        self._problems: list[Problem] = []
        self._found: dict[str, type[EntryT]] | None = None

    def __getitem__(self, name: str) -> type[EntryT]:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._entries))

    def __len__(self) -> int:
        return len(self._entries)

    def named(self, name: str) -> type[EntryT]:
        if entry := self.get(as_keyword(str(name))):
            return entry
        raise InputError(f"There is no {self.noun} {name!r:.60}. Choose from {', '.join(self)}.")

    @property
    def problems(self) -> list[Problem]:
        return self._problems if self._entries else []

    def refuse(self, name: str, cause: str) -> None:
        del self._entries[name]
        self._problems.append(Problem(self.noun, self.origins.pop(name), cause))

    def warm_up(self, use: Callable[[type[EntryT]], object]) -> None:
        """A plug-in that fails is reported, but stays, so that every process knows the same names."""
        for name, entry in self.items():
            if name in self.built_in:
                use(entry)
            else:
                with self._reporting(self.origins[name], "warming up, "):
                    use(entry)

    @property
    def _entries(self) -> dict[str, type[EntryT]]:
        with _LOADING:
            if self._found is None:
                self._found = dict(self.built_in)
                for origin, load in self._offers():
                    with self._reporting(origin):
                        self._add(load(), origin)
            return self._found

    def _offers(self) -> Iterator[Offer]:
        with self._reporting("list of plug-ins"):
            for point in sorted(entry_points(group=self._group), key=lambda each: (each.name, each.value)):
                yield f"{point.name} ({point.value})", point.load
            yield from self._more()

    def _add(self, entry: Any, origin: str) -> None:
        if not (isinstance(entry, type) and issubclass(entry, self._base)):
            raise InputError(f"it must be a subclass of {self._base.__name__}, not {entry!r:.80}")
        if inspect.isabstract(entry):
            raise InputError(f"it lacks {', '.join(sorted(vars(entry)['__abstractmethods__']))}")
        name = getattr(entry, "name", None)
        if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name)):
            raise InputError(f"its name must be up to 40 small letters, digits, _ or -, not {name!r:.60}")
        if name in self:
            raise InputError(f"there is already a {self.noun} named {name}")
        settings_type_of(entry)().model_dump_json()
        self._check(entry)
        self._entries[name], self.origins[name] = entry, origin

    @contextmanager
    def _reporting(self, origin: str, when: str = "") -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            problem = Problem(self.noun, origin, when + " ".join(cause.split())[:400])
            if problem not in self._problems:
                self._problems.append(problem)


def settings_type_of(entry: Any) -> type[Settings]:
    """A world is its own settings."""
    kind = entry if issubclass(entry, Settings) else entry.settings_type
    if not (isinstance(kind, type) and issubclass(kind, Settings)):
        raise InputError("its settings_type must be a subclass of Settings")
    return kind


def check_described(entry: Any) -> None:
    for name in ("label", "about"):
        if not isinstance(getattr(entry, name, None), str):
            raise InputError(f"it needs the text `{name}`")
