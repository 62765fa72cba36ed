"""The arena: each learner learns each world several times, and each run's champion is scored afresh."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from engine.agents.files import suffix
from engine.agents.programs import ProgramAgent, least_memory
from engine.gp.language import Program
from engine.gp.settings import MAX_MEMORY
from engine.playing.lanes import BLOCK, LaneStarts
from engine.playing.scoring import score_starts
from engine.playing.world import World
from engine.searches.registry import SEARCHES
from engine.seeds import derive_seed
from engine.settings import as_typed
from engine.state import State
from engine.studies.arena.config import ArenaConfig, Pair
from engine.studies.arena.matrix import Result, Standing, TaskRow
from engine.studies.arena.runs import ArenaWork, StepsRecord, TimeRecord
from engine.studies.arena.summary import summarise
from engine.studies.arena.tasks import Task
from engine.studies.searching.study import SearchStudy
from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.study import Agents, Cell, Group, Record, Rows, RunSpec, Scale, Summary, Table
from engine.worlds.registry import WORLDS


class ArenaStudy(SearchStudy[ArenaConfig]):
    config_type = ArenaConfig
    title = "Arena"
    closing_records: ClassVar[Sequence[type[Record]]] = (ChampionRecord, StepsRecord)
    score_column = "score"
    identity = ("world", "task", "learner", "replicate", "seed")

    @cached_property
    def _cells(self) -> list[tuple[str, Task, Pair]]:
        return self.config.cells()

    @cached_property
    def pairs(self) -> Mapping[str, Pair]:
        return {key: pair for key, _, pair in self._cells}

    @cached_property
    def tasks(self) -> Mapping[str, Task]:
        """By the key of each pair."""
        return {key: task for key, task, _ in self._cells}

    @cached_property
    def groups(self) -> Mapping[str, Group]:
        return {
            key: Group(
                key,
                f"{pair.learner.label} in {task.label}",
                self.config.place("learners", pair.learner.name),
                (("World", task.label), ("Learner", pair.learner.label)),
            )
            for key, task, pair in self._cells
        }

    def __getstate__(self) -> dict[str, ArenaConfig]:
        """Another process makes the pairs for itself, since their classes may have been made at run time."""
        return {"config": self.config}

    def extendable(self) -> Sequence[str]:
        return ("replicates",)

    def runs(self) -> list[RunSpec]:
        """A world's tasks share their seeds, so that each gives what it would alone."""
        costs = {key: pair.costs.all_seconds for key, pair in self.pairs.items()}
        labels = {
            key: {"world": task.world.name, "task": task.settings, "learner": pair.learner.name}
            for key, task, pair in self._cells
        }
        return [
            RunSpec(
                key=f"{key}-{replicate}",
                title=f"{self.groups[key].label}, replicate {replicate}",
                labels={**own, "replicate": replicate},
                seed=derive_seed(self.config.seed, own["world"], own["learner"], replicate),
                cost=costs[key],
            )
            for replicate in range(1, self.config.replicates + 1)
            for key, own in labels.items()
        ]

    def start(self, run: RunSpec, needed: Rows, state: State | None) -> ArenaWork:
        return ArenaWork(self.pairs[run.treatment], run.seed, state)

    def agents_of(self, run: RunSpec) -> Agents:
        world, learner, *_ = self.pairs[run.treatment]
        return Agents(learner.name, world, learner.effort, bool(getattr(learner.settings, "founder", "")))

    def scale_of(self, group: Group) -> Scale:
        """Runs with the same seed are not paired: a search soon forgets how it began."""
        world, settings = self.pairs[group.key].world, self.tasks[group.key].settings
        task = (
            world.title()
            + (settings and f" ({settings})")
            + " with a ladder" * self.pairs[group.key].uses_ladder
        )
        least, most = world.score_range
        return Scale(most, task=task, least=least, world=world.name)

    def tables(self) -> Mapping[str, Table]:
        columns = "score", "score_margin", "episodes", "best_fitness", "size", "steps", "ladder", "champion"
        listed = [f"{world}.{name}" for world, name in self._listed]
        return {
            "results": Table(
                "One row for each finished run", (*self.identity, *columns, *listed), self._result_rows
            ),
            "generations": self.generations_table,
            "times": Table(
                "The CPU time by each generation of each run. It is measured, so it never repeats exactly",
                (*self.identity, *TimeRecord._fields, "held_out_score"),
                self._time_rows,
            ),
        }

    @property
    def _listed(self) -> list[tuple[str, str]]:
        return [(world, name) for world, name, _ in self.config.task_lists if world in self.config.worlds]

    def _result_rows(self, rows: Rows) -> Iterator[Sequence[Cell]]:
        for run, best, training in _finished(rows):
            task, file = self.tasks[run.treatment], f"{run.name}.{suffix(best.program)}"
            scores = best.true_score, best.margin, best.starts, best.best_fitness
            effort = best.size, training.steps, as_typed(training.used_ladder)
            listed = (task.typed(name) if world == task.world.name else "" for world, name in self._listed)
            yield *self.identity_of(run), *scores, *effort, file, *listed

    def _time_rows(self, rows: Rows) -> Iterator[Sequence[Cell]]:
        for (run, time), (_, report) in zip(rows.of(TimeRecord), rows.of(GenerationRecord), strict=False):
            yield *self.identity_of(run), *time, report.held_out_score

    def results(self, rows: Rows) -> Iterator[Result]:
        for run, best, training in _finished(rows):
            yield Result(run, best.true_score, training.steps, best.size, training.used_ladder)

    def matrix(self, results: Iterable[Result]) -> list[TaskRow]:
        own, standings = defaultdict(list), defaultdict(list)
        for result in results:
            own[result.run.treatment].append(result)
        for key, task, pair in self._cells:
            group = self.groups[key]
            standings[task].append(Standing(pair.learner, group, self.scale_of(group), own[key]))
        return [TaskRow(*each) for each in standings.items()]

    def summary(self, rows: Rows) -> Summary:
        return summarise(self.matrix(self.results(rows)))

    @classmethod
    def warm_up(cls) -> None:
        SEARCHES.warm_up(lambda each: each.warm_up())
        WORLDS.warm_up(lambda each: _play_in_lanes(each()))


def _finished(rows: Rows) -> Iterator[tuple[RunSpec, ChampionRecord, StepsRecord]]:
    steps = {run.name: record for run, record in rows.of(StepsRecord)}
    return ((run, best, steps[run.name]) for run, best in rows.of(ChampionRecord) if run.name in steps)


def _play_in_lanes(world: World) -> None:
    """A world with rules in lanes has a kernel for each width of batch."""
    if least_memory(world) <= MAX_MEMORY and isinstance(world.sample(1, 0), LaneStarts):
        for count in (1, BLOCK):
            score_starts(ProgramAgent(Program(bytes([0]), b"", MAX_MEMORY), world), world.sample(count, 0))
