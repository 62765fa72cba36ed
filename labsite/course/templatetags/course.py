"""The Hand in button, for the pages of other apps."""

from typing import Any

from django import template
from django.db.models import Count, F, Q

from engine.playing.world import World
from labsite.course.lifecycle import obstacle
from labsite.course.models import Assignment
from labsite.experiments.scope import Scope

register = template.Library()


@register.inclusion_tag("course/hand_in.html", takes_context=True)
def hand_in_from(context: template.Context, scope: Scope, generation: int | None = None) -> dict[str, Any]:
    """For the best agent of a generation of the scope's run, or else for the agent that the run analyses."""
    if not (scope.can_edit and scope.run):
        return {}
    if generation is None:
        return _offers(context, scope.study.config.world) | {"action": scope.own_url("hand-in-analysed")}
    world = scope.study.agents_of(scope.run.spec).world
    return _offers(context, world) | {"action": scope.own_url("hand-in-individual", generation)}


@register.inclusion_tag("course/hand_in.html", takes_context=True)
def hand_in_from_bench(context: template.Context) -> dict[str, Any]:
    """Its world changes as the student types, so whether it fits is told when it is sent."""
    offers = _offers(context, None)
    offers["offers"].sort(key=lambda offer: offer[0].hidden.world_name != context["world_name"])
    return offers


def _offers(context: template.Context, world: World | None) -> dict[str, Any]:
    """Each open assignment, with the hand-ins left and why it cannot take this agent. Those that can lead."""
    own = Count("hand_ins", filter=Q(hand_ins__student=context["user"].pk))
    assignments = Assignment.objects.open().select_related("scoring").annotate(used=own)
    offers = [
        (each, each.most_hand_ins - each.used, obstacle(each, each.used, world))
        for each in assignments.order_by(F("deadline").asc(nulls_last=True), "-pk")
    ]
    return {"offers": sorted(offers, key=lambda offer: bool(offer[2])), "user": context["user"]}
