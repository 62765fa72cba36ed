"""The pages and files of a maze, and the replay of a trial. All belong to a run, so its link covers them."""

from collections.abc import Iterator
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from engine.errors import InputError
from engine.inside.replay import damage_labels, named_damage, played
from engine.learners.learner import Choice, Learner
from engine.learners.walkers import learner_walker
from engine.metamaze.files import write_mazes
from engine.metamaze.lessons import Lessons
from engine.metamaze.maze import Maze, Path
from engine.metamaze.regimes import REGIMES
from engine.playing.rollout import all_damage
from engine.seeds import derive_seed
from engine.state import unpack
from engine.studies.metamaze.config import MetamazeConfig
from engine.studies.metamaze.mazes import MazeRecord
from engine.studies.metamaze.runs import (
    MAZES_PER_RUN,
    LearnerRecord,
    TrainingRecord,
    Treatment,
    size_of,
    treatment_of,
)
from engine.studies.metamaze.tuning import TuningRecord, tuned
from engine.studies.metamaze.walks import UnseenRecord
from labsite.experiments import lifecycle
from labsite.experiments.models import Experiment, Status
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope, readable
from labsite.experiments.timing import live_workers
from labsite.metamaze import retraining
from labsite.metamaze.drawing import door_states, draw, draw_trial
from labsite.metamaze.inside import analysis_part, trade_page
from labsite.metamaze.replay import beside_teacher, chosen_game, moves, verdict
from labsite.metamaze.trials import trial_grid
from labsite.metamaze.tries import first_failing, make_try
from labsite.metamaze.walks import walk_context, walk_links
from labsite.snapshots import writes_on_get
from labsite.spreadsheets import download


def _mazes(scope: Scope, **filters: Any) -> Iterator[Maze]:
    """Those that the scope's runs found, or that its one run trains on."""
    rows = scope.rows
    if scope.run and scope.run.needs:
        rows, first = (
            StoredRows(scope.siblings.filter(key=scope.run.needs)),
            scope.run.labels["first_maze"],
        )
        filters |= {"maze__gte": first, "maze__lt": first + MAZES_PER_RUN}
    return (record.read() for _, record in rows.of(MazeRecord, **filters))


def _maze(scope: Scope, number: int) -> Maze:
    if not (maze := next(_mazes(scope, maze=number), None)):
        raise Http404
    return maze


