"""A sweep: one study for each combination of the swept settings, run and tabled as one experiment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any

from engine.settings import as_typed
from engine.state import State
from engine.studies.comparing import samples
from engine.studies.measures import Measure, RecordedOutputs, chosen_measure, measured, measures_in
from engine.studies.study import Agents, Cell, Config, Rows, RunSpec, Study, Summary, Table, Work, file_prefix
from engine.studies.sweep_summary import Effect, describe, effects, summarise


@dataclass(frozen=True)
class Sweep(Study[Config]):
    """`config` is the first condition's. Conditions count from 1, and the last swept setting varies fastest.

    A condition gives exactly what an experiment with its settings alone would: seeds are not changed.
    """

    swept: Sequence[str]
    studies: Sequence[Study[Any]]

    def conditions(self) -> Mapping[int, Study[Any]]:
        return dict(enumerate(self.studies, 1))

    @property
    def missing(self) -> list[str]:
        return list(dict.fromkeys(cause for study in self.studies for cause in study.missing))

    def extendable(self) -> Sequence[str]:
        names = (name for name in self.studies[0].extendable() if name not in self.swept)
        return [name for name in names if all(name in study.extendable() for study in self.studies)]

    def values(self, name: str) -> list[Any]:
        return list(dict.fromkeys(study.config.value_of(name) for study in self.studies))

    def typed(self, condition: int) -> dict[str, str]:
        config = self.studies[condition - 1].config
        return {name: as_typed(config.value_of(name)) for name in self.swept}

    def describe(self, condition: int) -> str:
        return describe(self.typed(condition))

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

    def agents_of(self, run: RunSpec) -> Agents:
        return self.studies[run.condition - 1].agents_of(run)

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
            values = self.typed(number).values()
            for line in study.tables()[table].rows(rows.within(number)):
                yield number, *values, *line

    def files(self, rows: Rows) -> Iterator[tuple[str, str]]:
        for number, study in self.conditions().items():
            yield from ((file_prefix(number) + name, text) for name, text in study.files(rows.within(number)))

    def effects(self, rows: Rows) -> list[Effect]:
        conditions = self.conditions().items()
        return effects(
            [(self.typed(number), samples(study, rows.within(number))) for number, study in conditions]
        )

    def measured(self, rows: Rows, name: str) -> tuple[Measure, dict[str, Measure], list[Effect]]:
        """The measure of this name, all that could be chosen, and the effects in that one."""
        studies = self.conditions()
        outputs = {key: RecordedOutputs(study, rows.within(key)) for key, study in studies.items()}
        lines = {key: each.lines("results") for key, each in outputs.items()}
        offered = measures_in(studies[1], [line for own in lines.values() for line in own])
        if not (measure := chosen_measure(studies[1], offered, name)).column:
            return measure, offered, self.effects(rows)
        found = [
            (self.typed(key), measured(studies[key], outputs[key], lines[key], measure)) for key in lines
        ]
        return measure, offered, effects(found)

    def summary(self, rows: Rows) -> Summary:
        return self.summary_of(self.effects(rows))

    def summary_of(self, found: Sequence[Effect], measure: str = "") -> Summary:
        first = self.studies[0]
        caveats = [first.sweep_caveats[name] for name in self.swept if name in first.sweep_caveats]
        return summarise(found, measure or first.measure, caveats)

    @classmethod
    def warm_up(cls) -> None:
        """A sweep has no kernels of its own."""
