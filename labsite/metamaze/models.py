from django.db import models

from engine.studies.metamaze.runs import LearnerRecord, MazeRecord, TrainingRecord
from labsite.experiments.models import StoredRecord


class StoredMaze(StoredRecord):
    kind = MazeRecord
    maze = models.PositiveIntegerField()
    paths = models.PositiveIntegerField()
    length = models.FloatField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "maze"], name="one_row_a_maze")]


class Training(StoredRecord):
    kind = TrainingRecord
    maze = models.PositiveIntegerField()
    correct = models.PositiveIntegerField()
    total = models.PositiveIntegerField()
    trials = models.TextField()
    curve = models.TextField()
    measures = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "maze"], name="one_training_a_maze")]


class TrainedLearner(StoredRecord):
    kind = LearnerRecord
    maze = models.PositiveIntegerField()
    state = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "maze"], name="one_learner_a_maze")]