def _number_asked(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else None


@readable("metamaze")
def mazes_file(request: HttpRequest, scope: Scope) -> StreamingHttpResponse:
    return download("mazes.json", [write_mazes(_mazes(scope))], "application/json")


@readable("metamaze")
def maze_file(request: HttpRequest, scope: Scope, number: int) -> StreamingHttpResponse:
    maze = _maze(scope, number)
    return download(
        f"maze-d{maze.doors}-r{maze.rooms}-{number}.json", [write_mazes([maze])], "application/json"
    )


@readable("metamaze")
def maze_page(request: HttpRequest, scope: Scope, number: int) -> HttpResponse:
    assert scope.run
    maze, instance = _maze(scope, number), _number_asked(request, "instance")
    if instance is not None and instance >= len(maze.paths):
        raise Http404
    path, size = None if instance is None else maze.paths[instance], size_of(scope.run.spec)
    peers = scope.siblings.filter(needs=scope.run.needs or scope.run.key)
    trainings = (StoredRows(peers) if scope.sees_experiment else scope.rows).of(TrainingRecord, maze=number)
    context = {
        "scope": scope,
        "number": number,
        "size": size,
        "maze": maze,
        "instance": instance,
        "drawing": draw(maze, path),
        "walks": [list(each.moves()) for each in maze.paths],
        "door_numbers": range(maze.doors),
        "door_rows": _door_rows(maze, path),
        "trainings": [
            (
                scope.study.config.label(treatment.learner),
                REGIMES[treatment.regime],
                trial_grid(scope, treatment, record),
            )
            for run, record in trainings
            for treatment in [treatment_of(run)]
        ],
        "has_earlier": any(_mazes(scope, maze=number - 1)),
        "has_later": any(_mazes(scope, maze=number + 1)),
    }
    return render(request, "metamaze/maze.html", context)


def _door_rows(maze: Maze, path: Path | None) -> dict[int, list[Any]]:
    """For each room with a door: at each door None, or its link and whether it is known to be open."""
    states = door_states(maze, path)
    rows: dict[int, list[Any]] = {}
    for link in maze.links:
        rows.setdefault(link.room, [None] * maze.doors)[link.door] = link, states.get((link.room, link.door))
    return dict(sorted(rows.items()))


@writes_on_get
@readable("metamaze")
def replay_page(request: HttpRequest, scope: Scope, number: int, trial: int) -> HttpResponseBase:
    assert scope.run
    if not (recorded := _training(scope.rows, number)):
        raise Http404
    config: MetamazeConfig = scope.study.config
    treatment, maze = treatment_of(scope.run.spec), _maze(scope, number)
    learner, task = _learner(scope, treatment), config.task(maze, treatment.regime, treatment.learner)
    if trial >= len(task.testing):
        raise Http404
    rows = scope.rows
    if scope.experiment.imported:
        again = retraining.retraining_of(scope, number)
        if not again or again.status != Status.DONE:
            return _waiting_page(request, scope, maze, number, again)
        if "HX-Request" in request.headers and "part" not in request.GET:  # The waiting page has asked.
            return HttpResponseClientRefresh()
        rows = StoredRows(again.runs.all())
    record, trained = _training(rows, number), next(rows.of(LearnerRecord, maze=number), None)
    if not (record and trained):
        raise Http404
    walk, seed, state = (
        task.testing[trial],
        treatment.seed(config.seed, number),
        unpack(bytes(trained[1].state)),
    )

    label, grid = config.label(learner.name), trial_grid(scope, treatment, record)
    common = {"scope": scope, "number": number, "label": label, "grid": grid, "recorded": recorded}
    common["differs"] = not retraining.is_same_training(recorded, record)
    if "unseen" in request.GET:
        unseen, instance = config.unseen_instances(maze, task.regime), _number_asked(request, "unseen")
        walked = next((each for _, each in rows.of(UnseenRecord, maze=number)), None)
        if not (unseen and walked) or instance is None or instance >= min(unseen.count, len(walked.walks)):
            raise Http404
        walker, links = (
            learner_walker(learner, state, task, unseen.world, seed),
            walk_links(scope, treatment, walked),
        )
        own = walk_context(label, walker, unseen.between(instance, instance + 1))
        own |= {"instance": instance, "walks": {"instances": [links]}, "link": links[instance]}
        return render(request, "metamaze/walk.html", common | own)

    agent = learner.agent(state, task)
    if agent and (part := request.GET.get("part")):
        return analysis_part(request, agent, part)
    if request.GET.get("trade"):
        if not agent:
            raise InputError("This learner shows no memory to trade.")
        return trade_page(request, scope, agent, f"{label} in maze {number}")

    def replay(attempt: int) -> list[Choice]:
        return learner.replay(state, task, trial, derive_seed(seed, "replay", trial, attempt))

    if seeks_failure := learner.samples and request.GET.get("try") == "failed":
        shown = first_failing(replay, walk, _number_asked(request, "from") or 0, len(trained[1].state))
    else:
        shown = make_try(replay, walk, _number_asked(request, "try") or 0)
    choices, steps = shown.choices, moves(maze, walk)
    start = Lessons.of(task, task.testing, len(choices[0].outputs)).all_trials().between(trial, trial + 1)
    games = [chosen_game(label, choices, start, agent)]
    harms = damage_labels(agent.anatomy, all_damage(agent)) if agent else {}
    if agent and (damage := named_damage(named := request.GET.get("damage", ""), agent)):
        games.append(played(f"Damaged, {harms[named]}", agent, start, damage))
    wrong = None if shown.passed else (steps[len(choices) - 1].room, choices[-1].door)
    context = {
        "learner": learner,
        "inspectors": [f"metamaze/inspectors/{learner.name}.html", "metamaze/no_inspector.html"],
        "trial": walk,
        "link": [link for instance in grid.instances for link in instance][trial],
        "drawing": draw_trial(maze, maze.paths[walk.path or 0], walk.context_door, wrong),
        "choices": choices,
        "details": [choice.detail for choice in choices],
        "replay": {"games": [beside_teacher(each, steps) for each in games]},
        "harms": harms,
        "to_the_end": "To the end" if shown.passed else "To the wrong door",
        "verdict": verdict(learner.label, choices, steps),
        "next_try": shown.number + 1,
        "seeks_failure": seeks_failure,
        "passed": shown.passed,
    }
    return render(request, "metamaze/replay.html", common | context)


def _learner(scope: Scope, treatment: Treatment) -> Learner[Any]:
    """With the settings that tuning chose for this run, if there was any."""
    assert scope.run
    tried = StoredRows(scope.siblings.filter(key=scope.run.needs)).of(TuningRecord)
    return tuned(scope.study.config.learner(treatment.learner), treatment.regime, (each for _, each in tried))


def _training(rows: StoredRows, number: int) -> TrainingRecord | None:
    return next((found for _, found in rows.of(TrainingRecord, maze=number)), None)


def _waiting_page(
    request: HttpRequest, scope: Scope, maze: Maze, number: int, work: Experiment | None
) -> HttpResponse:
    """Asks for the learner, if nobody has. Work that was stopped goes on only when its author comes back."""
    assert scope.run
    refusal = ""
    try:
        if not work:
            work = retraining.ask_for(scope, maze, number, _learner(scope, treatment_of(scope.run.spec)))
        elif not work.is_active and scope.can_edit and "HX-Request" not in request.headers:
            lifecycle.resume(work)
            work.refresh_from_db()
    except InputError as error:
        refusal = str(error)
    context = {
        "scope": scope,
        "number": number,
        "label": scope.study.config.label(treatment_of(scope.run.spec).learner),
        "subject": work,
        "failure": work and work.runs.exclude(error="").values_list("error", flat=True).first(),
        "refusal": refusal,
        "live": not refusal and (not work or work.is_active),
        "no_worker": not live_workers().exists(),
    }
    return render(request, "metamaze/retraining.html", context, status=202)
