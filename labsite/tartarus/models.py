import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from django.db import models

from engine.gp.settings import MAX_GENERATIONS
from engine.studies.searching.work import ChampionRecord, GenerationRecord, IndividualRecord
from engine.studies.statistics import Sums, added_up, sums_of
from labsite.experiments.models import Experiment, Run, StoredRecord


class Generation(StoredRecord):
    kind = GenerationRecord
    generation = models.PositiveIntegerField()
    best_fitness = models.FloatField()
    mean_fitness = models.FloatField()
    best_size = models.PositiveIntegerField()
    mean_size = models.FloatField()
    memory_share = models.FloatField()
    diversity = models.FloatField(null=True)
    held_out_score = models.FloatField(null=True)
    steps = models.PositiveBigIntegerField(null=True)
    evaluations = models.PositiveBigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "generation"], name="one_row_a_generation")]

    @classmethod
    def after_storing(cls, run: Run, records: Sequence[GenerationRecord]) -> None:
        if max(record.generation for record in records) > MAX_GENERATIONS:
            raise ValueError("a generation is out of bounds")
        group = {"experiment": run.experiment, "condition": run.condition, "agent": run.spec.treatment}
        totals = Totals.objects.filter(**group).first() or Totals(**group)
        totals.sums = added_up(totals.array(), sums_of(records)).tobytes()
        totals.save()

    @classmethod
    def kept_sums(cls, run: Run) -> dict[str, Sums]:
        kept = Totals.objects.filter(experiment=run.experiment_id, condition=run.condition)
        return {each.agent: each.array() for each in kept}

    @classmethod
    def before_adopting(cls, experiment: Experiment, extension: Experiment, replaces_runs: bool) -> None:
        for added in Totals.objects.filter(experiment=extension):
            totals = Totals.objects.get(experiment=experiment, condition=added.condition, agent=added.agent)
            totals.sums = added.sums if replaces_runs else added_up(totals.array(), added.array()).tobytes()
            totals.save()


class Totals(models.Model):
    """Sums over a treatment's runs, so that a page need not read every generation of every run."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="+")
    condition = models.PositiveIntegerField()
    agent = models.CharField(max_length=200)
    # Little-endian doubles.
    sums = models.BinaryField(default=b"")

    def array(self) -> Sums:
        return np.frombuffer(self.sums, "<f8").reshape(-1, 3, len(GenerationRecord._fields))


class StoredAgent(models.Model):
    """An agent's text, once for each run that reports it. One may be the best for many generations."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32)
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "digest"], name="one_row_an_agent")]


def agent_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


class RecordOfAgent(models.Model):
    """Part of a StoredRecord whose record has a `program`."""

    lookups: ClassVar[Mapping[str, str]] = {"program": "program__text"}
    program = models.ForeignKey(StoredAgent, models.DO_NOTHING, related_name="+")  # Both go with their run.

    class Meta:
        abstract = True

    @classmethod
    def rows_for(cls, run: Run, records: Sequence[Any]) -> list[Any]:
        digests = {text: agent_digest(text) for text in dict.fromkeys(record.program for record in records)}
        known = StoredAgent.objects.filter(run=run, digest__in=digests.values())
        agents = {agent.digest: agent for agent in known.only("digest")}
        new = [
            StoredAgent(run=run, digest=key, text=text) for text, key in digests.items() if key not in agents
        ]
        agents |= {agent.digest: agent for agent in StoredAgent.objects.bulk_create(new)}
        return [
            cls(**record._asdict() | {"run": run, "program": agents[digests[record.program]]})
            for record in records
        ]


class Individual(RecordOfAgent, StoredRecord):
    kind = IndividualRecord
    generation = models.PositiveIntegerField()
    fitness = models.FloatField()
    size = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "generation"], name="one_best_a_generation")]


class Champion(RecordOfAgent, StoredRecord):
    kind = ChampionRecord
    generation = models.PositiveIntegerField()
    best_fitness = models.FloatField()
    true_score = models.FloatField()
    margin = models.FloatField()
    starts = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    held_out_score = models.FloatField(null=True)
    memory_share = models.FloatField(null=True)
    diversity = models.FloatField(null=True)
    steps = models.PositiveBigIntegerField(null=True)
