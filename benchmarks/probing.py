"""The first slices of an experiment in a real database, and what they say of the whole. All in CPU time."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.test import Client

from engine.errors import InputError
from engine.inside.damage import DamageRecord
from engine.inside.mental_models import FactRecord
from engine.pausing import PREFIX
from engine.state import pack, unpack
from engine.studies.analysis.config import AnalysisConfig
from engine.studies.analysis.summary import ScoreRecord
from engine.studies.configs import with_changes
from engine.studies.limits import stored_bytes
from engine.studies.metamaze.config import MetamazeConfig
from engine.studies.metamaze.mazes import MazeRecord
from engine.studies.metamaze.runs import TrainingRecord
from engine.studies.registry import STUDIES
from engine.studies.searching.work import IndividualRecord
from engine.studies.slices import do_slice
from engine.studies.storage import in_bytes
from engine.studies.stored import stored_study
from engine.studies.study import Study
from engine.studies.tartarus.costs import run_costs
from engine.studies.tartarus.runs import agent_of
from labsite.accounts.owner import lab_owner
from labsite.experiments import lifecycle, scheduler
from labsite.experiments.models import Checkpoint, Experiment, Run, ShareLink, Status
from labsite.experiments.rows import StoredRows
from labsite.tartarus.models import Totals

SAMPLE_SECONDS = 0.15  # Of each kind of run.


class Found(NamedTuple):
    seconds: tuple[float, float]  # Estimated, and extrapolated from what was measured.
    stored: tuple[float, float]
    page: tuple[float, str]  # The slowest.
    slice_seconds: float
    failure: str

    def __str__(self) -> str:
        seconds, stored = (f"{each:.3g} s" for each in self.seconds), map(in_bytes, self.stored)
        return "{:>11} for {:<11}{:>7} for {:<7} slice {:.2f} s, page {:.2f} s {} {}".format(
            *seconds, *stored, self.slice_seconds, *self.page, self.failure
        )


class Sample(NamedTuple):
    run: Run
    seconds: float
    record_bytes: int
    checkpoint_bytes: int
    curve_bytes: int  # Shared by the runs of a condition.
    longest: float


def warm_up() -> None:
    import_module("labsite.wsgi")
    for study in STUDIES.values():
        study.warm_up()
    mazes = {"study": "metamaze", "rooms": [5], "doors": [3], "regimes": ["context"]}
    for config in ({"study": "tartarus", "agents": ["memory"]}, mazes):  # Templates are loaded once.
        probe(stored_study(config))


@transaction.atomic
def probe(study: Study[Any]) -> Found:
    """Runs that differ only in their seeds or mazes are taken to be like the first of them."""
    before, experiment = _used_bytes(), lifecycle.launch(lab_owner(), "Probe", study)
    seconds, stored = 0.0, float(_used_bytes() - before)
    whole = next(iter(study.conditions().values()))
    short = _shortened(whole)
    sampled = experiment if short == whole else lifecycle.launch(lab_owner(), "Shortened", short)
    alike = defaultdict(list)
    for spec in study.runs():
        alike[spec.labels.get("learner"), spec.labels.get("regime")].append(spec)
    samples, failure = [], ""
    try:
        for specs in alike.values():
            samples.append(sample := _sample(sampled.runs.filter(key=specs[0].key)[0]))
            seconds += (
                sum(spec.cost for spec in specs) * sample.seconds / (sample.run.cost * sample.run.progress)
            )
            stored += len(specs) * _last_checkpoint(sample, short, whole)
            stored += len(study.conditions()) * (sample.curve_bytes + _all_records(sample, short, whole))
    except InputError as error:
        failure = f"(It failed: {error!s:.40})"
    longest = max((each.longest for each in samples), default=0)
    if sampled != experiment and not isinstance(whole.config, MetamazeConfig):
        longest = max(longest, _slice(experiment.runs.all()[0], 0))
    page = max(
        _time_pages({experiment: experiment.runs.all()[0], sampled: samples[-1].run} if samples else {}),
        default=(0, ""),
    )
    transaction.set_rollback(True)
    return Found((experiment.cost, seconds), (stored_bytes(study), stored), page, longest, failure)


def _shortened(study: Study[Any]) -> Study[Any]:
    """With less of whatever must end before anything can be measured: a generation, discovery, a training."""
    config, changes = study.config, {}

    def cut(name: str, seconds: float, least: int = 1) -> int:
        amount = config.value_of(name)
        changes[name] = min(amount, max(least, round(amount * SAMPLE_SECONDS / seconds)))
        return int(changes[name])

    if isinstance(config, MetamazeConfig):
        (size,), runs = config.sizes, study.runs()
        if config.maze_files:
            changes["maze_files"] = config.maze_files.checked[:2]
        else:
            share = cut("discovery.candidates", runs[0].cost, 8) / config.discovery.candidates
            changes["discovery.mazes"] = max(1, round(share * config.discovery.mazes))
        for name in config.learners:
            learner = config.learner(name)
            cut(
                f"{name}.{learner.unit}",
                max(learner.cost(config.typical_workload(size, r)) for r in config.regimes),
            )
    elif not isinstance(config, AnalysisConfig) and config.is_bred(config.agents[0]):
        costs = run_costs(config, config.agents[0])
        population = cut("population", costs.seconds_until(1 / (config.generations + 1)) / 2, 2)
        changes["elites"] = config.elites * population // config.population
    return stored_study(with_changes(study.as_dict(), changes))


def _sample(run: Run) -> Sample:
    """A search for mazes goes on to its end, and other runs until they have something to show."""
    before, times = _used_bytes(), list[float]()
    while run.progress < 1 and (not run.progress or sum(times) < SAMPLE_SECONDS or _finds_mazes(run)):
        times.append(_slice(run, SAMPLE_SECONDS))
        run.refresh_from_db()
    state = Checkpoint.objects.get(run=run).state
    lasting = {
        name: array for name, array in unpack(bytes(state)).items() if not name.startswith((PREFIX, "intact"))
    }
    longest = 0 if run.needs else max(times)  # A training is one call.
    curves = sum(map(len, Totals.objects.filter(experiment=run.experiment).values_list("sums", flat=True)))
    return Sample(
        run, run.seconds, _used_bytes() - before - len(state) - curves, len(pack(lasting)), curves, longest
    )


def _finds_mazes(run: Run) -> bool:
    return "rooms" in run.labels and not run.needs


def _slice(run: Run, seconds: float) -> float:
    """As a worker does it, from reading the config to storing the records."""
    began = time.process_time()
    Run.objects.filter(pk=run.pk).update(status=Status.RUNNING)
    run = Run.objects.get(pk=run.pk)
    checkpoint = Checkpoint.objects.filter(run=run).values_list("state", flat=True).first()
    study, needed = run.experiment.study, StoredRows(run.siblings.filter(key=run.needs))
    started = time.process_time()
    done = do_slice(
        study, run.spec, needed, checkpoint, math.inf, lambda: time.process_time() > started + seconds
    )
    scheduler.store_slice(run, done._replace(seconds=time.process_time() - started))
    return time.process_time() - began


def _all_records(sample: Sample, short: Study[Any], whole: Study[Any]) -> float:
    """The bytes of the records of one condition's runs of this kind."""
    config, run = whole.config, sample.run
    if isinstance(config, AnalysisConfig):
        done = sum(
            _count(run.siblings.filter(pk=run.pk), kind) for kind in (ScoreRecord, DamageRecord, FactRecord)
        )
        return sum(map(config.record_count, config.subjects)) * sample.record_bytes / done
    if isinstance(config, MetamazeConfig):
        (size,) = config.sizes
        found = _count(run.siblings.filter(key=run.needs or run.key), MazeRecord)
        done = _count(run.siblings.filter(pk=run.pk), TrainingRecord) if run.needs else found
        return sample.record_bytes / done * config.sizes[size] * found / short.config.sizes[size]
    costs = run_costs(config, agent_of(run.spec))
    reports = _count(run.siblings.filter(pk=run.pk), IndividualRecord)
    growth = costs.bytes_until(1) / costs.bytes_until(reports / (config.generations + 1)) if reports else 1
    return float(config.replicates * sample.record_bytes * growth)


