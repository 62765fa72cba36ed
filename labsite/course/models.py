"""Assignments, what is handed in to them, and its scores."""

from datetime import datetime
from functools import cached_property
from typing import Self
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import dateformat, timezone

from engine.playing.world import World
from engine.studies.hidden import HiddenConfig, HiddenScoreRecord
from labsite.experiments.models import Experiment, Run, Status, StoredRecord

MOST_HAND_INS = 50


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def open(self) -> Self:
        return self.filter(models.Q(deadline=None) | models.Q(deadline__gt=timezone.now()))


class Assignment(models.Model):
    title = models.CharField(max_length=200)
    text = models.TextField(blank=True)
    task = models.TextField(help_text="Its world and settings in words, which outlast a plug-in")
    form = models.TextField(
        blank=True, help_text="The query that fills in the experiment form, if it sets one"
    )
    own_seeds = models.BooleanField(default=True, help_text="The form has another seed for each student")
    deadline = models.DateTimeField(null=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    most_hand_ins = models.PositiveIntegerField(default=5)
    shows_names = models.BooleanField(default=False)
    # It scores the baselines, and its config has the world and the secret. A child scores each hand-in.
    scoring = models.OneToOneField(Experiment, models.CASCADE, related_name="+")

    objects = AssignmentQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("assignment", args=[self.pk])

    @cached_property
    def hidden(self) -> HiddenConfig:
        config: HiddenConfig = self.scoring.study.config
        return config

    @property
    def world(self) -> World:
        """Raises InputError if it came from a plug-in that is gone."""
        return self.hidden.world

    def is_closed_at(self, time: datetime) -> bool:
        return self.deadline is not None and self.deadline <= time

    @property
    def is_closed(self) -> bool:
        return self.is_closed_at(timezone.now())

    @property
    def due(self) -> str:
        """The deadline, with its time zone by name and by offset."""
        if not self.deadline:
            return ""
        local = self.deadline.astimezone(ZoneInfo(self.time_zone))
        offset = f"UTC{local:%z}"
        zone = "UTC" if self.time_zone == "UTC" else f"{self.time_zone} time ({offset[:6]}:{offset[6:]})"
        return f"{dateformat.format(local, 'l j F Y, H:i')} {zone.replace('_', ' ')}"


class HandIn(models.Model):
    """It has copies of the agent and its settings, and so outlasts the experiment that they came from."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="hand_ins")
    student = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField(help_text="Among the student's hand-ins to this assignment, from 1")
    received = models.DateTimeField()
    text = models.TextField(help_text="As `Agent.stored` has it")
    kind = models.CharField(max_length=80)
    size = models.PositiveIntegerField()
    source = models.TextField(help_text="Where the agent came from, in words")
    config = models.JSONField(null=True, help_text="Of the experiment that found it")
    changes = models.TextField(blank=True, help_text="How that differs from the assignment's form, in words")
    run = models.OneToOneField(Run, models.CASCADE, related_name="+")  # It scores the agent.

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "student", "number"], name="hand_in_number")
        ]

    def get_absolute_url(self) -> str:
        return reverse("hand-in", args=[self.assignment_id, self.pk])

    @property
    def has_failed(self) -> bool:
        """Suspending a student cancels their work."""
        return self.run.status in (Status.FAILED, Status.CANCELLED)


class HiddenScore(StoredRecord):
    kind = HiddenScoreRecord
    score = models.FloatField()
    margin = models.FloatField()
    episodes = models.PositiveIntegerField()
    found = models.TextField(blank=True)
