"""A setting whose one value is a set of names. Commas part the names, so a sweep parts sets by semicolons."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, NewType, get_args

from pydantic import AfterValidator
from pydantic.fields import FieldInfo

from engine.errors import InputError
from engine.words import listing

Name = NewType("Name", str)


class Names(tuple[Name, ...]):
    """As typed: "all", "none", some names, or "all but" some."""

    def __str__(self) -> str:
        return " ".join(self)

    @classmethod
    def of(cls, words: Sequence[str]) -> Names:
        """The same set, typed in any order or case, gives the same."""
        words = " ".join(words).replace(",", " ").lower().split()
        if not words:
            raise ValueError("name some, or write all or none")
        head = ["all", "but"] if words[:2] == ["all", "but"] and words[2:] else []
        return cls(map(Name, head + sorted({*words[len(head) :]})))

    def among(self, known: Sequence[str], noun: str) -> list[str]:
        """Those of `known` that it names, in their order."""
        if self in (("all",), ("none",)):
            return list(known) if self == ("all",) else []
        is_inverted = self[:2] == ("all", "but") and len(self) > 2
        named = {*self[2 * is_inverted :]}
        if unknown := sorted(named - {each.lower() for each in known}):
            raise InputError(f"there is no {noun} {unknown[0]!r:.40}. Choose from {listing(known, 'or')}")
        return [each for each in known if (each.lower() in named) != is_inverted]


ALL = Names.of(["all"])
if TYPE_CHECKING:
    NameSet = Names
else:
    NameSet = Annotated[tuple[Name, ...], AfterValidator(Names.of)]


def takes_names(field: FieldInfo) -> bool:
    return Name in get_args(field.annotation)


def swept_sets(value: Any) -> list[Any] | None:
    """The sets in a value that has several: text with semicolons, or a list of lists."""
    if isinstance(value, str):
        return [each for each in value.split(";") if each.strip()] or None if ";" in value else None
    is_nested = isinstance(value, list) and any(isinstance(each, list | tuple) for each in value)
    return value if is_nested else None
