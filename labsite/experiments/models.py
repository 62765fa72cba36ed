"""Experiments, their runs and their share links. Each study's app adds models for its records."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser
from django.db import models
from django.db.models import Count, F, Max, Sum
from django.urls import reverse

from engine.studies.hidden import HIDDEN
from engine.studies.registry import STUDIES
from engine.studies.statistics import Sums
from engine.studies.stored import stored_study
from engine.studies.study import Record, RunSpec, Study
from labsite.accounts.models import new_token


def own_path(number: object) -> str:
    """The `scope` in the addresses by which an experiment's author reaches it."""
    return f"experiments/{number}"


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Progressing(models.Model):
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    cost = models.FloatField(help_text="CPU seconds, as estimated beforehand")
    seconds = models.FloatField(default=0, help_text="Worker seconds spent so far")
    progress = models.FloatField(default=0)

    class Meta:
        abstract = True

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE


class ExperimentQuerySet(models.QuerySet["Experiment"]):
    def listed(self) -> Self:
        """Newest first, with what a list shows."""
        links = ShareLink.objects.filter(experiment=models.OuterRef("pk"))
        roots = self.filter(parent=None).exclude(study_name=HIDDEN)
        own = roots.defer("config", "extension__config").select_related("owner", "extension")
        return own.annotate(is_shared=models.Exists(links)).order_by("-pk")

    def with_status(self, status: str) -> Self:
        """That of their `work`."""
        return self.filter(models.Q(extension=None, status=status) | models.Q(extension__status=status))

    def known_to(self, user: AbstractBaseUser | AnonymousUser) -> Self:
        """Members know of their own; the lab's owner knows of everyone's.

        Nobody knows of those that score an assignment, whose configs hold its secret.
        """
        known = self.exclude(study_name=HIDDEN)
        return known if getattr(user, "is_superuser", False) else known.filter(owner=user.pk)

    def visible_to(self, user: AbstractBaseUser | AnonymousUser) -> Self:
        """Those whose results they may see, which an extension's are not until it has finished."""
        extended = Experiment.with_hidden.filter(extension=models.OuterRef("pk"))
        return self.known_to(user).filter(~models.Exists(extended))


class LastingExperiments(models.Manager["Experiment"]):
    def get_queryset(self) -> models.QuerySet[Experiment]:
        return super().get_queryset().filter(expires=None)


class Experiment(Progressing):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    # Work on another experiment's results, such as an analysis. It is shown there, and in no list.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of what a child works on")
    name = models.CharField(max_length=200)
    notes = models.TextField(blank=True)
    study_name = models.CharField(max_length=40)
    config = models.JSONField()
    results_version = models.PositiveIntegerField()
    versions = models.JSONField(help_text="Of the lab and its numerical libraries, at launch")
    imported = models.BooleanField(default=False)
    run_count = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)
    last_turn = models.DateTimeField(null=True)
    # The child that does the work of extending it. Its own status and results stay as they are meanwhile.
    extension = models.OneToOneField("self", models.SET_NULL, null=True, related_name="extended")
    expires = models.DateTimeField(
        null=True, help_text="If set, it is hidden, and is cleared away after this time"
    )

    objects = LastingExperiments.from_queryset(ExperimentQuerySet)()
    with_hidden = models.Manager["Experiment"]()

    class Meta:
        indexes = [
            models.Index(fields=["expires"], condition=models.Q(expires__isnull=False), name="expiring")
        ]

    def get_absolute_url(self) -> str:
        is_extension = self.parent_id and hasattr(self, "extended")
        return reverse("experiment", args=[own_path(self.parent_id if is_extension else self.pk)])

    @property
    def work(self) -> Experiment:
        """Whose status and progress to show: its extension's, while it has one."""
        return self.extension or self

    def total_up(self) -> None:
        """Set the stored totals from the runs."""
        runs = self.runs.aggregate(
            count=Count("pk"), all=Sum("cost"), done=Sum(F("cost") * F("progress")), spent=Sum("seconds")
        )
        totals = {"run_count": runs["count"], "cost": runs["all"], "seconds": runs["spent"]}
        Experiment.with_hidden.filter(pk=self.pk).update(progress=runs["done"] / runs["all"], **totals)

    @cached_property
    def study(self) -> Study[Any]:
        return stored_study(self.config, lambda: self.runs.aggregate(last=Max("condition"))["last"] or 0)

    @property
    def study_title(self) -> str:
        return STUDIES[self.study_name].title


class Run(Progressing):
    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="runs")
    position = models.PositiveIntegerField()
    condition = models.PositiveIntegerField(default=0)
    key = models.CharField(max_length=200)
    title = models.CharField(max_length=400)
    labels = models.JSONField()
    seed = models.BigIntegerField()
    needs = models.CharField(max_length=200, blank=True, help_text="The key of the run that this starts from")
    waiting = models.BooleanField(default=False, help_text="The needed run has not finished")
    error = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of the agent that it analyses")

    slices = models.PositiveIntegerField(default=0)
    claim = models.PositiveIntegerField(default=0, help_text="Only the latest claim may store a slice")
    worker = models.CharField(max_length=300, blank=True)
    lease_until = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0, help_text="Claims since the last stored slice")

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["experiment", "position"], name="run_position"),
            models.UniqueConstraint(fields=["experiment", "condition", "key"], name="run_key"),
        ]

    @classmethod
    def planned(cls, position: int, spec: RunSpec, **fields: Any) -> Self:
        """Unsaved, and of no experiment yet."""
        stated = spec._replace(needs=spec.needs or "")._asdict()
        return cls(position=position, waiting=bool(spec.needs), **stated, **fields)

    @property
    def spec(self) -> RunSpec:
        return RunSpec(
            self.key, self.title, self.labels, self.seed, self.cost, self.needs or None, self.condition
        )

    @property
    def siblings(self) -> models.QuerySet[Run]:
        """The runs of its condition, itself included."""
        return Run.objects.filter(experiment=self.experiment_id, condition=self.condition)


class Checkpoint(models.Model):
    """A run's latest state. It outlives the run, so that the run can be extended."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True)
    state = models.BinaryField()


class StoredRecord(models.Model):
    """Subclass it for each kind of record, with the record's field names."""

    kind: ClassVar[type[Record]]
    lookups: ClassVar[Mapping[str, str]] = {}  # For the record's fields that are kept in another table.
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")

    class Meta:
        abstract = True

    @classmethod
    def rows_for(cls, run: Run, records: Sequence[Any]) -> list[Any]:
        return [cls(run=run, **record._asdict()) for record in records]

    @classmethod
    def after_storing(cls, run: Run, records: Sequence[Any]) -> None:
        """A place to keep totals up to date. It runs in the same transaction, with the experiment locked."""

    @classmethod
    def kept_sums(cls, run: Run) -> dict[str, Sums]:
        """As `Rows.sums`, for the run's whole condition."""
        raise NotImplementedError

    @classmethod
    def before_adopting(cls, experiment: Experiment, extension: Experiment, replaces_runs: bool) -> None:
        """A place to take over the totals of an extension, whose runs either replace or join all others."""


class Worker(models.Model):
    """A worker process, as it last reported."""

    name = models.CharField(max_length=300, unique=True)
    started = models.DateTimeField(auto_now_add=True)
    seen = models.DateTimeField()
    busy = models.BooleanField(default=False, help_text="It has a slice in hand, even one of a cancelled run")


class ShareLink(models.Model):
    """Read-only access to an experiment, or to one run of it. Deleting the link revokes it."""

    token = models.CharField(max_length=64, unique=True, default=new_token)
    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="links")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[f"shared/{self.token}"])
