"""The lecturer's pages: setting an assignment, changing it, and collecting its results."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from engine.errors import ConfigError, InputError
from engine.playing.world import World
from engine.studies.study import Cell
from engine.worlds.registry import WORLDS
from labsite.addresses import public_url
from labsite.agents.world_choice import Choice
from labsite.classroom.views import for_lab_owner
from labsite.course import lifecycle, set_forms
from labsite.course.forms import AssignmentForm
from labsite.course.models import Assignment
from labsite.course.standings import Line, Standings
from labsite.spreadsheets import as_text, spreadsheet

COLUMNS = (
    *("name", "role", "status", "rank", "score", "score_margin", "episodes", "hand_ins", "counted"),
    *("handed_in_utc", "agent", "size", "source", "changed_settings", "link"),
)


@for_lab_owner
def new_assignment(request: HttpRequest) -> HttpResponse:
    """The address can fill it in, as in ?world=nback&nback.back=5&title=Five+back, or ?link=… for a form."""
    is_posted = request.method == "POST"
    sent = request.POST if is_posted else request.GET
    form = AssignmentForm(
        request.POST if is_posted else None, instance=Assignment(), initial=request.GET.dict()
    )
    sets_form = sent.get("world") == "" or ("link" in sent and "world" not in sent)
    choice = Choice.read(QueryDict() if sets_form else sent)
    problems: Mapping[str, str] = {}
    if is_posted:
        try:
            world = _form_world(form.instance, sent) if sets_form else choice.world()
            if form.is_valid():
                lifecycle.set_assignment(form.instance, cast(User, request.user), world)
                return redirect(form.instance)
        except InputError as error:
            is_of_world = isinstance(error, ConfigError) and not sets_form
            problems = cast(ConfigError, error).problems if is_of_world else {"": str(error)}
    context = {
        "form": form,
        "sets_form": sets_form,
        "link": sent.get("link", ""),
        "own_seeds": not is_posted or "own_seeds" in sent,
        "chosen": "" if sets_form else choice.kind.name,
        "problem": problems.get("", ""),
        "has_problems": bool(problems or form.errors),
        "worlds": [
            choice.context([], problems) if kind is choice.kind else Choice(kind, {}).context([])
            for kind in WORLDS.values()
        ],
    }
    return render(request, "course/new.html", context, status=422 if is_posted else 200)


def _form_world(assignment: Assignment, sent: Mapping[str, Any]) -> World:
    assignment.form = set_forms.query_in(sent.get("link", "").strip())
    assignment.own_seeds = "own_seeds" in sent
    return set_forms.world_of(set_forms.study_of(assignment.form))


@for_lab_owner
def edit_assignment(request: HttpRequest, number: int) -> HttpResponse:
    if request.method != "POST":
        form = AssignmentForm(instance=get_object_or_404(Assignment, pk=number))
        return render(request, "course/edit.html", {"form": form, "assignment": form.instance})
    with transaction.atomic():
        assignment = get_object_or_404(Assignment.objects.select_for_update(), pk=number)
        if (form := AssignmentForm(request.POST, instance=assignment)).is_valid():
            messages.success(request, "The assignment is saved.")
            return redirect(form.save())
    context = {"form": form, "assignment": get_object_or_404(Assignment, pk=number), "has_problems": True}
    return render(request, "course/edit.html", context, status=422)


@for_lab_owner
@require_POST
def score_again(request: HttpRequest, number: int) -> HttpResponse:
    lifecycle.score_again(number)
    return redirect("assignment", number)


@for_lab_owner
@require_POST
def delete_assignment(request: HttpRequest, number: int) -> HttpResponse:
    lifecycle.delete(number)
    messages.success(request, "The assignment is deleted, with its hand-ins.")
    return redirect("assignments")


@for_lab_owner
@require_safe
def results(request: HttpRequest, number: int) -> StreamingHttpResponse:
    """A row for each student, whether or not they handed in; then the lecturer's entry and the baselines."""
    assignment = get_object_or_404(Assignment, pk=number)
    standings = Standings(assignment)

    def cells(line: Line) -> dict[str, Cell]:
        own: dict[str, Cell] = {"name": line.name, "role": line.role, "rank": line.rank, "source": line.about}
        own["status"] = "scored" if line.result else "waiting" if line.run.is_active else "failed"
        own["link"] = line.address and public_url(request, line.address)
        if result := line.result:
            own |= {"score": result.score, "score_margin": result.margin, "episodes": result.episodes}
        if hand_in := line.hand_in:
            own |= {
                "hand_ins": len(standings.histories[hand_in.student_id]),
                "counted": hand_in.number if line.counts else None,
                "handed_in_utc": f"{hand_in.received:%Y-%m-%d %H:%M:%S}",
                "agent": hand_in.kind,
                "size": hand_in.size,
                "source": hand_in.source,
                "changed_settings": hand_in.changes,
            }
        return own

    def rows() -> Iterator[dict[str, Cell]]:
        for student, entry in standings.roster():
            missing: dict[str, Cell] = {"role": "student", "status": "not handed in", "hand_ins": 0}
            yield cells(entry) if entry else missing | {"name": student.username}
        yield from (cells(line) for line in standings.board if line.role != "student")

    lines: Iterator[Sequence[Cell]] = (
        [as_text(cell) if isinstance(cell, str) else cell for cell in map(row.get, COLUMNS)] for row in rows()
    )
    name = slugify(assignment.title, allow_unicode=True)[:80] or "assignment"
    return spreadsheet(f"{name}.csv", COLUMNS, lines)
