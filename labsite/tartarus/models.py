import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from django.db import models
from numpy.typing import NDArray

from engine.studies.searching.work import ChampionRecord, GenerationRecord, IndividualRecord
from engine.studies.statistics import Curve, curve_from_sums
from labsite.experiments.models import Experiment, Run, StoredRecord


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

    @classmethod
    def after_storing(cls, run: Run, records: Sequence[GenerationRecord]) -> None:
        group = {"experiment": run.experiment, "condition": run.condition, "agent": run.labels["agent"]}
        totals = Totals.objects.filter(**group).first() or Totals(**group)
        totals.add(records, run.experiment.study.conditions()[run.condition].config.generations)
        totals.save()

    @classmethod
    def before_adopting(cls, experiment: Experiment, extension: Experiment, replaces_runs: bool) -> None:
        for added in Totals.objects.filter(experiment=extension):
            totals = Totals.objects.get(experiment=experiment, condition=added.condition, agent=added.agent)
            totals.sums = added.sums if replaces_runs else (totals.array() + added.array()).tobytes()
            totals.save()


class Totals(models.Model):
    """Sums over an agent type's runs, so that a page need not read every generation of every run."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="+")
    condition = models.PositiveIntegerField()
    agent = models.CharField(max_length=20)
    # Little-endian doubles, [generation, count / sum / sum of squares, field of GenerationRecord].
    sums = models.BinaryField(default=b"")

    def add(self, records: Sequence[GenerationRecord], last: int) -> None:
        generations, values = [record.generation for record in records], np.array(records, np.float64)
        sums = self.array()
        sums = np.pad(sums, [(0, last + 1 - len(sums)), (0, 0), (0, 0)])
        sums[generations] += np.stack([np.ones_like(values), values, values**2], axis=1)
        self.sums = sums.tobytes()

    def curve(self, field: str, generations: Sequence[int]) -> Curve:
        sums = self.array()[:, :, GenerationRecord._fields.index(field)]
        reached = np.intersect1d(generations, np.flatnonzero(sums[:, 0]))
        return curve_from_sums(reached, *sums[reached].T)

    def array(self) -> NDArray[np.float64]:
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
