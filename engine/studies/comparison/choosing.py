"""Which groups are asked for, and what each is tested against."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.errors import InputError
from engine.studies.comparison.groups import Entry, varying

MOST_GROUPS = 40
FEW_GROUPS = 8  # Beyond it, like is compared with like unless another reference is asked for.


class Choice(NamedTuple):
    """`reference` is a group's key; or "PART=VALUE", and each meets the one that differs only in that."""

    groups: list[Entry]
    reference: str

    def reference_of(self, entry: Entry) -> Entry | None:
        part, is_part, value = self.reference.partition("=")
        if not is_part:
            return next(each for each in self.groups if each.key == self.reference)
        return next((each for each in self.groups if each.parts == entry.parts | {part: value}), None)


def choose(offered: Sequence[Entry], keys: Collection[str], reference: str) -> Choice:
    """A reference that is not among the chosen groups gives way to the usual one."""
    groups = [entry for entry in offered if entry.key in keys] or list(offered[:MOST_GROUPS])
    if len(groups) > MOST_GROUPS:
        raise InputError(f"{len(groups)} groups are too many for one comparison; the limit is {MOST_GROUPS}")
    if reference not in {*like_with_like(groups), *(entry.key for entry in groups)}:
        own_parts = dict(groups[0].sample.group.parts)
        settings = (key for key, (part, _) in like_with_like(groups).items() if part not in own_parts)
        reference = next(settings, groups[0].key) if len(groups) > FEW_GROUPS else groups[0].key
        if (
            len({entry.sample.scale.world for entry in groups}) > 1
        ):  # Each needs a reference in its own world.
            within = (key for key, (part, _) in like_with_like(groups).items() if part != "World")
            reference = next(within, reference)
    return Choice(sorted(groups, key=lambda entry: entry.key != reference), reference)


def like_with_like(groups: Sequence[Entry]) -> dict[str, tuple[str, str]]:
    """The references that name a part and its value, where the groups also differ in something else."""
    parts = varying(groups)
    return {
        f"{part}={value}": (part, value)
        for part, values in parts.items()
        for value in values
        if len(parts) > 1 and _has_rival(groups, part, value)
    }


def _has_rival(groups: Sequence[Entry], part: str, value: str) -> bool:
    references = [entry.parts for entry in groups if entry.parts.get(part) == value]
    return any(entry.parts | {part: value} in references for entry in groups if entry.parts not in references)
