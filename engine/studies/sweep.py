"""A sweep: one study for each combination of the swept settings, run and tabled as one experiment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any

from engine.state import State
from engine.studies.comparing import samples
from engine.studies.statistics import estimate
from engine.studies.study import Cell, Config, Rows, RunSpec, Study, Summary, Table, Work, file_prefix


@dataclass(frozen=True)
class Sweep(Study[Config]):
    """`config` is the first condition's. Conditions count from 1, and the last swept setting varies fastest.

    A condition gives exactly what an experiment with its settings alone would: seeds are not changed.
    """

    swept: Sequence[str]
    studies: Sequence[Study[Any]]

    def conditions(self) -> Mapping[int, Study[Any]]:
        return dict(enumerate(self.studies, 1))

    def extendable(self) -> Sequence[str]:
        names = (name for name in self.studies[0].extendable() if name not in self.swept)
        return [name for name in names if all(name in study.extendable() for study in self.studies)]

    def values(self, name: str) -> list[Any]:
        return list(dict.fromkeys(study.config.value_of(name) for study in self.studies))

    def describe(self, condition: int) -> str:
        config = self.studies[condition - 1].config
        return ", ".join(f"{name} = {as_typed(config.value_of(name))}" for name in self.swept)

    def as_dict(self) -> dict[str, Any]:
        settings = super().as_dict()
        for name in self.swept:
            group, _, inner = name.rpartition(".")
            values = ["auto" if value is None else value for value in self.values(name)]  # TOML has no null.
            (settings[group] if group else settings)[inner] = values
        return settings

    def runs(self) -> list[RunSpec]:
        """Interleaved, so that a sweep that is stopped early is balanced."""
        each = [
            [run._replace(condition=number) for run in study.runs()]
            for number, study in self.conditions().items()
        ]
        return [run for together in zip_longest(*each) for run in together if run]

    def start(self, run: RunSpec, needed: Rows, state: State | None) -> Work:
        return self.studies[run.condition - 1].start(run, needed, state)

    def tables(self) -> Mapping[str, Table]:
        # A swept setting may share its name with a column, as `seed` does.
        return {
            name: Table(
                table.about,
                (
                    "condition",
                    *(f"swept_{s}" if s in table.columns else s for s in self.swept),
                    *table.columns,
                ),
                partial(self._lines, name),
            )
            for name, table in self.studies[0].tables().items()
        }

    def _lines(self, table: str, rows: Rows) -> Iterator[Sequence[Cell]]:
        for number, study in self.conditions().items():
            values = [as_typed(study.config.value_of(name)) for name in self.swept]
            for line in study.tables()[table].rows(rows.within(number)):
                yield number, *values, *line

    def files(self, rows: Rows) -> Iterator[tuple[str, str]]:
        for number, study in self.conditions().items():
            yield from ((file_prefix(number) + name, text) for name, text in study.files(rows.within(number)))

    def summary(self, rows: Rows) -> Summary:
        cells = [
            (sample.group.label, number, estimate(sample.values), len(sample.values))
            for number, study in self.conditions().items()
            for sample in samples(study, rows.within(number))
        ]
        if not cells:
            return Summary("No run has finished yet.", [], [], [])
        measure = self.studies[0].measure
        label, number, best, _ = max(cells, key=lambda cell: cell[2].mean)
        worst = min((cell for cell in cells if cell[0] == label), key=lambda cell: cell[2].mean)
        finding = f"{label} did best with {self.describe(number)}: {measure.lower()} {best.mean:.2f}"
        if worst[1] != number:
            finding += f", against {worst[2].mean:.2f} with {self.describe(worst[1])}"
            if best.mean - worst[2].mean < (best.margin or 0) + (worst[2].margin or 0):
                finding += "; the intervals overlap, so that may be chance"
        groups = list(dict.fromkeys(cell[0] for cell in cells))
        shown = {(number, label): f"{mean} (n = {count})" for label, number, mean, count in cells}
        lines = [
            [self.describe(number), *(shown.get((number, label), "–") for label in groups)]
            for number in self.conditions()
        ]
        caveats = self.studies[0].sweep_caveats
        return Summary(
            f"{finding}.", [caveats[s] for s in self.swept if s in caveats], ["Condition", *groups], lines
        )

    @classmethod
    def warm_up(cls) -> None:
        """A sweep has no kernels of its own."""


def as_typed(value: object) -> str:
    """A setting's value as a user would type it."""
    return "auto" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
