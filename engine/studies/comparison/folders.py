"""The tables and files in a folder that `lab run` wrote."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.studies.configs import read_config
from engine.studies.output import CONFIG_FILE
from engine.studies.stored import reopened_study
from engine.studies.study import Line, Study, file_prefix
from engine.text_files import naming, read_file


@dataclass
class Folder:
    path: Path
    _tables: dict[str, dict[int, list[Line]]] = field(default_factory=dict)

    @cached_property
    def study(self) -> Study[Any]:
        if not (self.path / CONFIG_FILE).is_file():
            raise InputError(
                f"{self.path}: not a folder that the `run` command wrote; it has no {CONFIG_FILE}"
            )
        config, last = read_file(self.path / CONFIG_FILE, read_config), max(self.table("results"), default=0)
        with naming(self.path / CONFIG_FILE):
            study = reopened_study(config, lambda: last)
        if self.table("results").keys() - study.conditions().keys():
            raise InputError(f"{self.path}: results.csv has conditions that {CONFIG_FILE} has not")
        return study

    def table(self, name: str) -> dict[int, list[Line]]:
        """By condition."""
        if name not in self._tables:
            self._tables[name] = defaultdict(list)
            for condition, line in read_file(self.path / f"{name}.csv", lambda text: list(_lines(text))):
                self._tables[name][condition].append(line)
        return self._tables[name]


@dataclass(frozen=True)
class FolderOutputs:
    folder: Folder
    condition: int

    def lines(self, table: str) -> list[Line]:
        swept = self.folder.study.typed(self.condition)
        own = self.folder.study.conditions()[self.condition].tables()[table].columns
        settings = {f"swept_{name}" if name in own else name for name in swept}
        lines = self.folder.table(table).get(self.condition, [])
        return [{column: cell for column, cell in line.items() if column not in settings} for line in lines]

    def text(self, file: str) -> str:
        return (self.folder.path / (file_prefix(self.condition) + file)).read_text("utf-8-sig")


def _lines(text: str) -> Iterator[tuple[int, Line]]:
    reader = csv.reader(io.StringIO(text))
    try:
        rows = ([cell.strip() for cell in row] for row in reader if "".join(row).strip())
        columns = [name.lower() for name in next(rows, [])]
        if not columns:
            raise InputError("the file is empty")
        for row in rows:
            if len(row) != len(columns):
                raise InputError(f"{len(row)} cells stand under {len(columns)} columns", reader.line_num)
            line = dict(zip(columns, row, strict=True))
            yield int(line.pop("condition", 0)), line
    except InputError:
        raise
    except (csv.Error, ValueError) as error:
        raise InputError(f"not a table of results: {error!s:.100}", reader.line_num) from None
