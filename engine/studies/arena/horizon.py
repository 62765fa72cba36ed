"""The memory horizon: how far a world's knob can be turned before a learner stops mastering the task."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from engine.studies.arena.matrix import Standing, TaskRow
from engine.words import listing


class Horizon(NamedTuple):
    """In values of the knob. Nothing is said of those past one that has no result."""

    holds_to: float | None  # It masters this one, and all below.
    breaks_at: float | None  # The least that it does not master.
    recovers_at: tuple[float, ...] = ()  # Greater ones that it masters nonetheless.
    lacks: float | None = None  # The least with no result, if it has not broken by then.


def horizon_of(values: Sequence[float], mastered: Sequence[bool | None]) -> Horizon:
    """The values rise. None stands for no result."""
    held = len(list(takewhile(bool, mastered)))
    holds_to = values[held - 1] if held else None
    if held == len(values):
        return Horizon(holds_to, None)
    if mastered[held] is None:
        return Horizon(holds_to, None, lacks=values[held])
    later = zip(values[held:], mastered[held:], strict=True)
    return Horizon(holds_to, values[held], tuple(value for value, is_mastered in later if is_mastered))


class Course(NamedTuple):
    """Tasks of one world, by rising values of its knob."""

    rows: Sequence[TaskRow]
    fixed: str  # The listed settings that set it apart from the world's other courses, in words.

    @property
    def knob(self) -> str:
        return str(self.rows[0].task.world.knob).replace("_", " ")

    @property
    def values(self) -> list[float]:
        return [_knob_value(row) for row in self.rows]

    @property
    def title(self) -> str:
        return self.rows[0].task.world.title() + (self.fixed and f" ({self.fixed})")

    @property
    def label(self) -> str:
        return self.title + ", with a ladder" * any(row.used_ladder for row in self.rows)

    @property
    def columns(self) -> list[tuple[Standing, ...]]:
        """Each learner's standings, along the knob."""
        return list(zip(*(row.standings for row in self.rows), strict=True))

    @property
    def horizons(self) -> list[Horizon]:
        """Of each learner."""
        masters = {each.group.key for row in self.rows for each in row.masters}
        return [
            horizon_of(self.values, [each.group.key in masters if each.results else None for each in column])
            for column in self.columns
        ]

    def longest(self) -> str:
        """A sentence on who holds out longest; blank until someone has a result at the least value."""
        known = [
            (name, each) for name, each in self._named() if each.holds_to is not None or each.lacks is None
        ]
        held = [each.holds_to for _, each in known if each.holds_to is not None]
        if not held:
            return f"In {self.label}, no learner masters even {self._at(self.values[0])}." if known else ""
        names = [name for name, each in known if each.holds_to == max(held)]
        most = ", the most tried" * (max(held) == self.values[-1])
        verb = "hold" + "s" * (len(names) == 1) + " out longest," * (len(names) < len(known))
        return f"In {self.label}, {listing(names)} {verb} up to {self._at(max(held))}{most}."

    def in_full(self) -> str:
        """A sentence with every learner's breaking point. Those with the same one share a clause."""
        alike = defaultdict(list)
        for name, each in self._named():
            alike[each].append(name)
        known = [each for each in alike if each.holds_to is not None or each.breaks_at is not None]
        known.sort(key=lambda each: -1 - self.values.index(each.holds_to) if each.holds_to is not None else 0)
        clauses = [f"{listing(alike[each])} {self._fate(each, len(alike[each]) == 1)}" for each in known]
        is_single = all(len(each.results) <= 1 for row in self.rows for each in row.standings)
        return f"In {self.label}, {'; '.join(clauses)}.{' Each rests on one run.' * is_single}" * bool(
            clauses
        )

    def _fate(self, horizon: Horizon, is_one: bool) -> str:
        hold, breaks = ("holds", "breaks") if is_one else ("hold", "break")
        if horizon.holds_to is None:
            said = f"{breaks} at once, at {self._at(self.values[0])}"
        else:
            said = f"{hold} up to {self._at(horizon.holds_to)}"
            if horizon.breaks_at is not None:
                said += f" and {breaks} at {horizon.breaks_at:,}"
            else:
                said += (
                    ", the most tried" if horizon.lacks is None else f", with no result at {horizon.lacks:,}"
                )
        again = " and ".join(f"{value:,}" for value in horizon.recovers_at)
        return said + (again and f", yet {hold} at {again}")

    def _named(self) -> Iterator[tuple[str, Horizon]]:
        return zip((each.learner.label for each in self.rows[0].standings), self.horizons, strict=True)

    def _at(self, value: float) -> str:
        return f"{self.knob} {value:,}"


def courses(rows: Sequence[TaskRow]) -> list[Course]:
    """Settings that are paired with the knob go along with it. Those that are crossed give a course each."""
    by_world, found = defaultdict(list), defaultdict(list)
    for row in rows:
        has_scale = row.task.world.knob in row.task.listed and row.mastery_mark is not None
        if has_scale and type(_knob_value(row)) in (int, float):
            by_world[row.task.world.name].append(row)
    for name, own in by_world.items():
        is_crossed = len(set(map(_knob_value, own))) < len(own)
        for row in sorted(own, key=_knob_value):
            others = [each for each in row.task.listed if each != row.task.world.knob and is_crossed]
            found[name, row.task.describe(others)].append(row)
    return [Course(own, fixed) for (_, fixed), own in found.items() if len(own) > 1]


def _knob_value(row: TaskRow) -> float:
    value: float = getattr(row.task.world, str(row.task.world.knob))
    return value
