"""Handing an agent in, from wherever it is; and the pages of hand-ins and baselines."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from engine.agents.files import load_agent
from engine.errors import InputError
from engine.playing.agent import Agent
from engine.studies.analysis.config import AnalysisConfig
from engine.studies.stored import stored_study
from labsite.agents.page import Shown, respond
from labsite.agents.workbench import handed_in
from labsite.course import lifecycle
from labsite.course.lifecycle import Offered
from labsite.course.models import Assignment, HandIn, HiddenScore
from labsite.course.standings import Standings
from labsite.experiments.form_layout import inputs_of, sections
from labsite.experiments.scope import Scope, owner_action
from labsite.experiments.study_pages import pages_for
from labsite.tartarus.models import Champion, Individual


@receiver(handed_in)
def _from_the_workbench(request: HttpRequest, agent: Agent, text: str, **_: object) -> HttpResponse:
    return _hand_in(request, Offered(agent, agent.stored_as_written(text), "The workbench"))


@owner_action
def hand_in_individual(request: HttpRequest, scope: Scope, generation: int) -> HttpResponse:
    individual = get_object_or_404(Individual, run=scope.run, generation=generation)
    run, text = individual.run, individual.program.text
    is_champion = Champion.objects.filter(run=run, generation=generation).exists()
    which = "The champion" if is_champion else f"Generation {generation}"
    agent = load_agent(text, scope.study.agents_of(run.spec).world)
    return _hand_in(request, Offered(agent, text, f"{which} of {run.title}, in {_named(scope)}", scope.study))


@owner_action
def hand_in_analysed(request: HttpRequest, scope: Scope) -> HttpResponse:
    if not (scope.run and isinstance(config := scope.study.config, AnalysisConfig)):
        raise Http404
    if (subject := config.subject(scope.run.key)).is_recorded:
        raise InputError("this agent was recorded elsewhere, and its code is not here to be scored")
    return _hand_in(request, Offered(subject.load(config.world), subject.text, f"Kept as {_named(scope)}"))


def _named(scope: Scope) -> str:
    return f"“{scope.experiment.name}”" + " (imported)" * scope.experiment.imported


def _hand_in(request: HttpRequest, offered: Offered) -> HttpResponse:
    number = request.POST.get("assignment", "")
    if not (number.isascii() and number.isdecimal() and len(number) < 19):
        raise InputError("Choose an assignment to hand in to.")
    made = lifecycle.hand_in(int(number), cast(User, request.user), offered)
    messages.success(
        request, f"Handed in, as number {made.number} of {made.assignment.most_hand_ins} allowed."
    )
    return redirect(made.assignment)


@require_safe
def hand_in_page(request: HttpRequest, number: int, hand_in: int) -> HttpResponseBase:
    """For its student and the lecturer. Each can put any other hand-in that they may see beside it."""
    assignment = get_object_or_404(Assignment, pk=number)
    visible = assignment.hand_ins.all()
    if not request.user.is_superuser:
        visible = visible.filter(student=request.user.pk)
    found = get_object_or_404(visible, pk=hand_in)
    standings = Standings(assignment)
    world, history = assignment.world, standings.histories[found.student_id]
    rivals = standings.entries.values() if request.user.is_superuser else ()
    others = {
        str(line.hand_in.pk): _title(line.hand_in)
        for line in (*history, *rivals)
        if line.hand_in and line.hand_in != found
    }

    def find_other(key: str) -> tuple[str, Agent] | None:
        return (others[key], load_agent(visible.get(pk=key).text, world)) if key in others else None

    context: dict[str, Any] = {
        "assignment": assignment,
        "line": history[found.number - 1],
        "hand_in": found,
        "history": history,
        "sections": [
            {"title": world.title(), "inputs": inputs_of(type(world), world.model_dump(mode="json"), "")}
        ],
    }
    if found.config:
        study = stored_study(found.config)
        context["sections"] = sections(study, pages_for(study.config.study).choice_labels)
    shown = Shown(_title(found), f"hand-in-{found.pk}", found.text, world, None, others, find_other)
    return respond(request, shown, "course/entry.html", context)


def _title(hand_in: HandIn) -> str:
    return f"{hand_in.student.username}, hand-in {hand_in.number}"


@require_safe
def baseline_page(request: HttpRequest, number: int, key: str) -> HttpResponseBase:
    assignment = get_object_or_404(Assignment, pk=number)
    result = get_object_or_404(HiddenScore, run__experiment=assignment.scoring_id, run__key=key)
    if not (text := result.found or assignment.hidden.entrant(key).text):
        raise Http404
    line = next(line for line in Standings(assignment).baselines if line.run.key == key)
    shown = Shown(f"The {key} baseline", f"baseline-{key}", text, assignment.world)
    return respond(request, shown, "course/entry.html", {"assignment": assignment, "line": line})
