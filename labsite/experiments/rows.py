"""The engine's records, into the database and out of it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from django.db.models import QuerySet, Subquery, TextField
from django.db.models.functions import Cast

from engine.studies.statistics import Sums
from engine.studies.study import Record, Rows, RunSpec
from labsite.experiments.models import Run, StoredRecord


def model_for(kind: type[Record]) -> type[StoredRecord]:
    return next(model for model in StoredRecord.__subclasses__() if model.kind is kind)


def store_records(run: Run, records: Iterable[Any]) -> None:
    by_kind = defaultdict(list)
    for record in records:
        by_kind[type(record)].append(record)
    for kind, batch in by_kind.items():
        model = model_for(kind)
        model._default_manager.bulk_create(model.rows_for(run, batch))
        model.after_storing(run, batch)


class StoredRows(Rows):
    """The records of some runs of one experiment."""

    def __init__(self, runs: QuerySet[Run]) -> None:
        self.runs = runs
        self._parts: dict[int, StoredRows] = {}
        self._sums: dict[type[Record], dict[str, Sums]] = {}

    def of[RecordT: Record](self, kind: type[RecordT], **filters: Any) -> Iterator[tuple[RunSpec, RecordT]]:
        """As `Rows.of`. Pages can narrow it further with Django's field lookups."""
        record_type: Any = kind
        model = model_for(kind)
        columns = [model.lookups.get(name, name) for name in record_type._fields]
        # Naming the runs by position lets the database follow them in order, rather than sort every record.
        stored = model._default_manager.filter(
            run__experiment=Subquery(self.runs.values("experiment")[:1]),
            run__position__in=self.runs.values("position"),
            **filters,
        )
        lines = stored.order_by("run__position", "pk").values_list("run", *columns)
        for line in lines.iterator(500):
            if known := self._runs.get(line[0]):  # Else it was added while we read.
                yield known[0], record_type._make(line[1:])

    def within(self, condition: int) -> StoredRows:
        if not condition:
            return self
        if condition not in self._parts:
            part = self._parts[condition] = StoredRows(self.runs.filter(condition=condition))
            part._runs = self._by_condition[condition]
        return self._parts[condition]

    def sums(self, kind: type[Record]) -> dict[str, Sums]:
        """Those of a whole condition are kept up to date, so that its page need not read every record."""
        if kind not in self._sums:
            first = self.runs.only("experiment", "condition").first()
            if first and first.siblings.count() == self.runs.count():
                self._sums[kind] = model_for(kind).kept_sums(first)
            else:
                self._sums[kind] = super().sums(kind)
        return self._sums[kind]

    def statuses(self) -> Iterable[tuple[RunSpec, str]]:
        return self._runs.values()

    @cached_property
    def _runs(self) -> dict[int, tuple[RunSpec, str]]:
        others = [name for name in RunSpec._fields if name != "labels"]
        stored = self.runs.values_list(Cast("labels", TextField()), "pk", "status", *others)
        # Decoding the labels one by one would take as long as all the rest.
        all_labels = json.loads(f"[{','.join([line[0] for line in stored])}]")
        return {
            pk: (RunSpec(key, title, labels, seed, cost, needs or None, condition), status)
            for labels, (_, pk, status, key, title, seed, cost, needs, condition) in zip(
                all_labels, stored, strict=True
            )
        }

    @cached_property
    def _by_condition(self) -> dict[int, dict[int, tuple[RunSpec, str]]]:
        grouped: dict[int, dict[int, tuple[RunSpec, str]]] = defaultdict(dict)
        for pk, run in self._runs.items():
            grouped[run[0].condition][pk] = run
        return grouped
