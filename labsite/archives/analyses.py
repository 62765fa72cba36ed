"""The analyses that go into an experiment's archive, and whose agents they are about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from engine.playing.world import World
from engine.studies.searching.work import IndividualRecord
from engine.studies.study import Cell
from labsite.archives.layout import analysis_folder
from labsite.experiments.models import ACTIVE, Status
from labsite.experiments.scope import Scope

INDEX_COLUMNS = ("folder", "subject", "run", "first_generation", "last_generation")


def analyses_of(scope: Scope) -> dict[str, Scope]:
    """By folder: those that have stopped, and have a result."""
    stopped = scope.experiment.children.filter(study_name="analysis").exclude(status__in=ACTIVE)
    found = stopped.filter(pk__in=stopped.filter(runs__status=Status.DONE).values("pk")).order_by("pk")
    return {analysis_folder(number): replace(scope, experiment=each) for number, each in enumerate(found, 1)}


def index_lines(scope: Scope, analyses: Mapping[str, Scope]) -> Iterator[Sequence[Cell]]:
    """For each analysed agent, the run and the generations in which it was the best."""
    best_in: dict[tuple[str, str], dict[tuple[World, str], list[int]]] = {
        (subject.name, subject.text): defaultdict(list)
        for analysis in analyses.values()
        for subject in analysis.study.config.subjects
    }
    for run, best in scope.rows.of(IndividualRecord, run__key__in={name for name, _ in best_in}):
        if (run.key, best.program) in best_in:
            best_in[run.key, best.program][scope.study.agents_of(run).world, run.name].append(best.generation)
    for folder, analysis in analyses.items():
        config = analysis.study.config
        for subject in config.subjects:
            for (world, name), generations in best_in[subject.name, subject.text].items():
                if world == config.world:
                    yield folder, subject.name, name, generations[0], generations[-1]
