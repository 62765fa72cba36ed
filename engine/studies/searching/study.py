"""A study in which each run searches for an agent, and ends by scoring its champion."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

from engine.agents.files import load_agent, suffix
from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.study import Cell, ConfigT, Group, Rows, RunSpec, Study, Table


class SearchStudy(Study[ConfigT]):
    measure = "True score"
    has_agents = True
    closing_records = (ChampionRecord,)
    identity: ClassVar[Sequence[str]]  # The first columns of its tables: a run's labels, and its seed.

    @abstractmethod
    def group_of(self, run: RunSpec) -> Group:
        """Its key is the run's `treatment`."""

    def outcomes(self, rows: Rows) -> Iterator[tuple[Group, str, float]]:
        return ((self.group_of(run), str(run.seed), best.true_score) for run, best in rows.of(ChampionRecord))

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
