from datetime import UTC, datetime

import pytest
from django.http import QueryDict

from engine.tartarus.world import Tartarus
from engine.worlds.registry import WORLDS, make_world
from labsite.course.models import Assignment, HandIn, HiddenScore
from labsite.experiments.models import Experiment
from labsite.experiments.removal import clear_away
from tests.labsite.conftest import work
from tests.labsite.course.conftest import CORRIDOR, LATCH, TERMS, hand_in, student, words

FORM = "https://elsewhere.example/lab/experiments/new/?preset="


@pytest.mark.slow
@pytest.mark.parametrize("name", WORLDS.built_in)
def test_any_world_can_be_set_and_its_workbench_opens_on_it(set_assignment, signed_in, name):
    assignment = set_assignment({"world": name, "dilemma.opponents": ["prober", "grudger"], "whole": ""})
    page = signed_in.get(assignment.get_absolute_url())
    assert assignment.world.name == name
    assert signed_in.get(page.context["bench"]).context["world"] == assignment.world


def test_a_form_gives_its_world_and_each_student_a_seed(set_assignment):
    link = f"{FORM}arena-quick&worlds=nback&nback.back=5&replicates=2,3"
    assignment = set_assignment({"world": "", "link": link, "own_seeds": "on"})
    assert assignment.world == make_world("nback", back=5)
    forms = [
        client.get(client.get(assignment.get_absolute_url()).context["form_address"]).context["draft"].study
        for client in (student("ada"), student("bob"))
    ]
    assert [len(each.conditions()) for each in forms] == [2, 2]
    assert forms[0].config.nback.back == 5 and forms[0].config.seed != forms[1].config.seed


def test_a_form_may_keep_its_seed(set_assignment):
    assignment = set_assignment({"world": "", "link": f"{FORM}teller-quick&seed=7"})
    address = student("ada").get(assignment.get_absolute_url()).context["form_address"]
    assert assignment.world == Tartarus() and QueryDict(address.partition("?")[2])["seed"] == "7"


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"world": "", "link": f"{FORM}portegys-quick"}, "leave no agent to hand in"),
        ({"world": "", "link": f"{FORM}arena-quick"}, "Narrow it to one world"),
        ({"world": "", "link": f"{FORM}teller-quick&board_size=6,7"}, "Tartarus (board size 7)"),
        ({"world": "", "link": f"{FORM}teller&replicates=2500"}, "a member's limit is 2"),
        ({"world": "", "link": f"{FORM}teller&population=many"}, "should be a whole number"),
        ({"world": "", "link": f"{FORM}tellr"}, "there is no preset 'tellr'"),
        ({"world": "", "link": "/experiments/new/?clone=experiments/1"}, "Copy link to this form"),
        ({"world": "", "link": "http://[oops"}, "Copy link to this form"),
        ({"world": ""}, "Copy link to this form"),
        ({"tmaze.length": "0"}, "Should be at least 1"),
        ({"world": "tartarus", "tartarus.boxes": "20"}, "must be at most 8"),
        ({"title": " "}, "This field is required"),
        ({"most_hand_ins": "51"}, "less than or equal to 50"),
        ({"time_zone": "Mars/Olympus", "deadline": "2999-01-01T12:00"}, "not one of the available choices"),
        ({"deadline": "2020-01-01T12:00"}, "This time has passed"),
        ({"deadline": "9999-12-31T23:59", "time_zone": "Pacific/Honolulu"}, "The year should be"),
        ({"deadline": "Friday"}, "Enter a valid date/time"),
        ({"deadline": "2036-03-30T02:30", "time_zone": "Europe/Berlin"}, "may not exist"),
    ],
)
def test_a_refusal_names_the_cause_and_keeps_the_text(signed_in, sent, cause):
    answer = signed_in.post("/assignments/new/", TERMS | CORRIDOR | {"text": "A long brief"} | sent)
    assert answer.status_code == 422 and cause in words(answer.text) and "A long brief" in answer.text
    assert not Experiment.objects.exists()


def test_a_deadline_is_read_shown_and_edited_in_its_own_zone(set_assignment, signed_in):
    terms = {"deadline": "2036-07-04T17:00", "time_zone": "America/New_York"}
    assignment = set_assignment(**terms)
    assert assignment.deadline == datetime(2036, 7, 4, 21, tzinfo=UTC)
    shown = "Friday 4 July 2036, 17:00 America/New York time (UTC-04:00)"
    ada, address = student("ada"), assignment.get_absolute_url()
    assert shown in ada.get(address).text and shown in ada.get("/assignments/").text
    assert 'value="2036-07-04T17:00"' in signed_in.get(f"{address}edit/").text
    signed_in.post(f"{address}edit/", TERMS | {"text": "<b>No</b> hurry", "world": "nback"})
    assignment = Assignment.objects.get()
    assert (assignment.deadline, assignment.world.name) == (None, "tmaze")
    assert "&lt;b&gt;No&lt;/b&gt; hurry" in ada.get(address).text


def test_deleting_leaves_nothing_and_a_late_hand_in_is_told(assignment, signed_in):
    hand_in(ada := student("ada"), assignment, LATCH)
    work()
    signed_in.post(f"{assignment.get_absolute_url()}delete/")
    clear_away()
    assert not any(each.exists() for each in (Experiment.with_hidden, HandIn.objects, HiddenScore.objects))
    answer = hand_in(ada, assignment, LATCH)
    assert "has been deleted" in answer.text and answer.context["text"] == LATCH
