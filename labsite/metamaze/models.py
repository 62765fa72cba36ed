from django.db import models

from engine.studies.metamaze.mazes import MazeRecord
from engine.studies.metamaze.runs import LearnerRecord, TrainingRecord
from engine.studies.metamaze.tuning import TuningRecord
from engine.studies.metamaze.walks import UnseenRecord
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


class UnseenTest(StoredRecord):
    kind = UnseenRecord
    maze = models.PositiveIntegerField()
    walks = models.TextField()
    baselines = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "maze"], name="one_unseen_test_a_maze")]


class TriedSettings(StoredRecord):
    kind = TuningRecord
    learner = models.TextField()
    regime = models.TextField()
    candidate = models.PositiveIntegerField()
    settings = models.TextField()
    correct = models.PositiveIntegerField()
    total = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["run", "learner", "regime", "candidate"], name="one_row_a_candidate"
            )
        ]
