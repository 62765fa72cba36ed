"""What `score`, `analyse` and `run` give: a finding, tables, a report for a notebook, and an archive."""

import os
import pickle
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from engine.errors import InputError
from engine.playing.scoring import TrueScore
from engine.studies.latex import latex_table
from engine.studies.local import MemoryRows
from engine.studies.study import Cell, Study
from engine.text_files import naming
from engine.words import listing
from engine.worlds.registry import WORLDS

REFUSED = 2
# The frame follows its content where a notebook lets scripts run, and scrolls where it does not.
_FIT = (
    "new ResizeObserver(([{target}]) => this.style.height = target.offsetHeight + 'px')"
    ".observe(this.contentDocument.documentElement)"
)


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    name: str
    study: Study[Any]
    rows: MemoryRows

    @cached_property
    def finding(self) -> str:
        return self.study.summary(self.rows).finding

    @property
    def failures(self) -> dict[str, str]:
        """The reason for each run that failed."""
        return self.rows.failures

    @property
    def files(self) -> dict[str, str]:
        """The text of each champion or maze file, by name."""
        return dict(self.study.files(self.rows))

    def table(self, name: str = "results") -> dict[str, list[Cell]]:
        """The columns of one of the CSV files by name, as pandas.DataFrame takes them."""
        tables = self.study.tables()
        if name not in tables:
            raise InputError(
                f"There is no table {name!r:.60}. Choose {listing(list(tables), 'or', most=20)}."
            )
        lines = list(tables[name].rows(self.rows))
        return {column: [line[place] for line in lines] for place, column in enumerate(tables[name].columns)}

    def latex(self) -> str:
        """The table under its finding, for a paper."""
        summary = self.study.summary(self.rows)
        return latex_table(summary.finding, summary.columns, summary.rows)

    def save(self, file: str | Path) -> Path:
        """As an archive, which any lab can import."""
        archive = self._export("archive")
        with naming(file):
            Path(file).write_bytes(archive)
        return Path(file)

    def __repr__(self) -> str:
        return f"<{self.name}: {self.finding}>"

    def _repr_html_(self) -> str:
        return self._html

    @cached_property
    def _html(self) -> str:
        try:
            report = self._export("report").decode()
        except InputError as error:
            return f"<p>{escape(self.finding)}</p><p>It has no figures: {escape(str(error))}</p>"
        return (
            f'<iframe title="{escape(self.name)}" style="width: 100%; height: 900px; border: 0" '
            f'onload="{_FIT}" srcdoc="{escape(report)}"></iframe>'
        )

    def _export(self, what: str) -> bytes:
        """A lab of its own makes it, in a child process, and is gone afterwards."""
        world = getattr(self.study.config, "world", None)
        if isinstance(self, AgentResult) and world and world.name not in WORLDS:
            raise InputError(
                f"No lab knows the world {world.name}. For figures and archives, install it as a plug-in: "
                "see docs/adding-a-world.md."
            )
        sent = what, self.name, self.study.as_dict(), self.rows
        inherited = {
            key: value for key, value in os.environ.items() if key not in ("REDIS_URL", "MNEMOLAB_URL")
        }
        with TemporaryDirectory() as home:
            own = {
                "MNEMOLAB_HOME": home,
                "DATABASE_URL": "sqlite://:memory:",
                "PYTHONPATH": os.pathsep.join(sys.path),
            }
            made = Path(home, "made")
            command = [sys.executable, "-P", "-m", "labsite.cli.exporting", str(made)]
            done = subprocess.run(command, input=pickle.dumps(sent), env=inherited | own, capture_output=True)
            if done.returncode == REFUSED:
                raise InputError(done.stderr.decode().rpartition("Error: ")[2].strip())
            if done.returncode:
                raise RuntimeError(f"The {what} could not be made:\n{done.stderr.decode()}")
            return made.read_bytes()


@dataclass(frozen=True, repr=False, eq=False)
class AgentResult(Result):
    score: TrueScore

    @property
    def mean(self) -> float:
        return self.score.mean
