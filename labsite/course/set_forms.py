"""A filled-in experiment form as an assignment: its world, and what a student has changed in it."""

from typing import Any
from urllib.parse import urlsplit

from django.http import QueryDict
from django.urls import reverse
from django.utils.text import Truncator

from engine.errors import InputError
from engine.playing.world import World
from engine.seeds import derive_seed
from engine.studies.configs import make_study, preset_config, with_changes
from engine.studies.limits import planned_runs
from engine.studies.presets import PRESETS
from engine.studies.study import Study
from engine.words import listing
from labsite.accounts.models import Allowance
from labsite.course.models import Assignment
from labsite.course.worlds import described
from labsite.experiments.form_layout import all_inputs, sections, typed_values


def query_in(link: str) -> str:
    """Of a link to the experiment form, from this lab or any other."""
    try:
        address = urlsplit(link)
    except ValueError:
        address = urlsplit("")
    if not f"{address.path.rstrip('/')}/".endswith("experiments/new/") or "clone" in QueryDict(address.query):
        raise InputError("Paste what “Copy link to this form” gives on the experiment form.")
    return address.query or f"preset={next(iter(PRESETS))}"


def study_of(query: str) -> Study[Any]:
    values = QueryDict(query)
    base = make_study(preset_config(values.get("preset", next(iter(PRESETS)))))
    return make_study(with_changes(base.as_dict(), typed_values(type(base.config), values, whole=False)))


def world_of(study: Study[Any]) -> World:
    """The one that all its champions play in. Raises InputError for a form that a class cannot use."""
    conditions = study.conditions().values()
    if not all(each.has_agents for each in conditions):
        raise InputError(
            "This form's runs leave no agent to hand in. Use a form of Tartarus or of the arena, "
            "which has a metamaze among its worlds."
        )
    hours, allowed = sum(run.cost for run in planned_runs(study)) / 3600, Allowance.current().hours
    if hours > allowed:
        raise InputError(
            f"This form needs {hours:,.2f} CPU hours, and a member's limit is {allowed:g}. "
            "Ask for less, or raise the limit on the Class page."
        )
    first, *others = dict.fromkeys(each.agents_of(run).world for each in conditions for run in each.runs())
    if others:
        worlds = listing([described(each) for each in (first, *others)], most=4)
        raise InputError(f"This form's agents play in {worlds}. Narrow it to one world, with one task.")
    return first


def form_address(assignment: Assignment, student: int) -> str:
    """With one seed, everyone would hand in the same champion."""
    query = QueryDict(assignment.form, mutable=True)
    query["name"] = assignment.title
    if assignment.own_seeds:
        query["seed"] = str(derive_seed(assignment.pk, student) % 10**9)
    return f"{reverse('new')}?{query.urlencode()}"


def changes_in(study: Study[Any], assignment: Assignment) -> str:
    """The settings of one condition that differ from the form's nearest, but for the seed."""
    form = study_of(assignment.form)
    if study.config.study != form.config.study:
        return f"another study: {study.title}"
    used = [field for section in sections(study, {}) for field in section.inputs if field.name != "seed"]

    def against(condition: Study[Any]) -> list[str]:
        wanted = {field.name: field for field in all_inputs(condition)}
        return [
            f"{field.name} {Truncator(field.shown).chars(60)}, not {Truncator(asked.shown).chars(60)}"
            for field in used
            if (asked := wanted.get(field.name)) and asked.value != field.value
        ]

    nearest = min(map(against, form.conditions().values()), key=len)
    return "; ".join(nearest)
