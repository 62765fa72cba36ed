"""An experiment's files: the same bytes whether they go to a folder or to a browser."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from engine.studies.configs import write_config
from engine.studies.study import Rows, Study, Table

CONFIG_FILE = "experiment.toml"


def csv_text(table: Table, rows: Rows) -> Iterator[str]:
    """A table as CSV, in pieces, so that a large one streams."""
    lines = iter(table.rows(rows))
    batch: list[Any] = [table.columns]
    while batch:
        piece = io.StringIO()
        csv.writer(piece, lineterminator="\n").writerows(batch)
        yield piece.getvalue()
        batch = list(islice(lines, 1000))


def all_files(study: Study[Any], rows: Rows) -> Iterator[tuple[str, Iterable[str]]]:
    """Each file's name and the pieces of its text."""
    yield CONFIG_FILE, [write_config(study)]
    for name, table in study.tables().items():
        yield f"{name}.csv", csv_text(table, rows)
    for name, text in study.files(rows):
        yield name, [text]
