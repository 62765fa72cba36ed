"""An experiment's files: the same bytes whether they go to a folder or to a browser."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from engine.agents.kinds import VOCABULARIES
from engine.studies.configs import write_config
from engine.studies.study import Cell, Rows, Study, file_prefix

CONFIG_FILE = "experiment.toml"


def csv_pieces(columns: Sequence[str], lines: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """A table as CSV, in pieces, so that a large one streams."""
    lines = iter(lines)
    batch: list[Any] = [columns]
    while batch:
        piece = io.StringIO()
        csv.writer(piece, lineterminator="\n").writerows(batch)
        yield piece.getvalue()
        batch = list(islice(lines, 1000))


def all_files(study: Study[Any], rows: Rows) -> Iterator[tuple[str, Iterable[str]]]:
    """Each file's name and the pieces of its text."""
    yield CONFIG_FILE, [write_config(study)]
    for name, table in study.tables().items():
        yield f"{name}.csv", csv_pieces(table.columns, table.rows(rows))
    for name, text in study.files(rows):
        yield name, [text]


def table_names(study: Study[Any]) -> set[str]:
    return {f"{name}.csv" for name in study.tables()}


def file_names(study: Study[Any]) -> set[str]:
    """The names that `all_files` gives once every run has finished."""
    names = {CONFIG_FILE, *table_names(study)}
    for run in study.runs():
        if agent := run.labels.get("agent"):
            names.add(f"{run.name}.{'lisp' if agent in VOCABULARIES else 'json'}")
        elif "world" in run.labels:  # Any learner may find either kind.
            names |= {f"{run.name}.lisp", f"{run.name}.json"}
        else:
            names.add(f"{file_prefix(run.condition)}mazes.json")
    return names
