"""Portegys' study: find mazes of each size, then train and test every learner on each, regime by regime."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import get_args

from engine.learners.registry import LEARNERS
from engine.learners.walkers import BASELINES
from engine.metamaze.files import write_mazes
from engine.metamaze.regimes import Regime
from engine.state import State
from engine.studies.comparing import samples
from engine.studies.metamaze.config import MetamazeConfig, Size
from engine.studies.metamaze.mazes import DiscoveryWork, ImportWork, MazeRecord
from engine.studies.metamaze.planning import plan_runs
from engine.studies.metamaze.results import Averaging, Point, Results, SizeRow, Success
from engine.studies.metamaze.runs import (
    TrainingRecord,
    TrainingWork,
    size_of,
    treatment_of,
)
from engine.studies.metamaze.summary import Samples, summarise
from engine.studies.metamaze.tuning import TuningWork, winner
from engine.studies.metamaze.walks import UnseenRecord
from engine.studies.study import Cell, Group, Line, Outputs, Rows, RunSpec, Scale, Study, Summary, Table, Work
from engine.words import listing

Lines = Iterable[Sequence[Cell]]
_WHO = ("learner", "variant", "regime")
_UNSEEN = ("unseen_instances", "unseen_success", *(f"unseen_{name}" for name in BASELINES))


class MetamazeStudy(Study[MetamazeConfig]):
    config_type = MetamazeConfig
    title = "Metamazes"
    measure = "Percent passed in a maze"

    def runs(self) -> list[RunSpec]:
        return plan_runs(self.config)

    def start(self, run: RunSpec, needed: Rows, state: State | None) -> Work:
        if run.needs:
            return TrainingWork(self.config, run, needed, state)
        config, size = self.config, size_of(run)
        finding: Work = (
            ImportWork(config.imported[size], state)
            if config.maze_files
            else DiscoveryWork(config.discovery_of(size), state)
        )
        return TuningWork(finding, config, size, state) if config.tuned else finding

    def group_of(self, run: RunSpec) -> Group | None:
        return learner_group(self.config, *treatment_of(run)[:2]) if run.needs else None

    @property
    def scale(self) -> Scale:
        sizes = self.config.sizes
        doors, rooms = (
            listing([str(n) for n in sorted(set(counts))], "or") for counts in zip(*sizes, strict=True)
        )
        origin = (
            "imported"
            if self.config.maze_files
            else "corridor"
            if self.config.has_corridors
            else "discovered"
        )
        return Scale(100, "maze", is_paired=True, task=f"{origin} mazes of {rooms} rooms with {doors} doors")

    def samples(self, rows: Rows) -> Samples:
        found = {sample.group.key: sample for sample in samples(self, rows)}
        taught = ((learner, regime) for learner in self.config.learners for regime in self.config.regimes)
        return {
            each: found[key] for each in taught if (key := learner_group(self.config, *each).key) in found
        }

    def outcomes(self, rows: Rows) -> Iterator[tuple[Group, str, float]]:
        """One for each maze, named by its content, so that experiments on the same mazes are paired."""
        mazes = {(size_of(run), record.maze): record.text for run, record in rows.of(MazeRecord)}
        group = cache(partial(learner_group, self.config))
        for run, record in rows.of(TrainingRecord):
            learner, regime, size = treatment_of(run)
            yield group(learner, regime), mazes[size, record.maze], 100 * record.correct / record.total

    def placed(self, lines: Sequence[Line], outputs: Outputs) -> Iterator[tuple[Group, str, float]]:
        def place(line: Line) -> tuple[str, ...]:
            return tuple(str(line[column]) for column in (*Size._fields, "maze"))

        written = json.loads(outputs.text("mazes.json"))["mazes"] if lines else []
        mazes = {
            place(line): json.dumps(maze | {"number": None}, sort_keys=True)
            for line, maze in zip(outputs.lines("mazes"), written, strict=False)
        }
        group_of = cache(partial(learner_group, self.config))
        for line in lines:
            group = group_of(str(line["learner"]), str(line["regime"]))
            yield group, mazes[place(line)], 100 * int(str(line["correct"])) / int(str(line["total"]))

    def tables(self) -> Mapping[str, Table]:
        def table(about: str, columns: Sequence[str], lines: Callable[[Results], Lines]) -> Table:
            return Table(about, columns, lambda rows: lines(Results(self.config, rows)))

        scores = ("maze", "seed", "correct", "total", "entry_room", *self._measures(), *_UNSEEN, "tuned")
        averages = ("pooled", "low", "high", "mazes", "per_maze", "per_maze_low", "per_maze_high", "portegys")
        return {
            "results": table(
                "One row for each training", (*_WHO, *Size._fields, *scores), self._result_lines
            ),
            "overall": table(
                "Percent of trials passed, all sizes together", (*_WHO, *averages), self._overall_lines
            ),
            "success": table(
                "Percent of trials passed, by size", (*_WHO, *Size._fields, *averages), self._success_lines
            ),
            "lengths": table(
                "Percent passed, by rooms in the path",
                (*_WHO, "length", *Success._fields),
                self._length_lines,
            ),
            "curves": table(
                "Percent passed, by amount of training",
                (*_WHO, "unit", "trained", *Success._fields),
                self._curve_lines,
            ),
            "sizes": table("Mean paths and path length, by size", SizeRow._fields, Results.size_rows),
            "mazes": table("One row for each maze", (*Size._fields, "maze", "paths", "length"), _maze_lines),
            "unseen": table(
                "Percent of unseen instances solved, if any were walked",
                ("walker", "label", "regime", *Success._fields),
                _unseen_lines,
            ),
            "tuning": table(
                "Each setting tried, if the networks were tuned",
                ("learner", "regime", *Size._fields, "candidate", "settings", "success", "chosen"),
                _tuning_lines,
            ),
        }

    def _measures(self) -> list[str]:
        return list(
            dict.fromkeys(
                name for learner in self.config.learners for name in self.config.learner(learner).measures
            )
        )

    def _who(self, learner: str, regime: str) -> tuple[str, str, str]:
        return learner, self.config.variant(learner), regime

    def _result_lines(self, results: Results) -> Lines:
        names = self._measures()
        for treatment, records in results.trainings.items():
            learner, regime, size = treatment
            entry = ("yes" if self.config.shows_entry(learner) else "no") if regime == "modular" else None
            who, best = self._who(learner, regime), winner(results.tunings.get(size, ()), learner, regime)
            for record in records:
                seed, measures = treatment.seed(self.config.seed, record.maze), json.loads(record.measures)
                scores = record.correct, record.total, entry, *map(measures.get, names)
                unseen = _unseen_cells(results.unseen.get(treatment, {}).get(record.maze))
                yield *who, *size, record.maze, seed, *scores, *unseen, best and best.described

    def _overall_lines(self, results: Results) -> Lines:
        for learner, regime in results.taught:
            yield *self._who(learner, regime), *_averages(results, learner, regime, None)

    def _success_lines(self, results: Results) -> Lines:
        for learner, regime, size in results.trainings:
            yield *self._who(learner, regime), *size, *_averages(results, learner, regime, size)

    def _length_lines(self, results: Results) -> Lines:
        for learner, regime in results.taught:
            yield from _point_lines(self._who(learner, regime), results.by_length(learner, regime))

    def _curve_lines(self, results: Results) -> Lines:
        for learner, regime in results.taught:
            yield from _point_lines(
                (*self._who(learner, regime), self.config.learner(learner).unit),
                results.curve(learner, regime),
            )

    def files(self, rows: Rows) -> Iterator[tuple[str, str]]:
        if mazes := [record.read() for _, record in rows.of(MazeRecord)]:
            yield "mazes.json", write_mazes(mazes)

    def summary(self, rows: Rows) -> Summary:
        return summarise(Results(self.config, rows), self.samples(rows))

    @classmethod
    def warm_up(cls) -> None:
        LEARNERS.warm_up(lambda learner: learner.warm_up())


def _averages(results: Results, learner: str, regime: Regime, size: Size | None) -> Sequence[Cell]:
    pooled, per_maze = (results.success(learner, regime, size, each) for each in get_args(Averaging))
    authors = results.archived(learner, regime, size and [size])
    return *pooled, per_maze.success, per_maze.low, per_maze.high, authors


def learner_group(config: MetamazeConfig, learner: str, regime: str) -> Group:
    label = config.learner(learner).label
    parts = ("Learner", label), ("Regime", regime)
    return Group(f"{learner}-{regime}", f"{label}, {regime}", config.place("learners", learner), parts)


def _point_lines(who: Sequence[str], points: Iterable[Point]) -> Lines:
    return ((*who, point.at, *point.value) for point in points)


def _maze_lines(results: Results) -> Lines:
    for size, mazes in results.mazes.items():
        yield from ((*size, maze.maze, maze.paths, round(maze.length, 3)) for maze in mazes)


def _unseen_cells(record: UnseenRecord | None) -> Sequence[Cell]:
    return [len(record.walks), *map(record.success, ("", *BASELINES))] if record else [None] * len(_UNSEEN)


def _unseen_lines(results: Results) -> Lines:
    for regime in results.config.regimes:
        yield from ((each.key, each.label, regime, *each.success) for each in results.walkers(regime))


def _tuning_lines(results: Results) -> Lines:
    for size, records in results.tunings.items():
        for each in records:
            chosen = "yes" if each is winner(records, each.learner, each.regime) else "no"
            yield each.learner, each.regime, *size, each.candidate, each.described, each.success, chosen
