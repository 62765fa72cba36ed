"""What every member sees: the assignments, and one with its leaderboard."""

from typing import Any, NamedTuple

from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from engine.errors import InputError
from labsite.agents.world_choice import as_query
from labsite.course import lifecycle
from labsite.course.models import Assignment
from labsite.course.set_forms import form_address
from labsite.course.standings import Line, Standings
from labsite.experiments.timing import live_workers


class Row(NamedTuple):
    """A line of the leaderboard, as one visitor may see it. `span` places its interval, in percent."""

    line: Line
    name: str
    address: str
    is_own: bool
    span: tuple[float, float] | None


@require_safe
def assignment_list(request: HttpRequest) -> HttpResponse:
    assignments = Assignment.objects.defer("text", "form").annotate(
        own=Count("hand_ins", filter=Q(hand_ins__student=request.user.pk)),
        students=Count("hand_ins__student", filter=Q(hand_ins__student__is_superuser=False), distinct=True),
    )
    soonest = list(assignments.order_by(F("deadline").asc(nulls_last=True), "-pk"))
    closed = [each for each in soonest if each.is_closed]
    context = {"assignments": [each for each in soonest if each not in closed] + closed[::-1]}
    return render(request, "course/list.html", context)


@require_safe
def assignment_page(request: HttpRequest, number: int) -> HttpResponse:
    """With ?as=class the lecturer sees what a student does, which suits a projector."""
    assignment = get_object_or_404(Assignment.objects.select_related("scoring"), pk=number)
    standings, visitor = Standings(assignment), request.user.pk or 0
    is_projected = request.user.is_superuser and request.GET.get("as") == "class"
    sees_all = request.user.is_superuser and not is_projected
    own = [] if is_projected else standings.histories.get(visitor, [])
    context: dict[str, Any] = {
        "assignment": assignment,
        "standings": standings,
        "rows": _rows(standings, own, sees_all, assignment.shows_names),
        "own": own,
        "left": max(assignment.most_hand_ins - len(own), 0),
        "sees_all": sees_all,
        "is_projected": is_projected,
        "form_address": assignment.form and form_address(assignment, visitor),
        "no_worker": standings.is_scoring and not live_workers().exists(),
        "is_live": standings.is_scoring or not assignment.is_closed,
        "refresh_ms": 1000 if any(line.run.is_active for line in own) else 2000 if sees_all else 5000,
    }
    try:
        world = assignment.world
        context |= {"world": world, "bench": f"{reverse('workbench')}?{as_query(world)}".rstrip("?")}
        context["unscored"] = sees_all and lifecycle.unscored(assignment).exists()
    except InputError as error:
        context["missing"] = error
    if sees_all:
        roster = list(standings.roster())
        context["handed_in"] = [
            (each, entry, standings.histories[each.pk]) for each, entry in roster if entry
        ]
        context |= {"lacking": [each for each, entry in roster if not entry], "class_size": len(roster)}
    return render(request, "course/assignment.html", context)


def _rows(standings: Standings, own: list[Line], sees_all: bool, shows_names: bool) -> list[Row]:
    results = [line.result for line in standings.board if line.result]
    least = min((each.score - each.margin for each in results), default=0)
    width = max((each.score + each.margin for each in results), default=0) - least or 1

    def row(line: Line) -> Row:
        is_own, is_public, span = line in own, line.role == "baseline", None
        if result := line.result:
            span = 100 * (result.score - result.margin - least) / width, 200 * result.margin / width
        name = "You" if is_own else line.name if sees_all or shows_names or is_public else "A student"
        address = line.address if sees_all or is_own or is_public else ""
        return Row(line, "The lecturer" if line.role == "lecturer" else name, address, is_own, span)

    return list(map(row, standings.board))
