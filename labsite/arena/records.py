"""The records of each world but Tartarus, which has its own: a group of lines for each task."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from django.contrib.auth.models import AbstractBaseUser, AnonymousUser

from engine.examples.arena import example_matrix
from engine.playing.world import World
from engine.studies.arena.matrix import BASELINES, ceiling_of
from engine.studies.arena.published import DIGITS, POPGYM, POPGYM_STEPS
from engine.studies.arena.study import ArenaStudy
from engine.studies.arena.tasks import Task
from engine.tartarus.world import Tartarus
from engine.words import counted, figure, roughly
from labsite.arena.models import Steps
from labsite.experiments.models import Experiment, own_path
from labsite.experiments.scope import Scope
from labsite.tartarus.models import Champion

SHOWN = 2  # Learners on a task, from the presets and again from this lab. The best baseline follows them.
MOST_OWN_TASKS = 6  # Of one world: those that were run last.


class Line(NamedTuple):
    score: float
    title: str
    tags: Sequence[str]
    steps: int | None = None
    note: str = ""
    url: str = ""
    learner: str = ""  # Its name, if it is a run's.

    @property
    def figure(self) -> str:
        return figure(self.score, -1, 1, digits=DIGITS)

    @property
    def effort(self) -> str:
        return "–" if self.steps is None else roughly(self.steps)


class WorldTable(NamedTuple):
    name: str
    title: str
    tasks: Sequence[tuple[str, Sequence[Line]]]  # Each task's settings, and its lines.


def world_tables(user: AbstractBaseUser | AnonymousUser) -> list[WorldTable]:
    """The best line of a task comes first, and of equals the most frugal."""
    tasks: dict[World, list[Line]] = defaultdict(list)
    for found in (_from_presets(), _from_this_lab(user)):
        for world, lines in found.items():
            own_best = {each.learner: each for each in sorted(lines, key=_rank, reverse=True)}
            best = sorted(own_best.values(), key=_rank)
            tasks[world] += [each for each in best if each.learner not in BASELINES][:SHOWN]
            tasks[world] += [each for each in best if each.learner in BASELINES][:1]
    tables: dict[str, list[tuple[str, Sequence[Line]]]] = {world.name: [] for world in tasks}
    for world in sorted(
        tasks, key=lambda each: (each.step_count, len(Task(each).settings), Task(each).settings)
    ):
        lines = sorted([*_references(world), *tasks[world]], key=_rank)
        tables[world.name].append((Task(world).settings or "The default settings", lines))
    titles = {world.name: world.title() for world in tasks}
    return [WorldTable(name, titles[name], own) for name, own in tables.items()]


def _references(world: World) -> Iterator[Line]:
    if ceiling := ceiling_of(world):
        yield Line(ceiling.score, ceiling.label, ())
    if published := POPGYM.get(world):
        note = f"POPGym's best baseline on {published.task}. We have the figure second-hand."
        yield Line(published.score, "Morad and others, ICLR 2023", ["published"], POPGYM_STEPS, note)
    for name, score in world.yardsticks.items():
        yield Line(score, name, ["known strategy"])


def _from_presets() -> dict[World, list[Line]]:
    found = defaultdict(list)
    for preset in ("arena", "popgym"):
        for row in example_matrix(preset):
            for each in row.ranked if row.task.world.name != Tartarus.name else ():
                best, learner = each.best, each.learner
                tags = _tags(f"preset {preset}", learner.name, best.used_ladder)
                runs = counted(len(each.results), "run")
                note = f"Best of {runs}; the middle one scores {figure(each.middle, 1)}."
                found[row.task.world].append(
                    Line(best.score, learner.label, tags, best.steps, note, learner=learner.name)
                )
    return found


def _from_this_lab(user: AbstractBaseUser | AnonymousUser) -> dict[World, list[Line]]:
    found: dict[World, list[Line]] = defaultdict(list)
    opened: dict[int, Experiment] = {}
    for best in Champion.objects.filter(pk__in=_leaders(user)).select_related("run").order_by("pk"):
        run, trained = best.run, Steps.objects.get(run=best.run)
        experiment = opened.get(run.experiment_id) or opened.setdefault(run.experiment_id, run.experiment)
        scope = Scope(own_path(experiment.pk), experiment, "guest", None, run.condition, run)
        world, learner, *_ = cast(ArenaStudy, scope.study).pairs[run.spec.treatment]
        tags, url = (
            _tags("this lab", learner.name, trained.used_ladder),
            scope.own_url("individual", best.generation),
        )
        tags += ["from a founder"] * scope.study.agents_of(run.spec).has_founder
        maker = f", by {experiment.owner.username}" * (experiment.owner_id != user.pk)
        note = f"From “{experiment.name}”{maker}."
        found[world].append(
            Line(best.true_score, learner.label, tags, trained.steps, note, url, learner.name)
        )
    return found


def _leaders(user: AbstractBaseUser | AnonymousUser) -> list[int]:
    """Each learner's best champion, on each world's latest tasks."""
    if not user.is_authenticated:
        return []
    experiments = Experiment.objects.visible_to(user).filter(study_name="arena", imported=False)
    champions = Champion.objects.filter(run__experiment__in=experiments).order_by("-pk")
    worlds: dict[str, dict[str, dict[str, tuple[float, int, int]]]] = defaultdict(dict)
    for pk, score, taken, labels in champions.values_list(
        "pk", "true_score", "steps", "run__labels"
    ).iterator():
        tasks, place = worlds[labels["world"]], (-score, taken or 0, pk)
        if labels["world"] != Tartarus.name and (labels["task"] in tasks or len(tasks) < MOST_OWN_TASKS):
            leaders = tasks.setdefault(labels["task"], {})
            leaders[labels["learner"]] = min(place, leaders.get(labels["learner"], place))
    return [pk for tasks in worlds.values() for leaders in tasks.values() for _, _, pk in leaders.values()]


def _tags(source: str, learner: str, used_ladder: bool) -> list[str]:
    return [source, *["baseline"] * (learner in BASELINES), *["ladder"] * used_ladder]


def _rank(line: Line) -> tuple[float, int]:
    return -round(line.score, 9), line.steps or 0
