"""A comparison that is asked for by name, as the command line and Python do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.studies.comparison.choosing import choose, like_with_like
from engine.studies.comparison.comparison import Comparison, compared
from engine.studies.comparison.folders import Folder, FolderOutputs
from engine.studies.comparison.groups import Source
from engine.words import listing


def folder_source(number: int, path: Path) -> Source:
    folder = Folder(path)
    outputs = {condition: FolderOutputs(folder, condition) for condition in folder.study.conditions()}
    return Source(number, path.resolve().name, folder.study, outputs)


def asked_for(
    sources: Sequence[Source], measure: str, groups: Sequence[str], reference: str, names: Mapping[str, str]
) -> Comparison:
    """A group or a reference is a group's name, or PART=VALUE. `names` has new names by the old."""
    whole = compared(sources, measure)
    keys = {key for each in groups for key in _matching(whole, each)}
    choice = choose(whole.offered, keys, "")
    if reference:
        known = {whole.names[entry.key]: entry.key for entry in choice.groups}
        known |= {key: key for key in like_with_like(choice.groups)}
        key = next((key for name, key in known.items() if _is_same(name, reference)), None)
        among = [entry.key for entry in choice.groups if entry.key in _matching(whole, reference)]
        if not key and len(among) != 1:
            raise _unknown("reference", reference, list(known))
        choice = choose(whole.offered, keys, key or among[0])
    if unknown := names.keys() - whole.names.values():
        raise _unknown("group", min(unknown), list(whole.names.values()))
    return replace(whole, choice=choice, renamed=names)


def _matching(whole: Comparison, wanted: str) -> list[str]:
    found = [key for key, name in whole.names.items() if _is_same(name, wanted)] or [
        entry.key
        for entry in whole.offered
        if any(_is_same(f"{part}={value}", wanted) for part, value in entry.parts.items())
    ]
    if not found:
        parts = [f"{part}={value}" for part, values in whole.parts.items() for value in values]
        raise _unknown("group", wanted, [*parts, *whole.names.values()])
    return found


def _is_same(name: str, typed: str) -> bool:
    return "".join(name.casefold().split()) == "".join(typed.casefold().split())


def _unknown(noun: str, name: str, known: Sequence[str]) -> InputError:
    offered = listing([f"“{each}”" for each in known], "or", most=20)
    return InputError(f"There is no {noun} “{name:.100}”. Choose {offered}.")
