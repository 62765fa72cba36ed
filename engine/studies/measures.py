"""What can be compared: a study's score, and every other column of numbers in its results.csv."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.studies.comparing import Sample, gathered
from engine.studies.study import Cell, Line, Outputs, Rows, Scale, Study
from engine.words import listing

# Numbers that say which result it is, or how it was measured.
_LABELS = {"replicate", "seed", "doors", "rooms", "maze", "starts", "episodes", "total", "unseen_instances"}


class Measure(NamedTuple):
    """A blank `column` stands for the score. `quantity` names any other in a sentence, after "the mean"."""

    column: str
    title: str
    quantity: str = ""
    ends: tuple[float, float] | None = None  # None, if it runs as the score does.

    def on(self, scale: Scale) -> Scale:
        if self.ends is None:
            return scale._replace(quantity=self.quantity, bound=None) if self.column else scale
        return scale._replace(quantity=self.quantity, least=self.ends[0], most=self.ends[1], bound=None)


_COUNT, _SHARE = (0, math.inf), (0, 1)
_KNOWN = {
    each.column: each
    for each in (
        Measure("best_fitness", "Best fitness", "best fitness"),
        Measure("held_out_score", "Held-out score", "held-out score"),
        Measure("size", "Size of the champion", "size", _COUNT),
        Measure("steps", "Steps in training", "number of training steps", _COUNT),
        Measure("champion_generation", "Generation of the champion", "champion's generation", _COUNT),
        Measure("memory_share", "Share that uses memory", "share that uses memory", _SHARE),
        Measure("diversity", "Diversity", "diversity", _SHARE),
        Measure("correct", "Trials passed", "number of trials passed", _COUNT),
        Measure("unseen_success", "Percent passed of unseen instances", "success on unseen instances"),
    )
}


@dataclass(frozen=True)
class RecordedOutputs:
    """Of one condition."""

    study: Study[Any]
    rows: Rows

    def lines(self, table: str) -> list[Line]:
        found = self.study.tables()[table]
        return [dict(zip(found.columns, line, strict=True)) for line in found.rows(self.rows)]

    def text(self, file: str) -> str:
        return dict(self.study.files(self.rows))[file]


def measures_in(study: Study[Any], lines: Sequence[Line]) -> dict[str, Measure]:
    """By column, the score first."""
    found = {"": Measure("", study.measure)}
    for column in dict.fromkeys(chain.from_iterable(lines)):
        if column in (*_LABELS, study.score_column) or column.endswith("_margin") or "." in column:
            continue
        cells = {line.get(column) for line in lines} - {None, ""}
        if cells and None not in map(number_in, cells):
            other = Measure(column, column, f"value of {column}", (-math.inf, math.inf))
            found[column] = _KNOWN.get(column, other)
    return found


def chosen_measure(study: Study[Any], measures: dict[str, Measure], name: str) -> Measure:
    name = name.strip()
    if name.lower() in ("", "score", study.score_column):
        return measures[""]
    if found := measures.get(name) or measures.get(name.lower()):
        return found
    offered = listing([column or "score" for column in measures], "or", most=30)
    raise InputError(f"These results have no measure {name!r:.60}. Choose {offered}.")


def measured(study: Study[Any], outputs: Outputs, lines: Sequence[Line], measure: Measure) -> list[Sample]:
    """Each group's values in one condition's results. Blank cells are left out."""
    placed = zip(lines, study.placed(lines, outputs), strict=True)
    outcomes = (
        (group, unit, value)
        for line, (group, unit, score) in placed
        if (value := number_in(line.get(measure.column)) if measure.column else score) is not None
    )
    return [sample._replace(scale=measure.on(sample.scale)) for sample in gathered(study, outcomes)]


def number_in(cell: Cell) -> float | None:
    try:
        number = math.nan if cell is None else float(cell)
    except ValueError:
        return None
    return number if -1e100 < number < 1e100 else None  # Its square must be finite too.
