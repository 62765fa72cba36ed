"""Results side by side, as on the Compare page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from engine.errors import InputError
from engine.studies.comparison import comparison, tables
from engine.studies.comparison.asking import asked_for, folder_source
from engine.studies.comparison.groups import Source
from engine.studies.measures import RecordedOutputs
from engine.studies.study import Cell
from mnemolab.results import Result


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    _made: comparison.Comparison

    @property
    def finding(self) -> str:
        return self._made.finding()

    @property
    def measures(self) -> list[str]:
        """All that these results could be compared in."""
        return [column or "score" for column in self._made.measures]

    def table(self) -> dict[str, list[Cell]]:
        """The columns of comparison.csv by name, as pandas.DataFrame takes them."""
        columns = zip(*tables.csv_lines(self._made), strict=True)
        return dict(zip(tables.COLUMNS, map(list, columns), strict=True))

    def latex(self) -> str:
        return tables.as_latex(self._made)

    def __repr__(self) -> str:
        return f"<{self._made.measure.title}: {self.finding}>"


def compare(
    *results: Result | str | PathLike[str],
    measure: str = "score",
    groups: Sequence[str] = (),
    reference: str = "",
    names: Mapping[str, str] | None = None,
) -> Comparison:
    """Results of `run`, or folders that `lab run` wrote, in any column of numbers of their results.csv."""
    sources = [_source(number, each) for number, each in enumerate(results, 1)]
    groups = [groups] if isinstance(groups, str) else groups
    return Comparison(asked_for(sources, measure, groups, reference, names or {}))


def _source(number: int, result: object) -> Source:
    if isinstance(result, str | PathLike):
        return folder_source(number, Path(result))
    if not isinstance(result, Result):
        raise InputError(f"compare takes results of run, or folders, one by one; not {result!r:.60}")
    study, rows = result.study, result.rows
    outputs = {key: RecordedOutputs(each, rows.within(key)) for key, each in study.conditions().items()}
    failed = [run for run in rows.runs.values() if {run.name, run.needed_name} & rows.failures.keys()]
    return Source(number, result.name, study, outputs, failed, [])
