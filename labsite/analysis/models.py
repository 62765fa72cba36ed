from django.db import models

from engine.inside.damage import DamageRecord
from engine.inside.mental_models import FactRecord, ModelRecord
from engine.studies.analysis.summary import ScoreRecord
from labsite.experiments.models import StoredRecord


class Score(StoredRecord):
    kind = ScoreRecord
    true_score = models.FloatField()
    true_score_margin = models.FloatField()
    intact = models.FloatField()
    size = models.PositiveIntegerField()


class DamagedScore(StoredRecord):
    kind = DamageRecord
    part = models.CharField(max_length=10)
    number = models.PositiveIntegerField()
    harm = models.CharField(max_length=10)
    score = models.FloatField()
    loss = models.FloatField()
    margin = models.FloatField()


class ModelTest(StoredRecord):
    kind = ModelRecord
    fact = models.CharField(max_length=80)
    holder = models.CharField(max_length=80)
    gain = models.FloatField()
    control = models.FloatField()
    margin = models.FloatField()


class FactTest(StoredRecord):
    kind = FactRecord
    fact = models.CharField(max_length=80)
    holder = models.CharField(max_length=80)
    pairs = models.PositiveIntegerField()
    knowledge = models.FloatField()
    knowledge_margin = models.FloatField()
    compared = models.PositiveIntegerField()
    change = models.FloatField()
    change_control = models.FloatField()
    change_margin = models.FloatField()
    loss = models.FloatField()
    loss_control = models.FloatField()
    loss_margin = models.FloatField()
    follows = models.CharField(max_length=80, blank=True)
