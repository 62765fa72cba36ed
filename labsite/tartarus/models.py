from django.db import models

from engine.studies.tartarus import GenerationRecord, IndividualRecord
from engine.studies.teller import ChampionRecord
from labsite.experiments.models import StoredRecord


class Generation(StoredRecord):
    kind = GenerationRecord
    generation = models.PositiveIntegerField()
    best_fitness = models.FloatField()
    mean_fitness = models.FloatField()
    best_size = models.PositiveIntegerField()
    mean_size = models.FloatField()
    memory_share = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "generation"], name="one_row_a_generation")]


class Individual(StoredRecord):
    kind = IndividualRecord
    generation = models.PositiveIntegerField()
    fitness = models.FloatField()
    size = models.PositiveIntegerField()
    program = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "generation"], name="one_best_a_generation")]


class Champion(StoredRecord):
    kind = ChampionRecord
    generation = models.PositiveIntegerField()
    best_fitness = models.FloatField()
    true_score = models.FloatField()
    margin = models.FloatField()
    starts = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    program = models.TextField()
