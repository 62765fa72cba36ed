from django.db import models

from engine.studies.arena.runs import StepsRecord, TimeRecord
from labsite.experiments.models import StoredRecord


class Steps(StoredRecord):
    """The rest of a run's records are in the models of the Tartarus study."""

    kind = StepsRecord
    steps = models.PositiveBigIntegerField()
    used_ladder = models.BooleanField()


class Time(StoredRecord):
    kind = TimeRecord
    generation = models.PositiveIntegerField()
    cpu_seconds = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "generation"], name="one_time_a_generation")]
