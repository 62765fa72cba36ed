"""Setting an assignment, handing in to it, scoring it again and deleting it.

Scoring is an experiment that no page shows, so it has the workers' leases and retries. A hand-in's belongs to
its student, and so takes that student's next turn, ahead of their other work; but no quota applies to it.
"""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from engine.errors import InputError
from engine.examples import EXAMPLES, example_agent
from engine.playing.agent import Agent
from engine.playing.world import World
from engine.studies.hidden import Entrant, HiddenStudy, baselines, scoring_seconds
from engine.studies.stored import results_version
from engine.studies.study import Study
from engine.studies.used import stored_config
from engine.studies.versions import versions
from engine.words import counted
from labsite.course.models import Assignment, HandIn, HiddenScore
from labsite.course.set_forms import changes_in
from labsite.course.worlds import described, misfit
from labsite.experiments import lifecycle
from labsite.experiments.models import Checkpoint, Experiment, Run, Status
from labsite.experiments.waking import wake_workers

MOST_SECONDS = 60  # To score one agent, as estimated.
GONE = "This assignment has been deleted."


class Offered(NamedTuple):
    """An agent on its way in."""

    agent: Agent
    text: str  # As `Agent.stored` has it.
    source: str
    study: Study[Any] | None = None  # That found it.


@transaction.atomic
def set_assignment(assignment: Assignment, lecturer: User, world: World) -> None:
    assignment.task = described(world)
    assignment.scoring = _queue(lecturer, world, secrets.token_hex(16), baselines(world))
    assignment.save()


def obstacle(assignment: Assignment, used: int, world: World | None) -> str:
    """Why a student who has made `used` hand-ins cannot make one more, with an agent of this world."""
    if used >= assignment.most_hand_ins:
        return f"You have used the {counted(used, 'hand-in')} allowed. Your lecturer can allow more."
    try:
        return misfit(world or assignment.world, assignment.world)
    except InputError as error:
        return f"Its world cannot be played: {error}."


@transaction.atomic
def hand_in(number: int, student: User, offered: Offered) -> HandIn:
    """Raises InputError, with the reason, if it is refused."""
    received, agent = timezone.now(), offered.agent
    if not (assignment := _held(number)):
        raise InputError(GONE)
    if assignment.is_closed_at(received):
        raise InputError(f"“{assignment.title}” closed on {assignment.due}, so nothing was handed in.")
    earlier = list(assignment.hand_ins.filter(student=student).select_related("run"))
    if earlier and earlier[-1].text == offered.text and not earlier[-1].has_failed:
        raise InputError(f"This agent is already your entry for “{assignment.title}”.")
    if cause := obstacle(assignment, len(earlier), agent.world):
        raise InputError(f"Nothing was handed in to “{assignment.title}”. {cause}")
    if (seconds := scoring_seconds(agent)) > MOST_SECONDS:
        raise InputError(
            f"This agent would take about {seconds:,.0f} s to score, and the limit is {MOST_SECONDS} s. "
            "Hand in a smaller one."
        )
    entrant, changes = Entrant(key="entry", text=offered.text), ""
    scoring = _queue(student, assignment.world, assignment.hidden.secret, [entrant], assignment.scoring)
    if offered.study and assignment.form:
        with suppress(InputError):  # The form may name a plug-in that is gone.
            changes = changes_in(offered.study, assignment)
    return assignment.hand_ins.create(
        student=student,
        number=len(earlier) + 1,
        received=received,
        text=offered.text,
        kind=agent.kind,
        size=agent.size,
        source=_example_like(agent) or offered.source,
        config=offered.study and stored_config(offered.study),
        changes=changes,
        run=scoring.runs.get(),
    )


def unscored(assignment: Assignment) -> QuerySet[Experiment]:
    """Scoring that was stopped, or was done under other rules, when a seed may have given other episodes."""
    is_current = Q(results_version=results_version(assignment.scoring.study))
    family = Experiment.objects.filter(Q(pk=assignment.scoring_id) | Q(parent=assignment.scoring_id))
    return family.filter(Q(status__in=lifecycle.STOPPED) | ~is_current)


@transaction.atomic
def score_again(number: int) -> None:
    """In place, and from the start. A worker that still holds one of the runs loses its claim."""
    if not (assignment := _held(number)):
        raise InputError(GONE)
    again = list(unscored(assignment).select_for_update(no_key=True).values_list("pk", flat=True))
    afresh = {"status": Status.QUEUED, "progress": 0}
    Experiment.objects.filter(pk__in=again).update(
        results_version=results_version(assignment.scoring.study), versions=versions(), **afresh
    )
    runs = Run.objects.filter(experiment__in=again)
    runs.update(error="", attempts=0, lease_until=None, claim=F("claim") + 1, **afresh)
    HiddenScore.objects.filter(run__in=runs).delete()
    Checkpoint.objects.filter(run__in=runs).delete()
    transaction.on_commit(wake_workers)


@transaction.atomic
def delete(number: int) -> None:
    if assignment := _held(number):
        scoring = assignment.scoring
        assignment.delete()
        lifecycle.delete(scoring)


def _held(number: int) -> Assignment | None:
    """Changes to one assignment take turns, so that no limit is passed and none follows its deletion."""
    return Assignment.objects.select_for_update().filter(pk=number).first()


def _queue(
    owner: User, world: World, secret: str, entrants: Sequence[Entrant], parent: Experiment | None = None
) -> Experiment:
    study = HiddenStudy.of(world, secret, entrants)
    transaction.on_commit(wake_workers)
    return lifecycle.create(
        owner, study.title, study, parent=parent, results_version=results_version(study), versions=versions()
    )


def _example_like(agent: Agent) -> str:
    """Anyone can download the lab's records, so the lecturer is told of an unchanged one."""
    stored = agent.stored
    alike = (name for name in EXAMPLES if agent.world.is_default and example_agent(name).stored == stored)
    return next((f"The lab's example “{EXAMPLES[name].title}”" for name in alike), "")
