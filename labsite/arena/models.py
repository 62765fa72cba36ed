from django.db import models

from engine.studies.arena.runs import StepsRecord
from labsite.experiments.models import StoredRecord


class Steps(StoredRecord):
    """The rest of a run's records are in the models of the Tartarus study."""

    kind = StepsRecord
    steps = models.PositiveBigIntegerField()
    used_ladder = models.BooleanField()
