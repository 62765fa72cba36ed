"""A study in which each run searches for an agent, and ends by scoring its champion."""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar

from engine.agents.files import load_agent, suffix
from engine.gp.selection import SELECTIONS
from engine.studies.measures import number_in
from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.statistics import Curve, curve_from_sums
from engine.studies.study import Cell, Config, Group, Line, Outputs, Record, Rows, RunSpec, Study, Table
from engine.studies.used import selections
from engine.words import listing

RANGES = {"memory_share": (0, 1), "diversity": (0, 1), "mean_size": (0, math.inf)}  # The rest are scores.


class SearchStudy[ConfigT: Config](Study[ConfigT]):
    measure = "True score"
    has_agents = True
    closing_records: ClassVar[Sequence[type[Record]]] = (ChampionRecord,)
    identity: ClassVar[Sequence[str]]  # The first columns of its tables: a run's labels, and its seed.

    @property
    @abstractmethod
    def groups(self) -> Mapping[str, Group]:
        """By their key, which is their runs' `treatment`."""

    @property
    def missing(self) -> list[str]:
        return super().missing + [
            f"there is no selection {name!r} in this lab, which has {listing(list(SELECTIONS))}"
            for name in selections(self.config)
            if name not in SELECTIONS
        ]

    def group_of(self, run: RunSpec) -> Group:
        return self.groups[run.treatment]

    def curves(
        self,
        rows: Rows,
        field: str,
        drawn: Callable[[int], Sequence[int]] = range,
        against: str = "generation",
    ) -> dict[str, Curve]:
        """Each group's mean of a field of GenerationRecord, if it has any, against its mean of another.

        `drawn` chooses from so many generations.
        """
        found, curves = rows.sums(GenerationRecord), {}
        for key in filter(found.__contains__, self.groups):
            x, y = (found[key][:, :, GenerationRecord._fields.index(name)] for name in (against, field))
            if len(reached := (x[:, 0] * y[:, 0]).nonzero()[0]):
                reached, scale = reached[drawn(len(reached))], self.scale_of(self.groups[key])
                places = (x[reached, 1] / x[reached, 0]).round().astype(int)
                curves[key] = curve_from_sums(
                    places, y[reached], *RANGES.get(field, (scale.least, scale.most))
                )
        return curves

    def outcomes(self, rows: Rows) -> Iterator[tuple[Group, str, float]]:
        return ((self.group_of(run), str(run.seed), best.true_score) for run, best in rows.of(ChampionRecord))

    def placed(self, lines: Sequence[Line], outputs: Outputs) -> Iterator[tuple[Group, str, float]]:
        groups = self.planned_groups
        for line in lines:
            name = str(line["champion"]).rpartition(".")[0]  # In a sweep, the condition comes first.
            group = groups.get(name) or groups[re.sub(r"^c\d+-", "", name)]
            if (score := number_in(line[self.score_column])) is None:
                raise ValueError(f"the {self.score_column} of {name} is not a number")
            yield group, str(line["seed"]), score

    def identity_of(self, run: RunSpec) -> list[Cell]:
        return [*(run.labels[name] for name in self.identity[:-1]), run.seed]

    @property
    def generations_table(self) -> Table:
        return Table(
            "One row for each generation of each run",
            (*self.identity, *GenerationRecord._fields),
            lambda rows: ([*self.identity_of(run), *record] for run, record in rows.of(GenerationRecord)),
        )

    def files(self, rows: Rows) -> Iterator[tuple[str, str]]:
        for run, best in rows.of(ChampionRecord):
            yield (
                f"{run.key}.{suffix(best.program)}",
                load_agent(best.program, self.agents_of(run).world).text,
            )
