"""Where agents come from: a generation of a run, an analysis, or the examples."""

import re
from collections.abc import Mapping
from functools import partial

from django.contrib.auth.decorators import login_not_required
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from engine.agents.files import load_agent
from engine.errors import InputError
from engine.examples import EXAMPLES, example_agent, example_config
from engine.playing.agent import Agent
from engine.playing.world import World
from engine.studies.analysis.config import Subject, anatomy_of
from engine.studies.analysis.summary import summarise
from engine.studies.output import csv_pieces
from engine.tartarus.world import Tartarus
from labsite.agents.page import Shown, respond
from labsite.agents.recorded import recorded_page
from labsite.analysis import requests
from labsite.analysis.pages import averaged, counted_models
from labsite.experiments.models import Run, Status
from labsite.experiments.rows import StoredRows
from labsite.experiments.scope import Scope, owner_action, readable
from labsite.spreadsheets import download
from labsite.tartarus.models import Champion, Individual

MOST_OFFERED = 100  # Champions in the list of those that can play beside an agent.


@readable(agents=True)
def individual_page(request: HttpRequest, scope: Scope, generation: int) -> HttpResponseBase:
    individual = get_object_or_404(Individual, run=scope.run, generation=generation)
    has_next = Individual.objects.filter(run=individual.run, generation=generation + 1).exists()
    context = {"scope": scope, "individual": individual, "has_next": has_next}
    return respond(request, shown_individual(scope, individual), "agents/individual.html", context)


def shown_individual(scope: Scope, individual: Individual) -> Shown:
    run, generation = individual.run, individual.generation
    world = scope.study.agents_of(run.spec).world
    peers = _peers(scope, world)
    earlier = {
        f"{run.key}.{each}": f"Generation {each} of this run"
        for each in sorted({0, generation // 4, generation // 2} - {generation})
    }
    finished = Champion.objects.filter(run__in=peers).order_by("run__position")
    champions = finished.values_list("run__key", "generation", "run__title")[:MOST_OFFERED]
    return Shown(
        title=f"{run.title}, generation {generation}",
        name=f"{run.key}-generation-{generation}",
        text=individual.program.text,
        world=world,
        analysis=next(iter(requests.stored(scope, _as_subjects(scope, individual))), None),
        others=earlier | {f"{key}.{last}": f"Champion of {title}" for key, last, title in champions},
        find_other=partial(_peer, peers, world),
    )


def _peers(scope: Scope, world: World) -> QuerySet[Run]:
    """The runs in view that play in this world."""
    runs = scope.siblings if scope.sees_experiment else scope.runs
    specs = (run for run, _ in StoredRows(runs).statuses())
    return runs.exclude(key__in=[run.key for run in specs if scope.study.agents_of(run).world != world])


def _peer(peers: QuerySet[Run], world: World, name: str) -> tuple[str, Agent] | None:
    """From a run's key and a generation, as in memory-2.80."""
    if not (parts := re.fullmatch(r"([-\w]+)\.([0-9]{1,9})", name)):
        return None
    found = Individual.objects.filter(run__in=peers, run__key=parts[1], generation=parts[2]).first()
    if not found:
        return None
    return f"{found.run.title}, generation {found.generation}", load_agent(found.program.text, world)


def _as_subjects(scope: Scope, individual: Individual) -> requests.Subjects:
    return [requests.as_subject(scope, individual.program.text)]


@owner_action
def analyse_individual(request: HttpRequest, scope: Scope, generation: int) -> HttpResponse:
    requests.ask_for(
        scope, _as_subjects(scope, get_object_or_404(Individual, run=scope.run, generation=generation))
    )
    return redirect(f"{scope.own_url('individual', generation)}?{request.GET.urlencode()}#analysis")


@readable(agents=True)
def champions_page(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    """Damage and mental models, averaged over an experiment's champions in one world."""
    if scope.run:
        raise Http404
    worlds = requests.worlds_of(scope)
    key, world = _chosen(worlds, request)
    found = requests.champions(scope, world)
    champions, generations = [each for each, _ in found], {each["name"]: last for each, last in found}
    runs = requests.stored(scope, champions)
    context = {
        "scope": scope,
        "worlds": list(worlds),
        "world": world,
        "world_key": key,
        "count": len(champions),
        "lacking": len(requests.lacking(champions, runs)),
        "unanalysed": len(champions) - sum(run.is_active or run.status == Status.DONE for run in runs),
        "failures": [run for run in runs if run.status == Status.FAILED][:5],
    }
    if runs := [run for run in runs if run.is_active or run.status == Status.DONE]:
        rows, study = requests.GatheredRows(runs), runs[0].experiment.study
        anatomies = {each["name"]: anatomy_of(Subject(**each), world) for each in champions}
        if part := request.GET.get("part"):
            if not (table := study.tables().get(part)):
                raise Http404
            return download(f"{part}.csv", csv_pieces(table.columns, table.rows(rows)), "text/csv")
        summary = summarise(rows, world, study.config.boards, anatomies.__getitem__)
        context |= {
            **counted_models(rows, world),
            "charts": averaged(rows, world),
            "csv_start": f"?world={key}&part=" if len(worlds) > 1 else "?part=",
            "summary": summary,
            "lines": [(line, generations[str(line[0])]) for line in summary.rows],
            "subject": _together(runs),
        }
    return render(request, "agents/champions.html", context)


def _chosen(worlds: Mapping[str, World], request: HttpRequest) -> tuple[str, World]:
    if (key := request.GET.get("world") or next(iter(worlds))) not in worlds:
        raise Http404
    return key, worlds[key]


def _together(runs: list[Run]) -> Run:
    """An unsaved run with the status and progress of them all."""
    statuses = {run.status for run in runs}
    status = statuses.pop() if len(statuses) == 1 else Status.RUNNING
    return Run(status=status, progress=sum(run.progress for run in runs) / len(runs))


@owner_action
def analyse_champions(request: HttpRequest, scope: Scope) -> HttpResponse:
    if not scope.study.has_agents:
        raise Http404
    key, world = _chosen(worlds := requests.worlds_of(scope), request)
    if not (champions := [each for each, _ in requests.champions(scope, world)]):
        raise InputError("no run has finished, so there is no champion to analyse")
    requests.ask_for(scope, champions)
    return redirect(scope.url("champions") + f"?world={key}" * (len(worlds) > 1))


@readable("analysis")
def analysed_agent(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    assert scope.run
    config = scope.study.config
    if (subject := config.subject(scope.run.key)).is_recorded:
        return recorded_page(request, scope)
    peers = {
        each.name: each.text for each in config.subjects if scope.sees_experiment and each is not subject
    }
    shown = Shown(
        title=scope.experiment.name if len(config.subjects) == 1 else subject.name,
        name=subject.name,
        text=subject.text,
        world=config.world,
        analysis=requests.renewals(scope).get(subject.name, scope.run),
        others={name: name for name in peers},
        find_other=lambda name: (name, load_agent(peers[name], config.world)) if name in peers else None,
    )
    return respond(request, shown, "agents/analysed.html", {"scope": scope})


@login_not_required
@require_safe
def example_page(request: HttpRequest, example: str) -> HttpResponseBase:
    if example not in EXAMPLES:
        raise Http404
    shown = Shown(EXAMPLES[example].title, example, example_agent(example).stored, Tartarus())
    return respond(request, shown, "agents/example.html", {"config": example_config(example)})