def _last_checkpoint(sample: Sample, short: Study[Any], whole: Study[Any]) -> float:
    """A population or a controller has yet to grow."""
    config, run = whole.config, sample.run
    if isinstance(config, MetamazeConfig | AnalysisConfig):
        return sample.checkpoint_bytes
    if not config.is_bred(agent := agent_of(run.spec)):
        return sample.checkpoint_bytes if run.progress == 1 else run_costs(config, agent).checkpoint_bytes
    reached = _count(run.siblings.filter(pk=run.pk), IndividualRecord) - 1
    so_far = run_costs(short.config.model_copy(update={"generations": reached}), agent)
    return sample.checkpoint_bytes * run_costs(config, agent).checkpoint_bytes / so_far.checkpoint_bytes


def _count(runs: Any, kind: type[Any]) -> int:
    return sum(1 for _ in StoredRows(runs).of(kind))


def _time_pages(runs: dict[Experiment, Run]) -> Iterator[tuple[float, str]]:
    """Each experiment's page signed in; and it, a run's, and an agent's or a replay's under a share link."""
    member, guest = (Client(headers={"host": "localhost"}) for _ in range(2))
    member.force_login(lab_owner())
    for experiment, run in runs.items():
        shared = ShareLink.objects.create(experiment=experiment).get_absolute_url()
        within = f"{shared}conditions/{run.condition}/" if run.condition else shared
        paths = {"experiment": shared, "run": (page := f"{within}runs/{run.key}/")}
        rows = StoredRows(run.siblings.filter(pk=run.pk))
        if agents := [record.generation for _, record in rows.of(IndividualRecord)]:
            paths["agent"] = f"{page}generations/{agents[-1]}/"
        if experiment.study_name == "analysis":
            paths["agent"] = f"{page}agent/"
        if mazes := [record.maze for _, record in rows.of(TrainingRecord)]:
            paths |= {"maze": f"{page}mazes/{mazes[0]}/", "replay": f"{page}mazes/{mazes[0]}/trials/0/"}
        visits = [(guest, *each) for each in paths.items()] + [(member, "own", experiment.get_absolute_url())]
        for client, name, path in visits:
            began = time.process_time()
            response = client.get(path, follow=True)
            is_shown = response.status_code == 200
            yield time.process_time() - began if is_shown else math.inf, name


def _used_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT SUM(pgsize - unused) FROM dbstat")
        return int(cursor.fetchone()[0])
