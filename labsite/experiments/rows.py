"""The engine's records, into the database and out of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from engine.studies.study import Record, RecordT, RunSpec
from labsite.experiments.models import Run, StoredRecord


def model_for(kind: type[Record]) -> type[StoredRecord]:
    return next(model for model in StoredRecord.__subclasses__() if model.kind is kind)


def store_records(run: Run, records: Iterable[Any]) -> None:
    by_kind = defaultdict(list)
    for record in records:
        by_kind[type(record)].append(record._asdict())
    for kind, batch in by_kind.items():
        model = model_for(kind)
        model._default_manager.bulk_create(model(run=run, **fields) for fields in batch)


class StoredRows:
    """The records of some runs of one experiment."""

    def __init__(self, runs: QuerySet[Run]) -> None:
        self.runs = runs

    def of(self, kind: type[RecordT], **filters: Any) -> Iterator[tuple[RunSpec, RecordT]]:
        """As `Rows.of`. Pages can narrow it further with Django's field lookups."""
        record_type: Any = kind
        stored = model_for(kind)._default_manager.filter(run__in=self.runs, **filters)
        for run, *fields in (
            stored.order_by("run__position", "pk").values_list("run", *record_type._fields).iterator()
        ):
            yield self._specs[run], record_type(*fields)

    @cached_property
    def _specs(self) -> dict[int, RunSpec]:
        return {run.pk: run.spec for run in self.runs}
