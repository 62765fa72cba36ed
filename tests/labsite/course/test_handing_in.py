from datetime import timedelta

import pytest
from django.utils import timezone

from engine.examples import example_agent
from engine.studies.configs import make_study
from labsite.accounts.models import Allowance
from labsite.course import lifecycle
from labsite.course.models import Assignment, HandIn
from labsite.experiments import scheduler
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment, Run
from labsite.experiments.removal import clear_away
from labsite.experiments.tasks import take_turn
from labsite.tartarus.models import Champion
from tests.labsite.conftest import TINY, body, work
from tests.labsite.course.conftest import (
    CORRIDOR,
    LATCH,
    LEFT,
    RIGHT,
    TERMS,
    board,
    hand_in,
    results,
    student,
    words,
)

TARTARUS = {"world": "tartarus"}
LINK = "/experiments/new/?preset=teller-quick&agents=memory&replicates=1&generations=3&population=20"


def refusal(answer, text):
    """The cause, after checking that the workbench still has the text."""
    assert answer.status_code == 422 and answer.context["text"] == text
    return str(answer.context["error"])


def test_the_last_hand_in_counts_even_if_worse_and_their_number_is_limited(set_assignment, signed_in):
    assignment, ada = set_assignment(most_hand_ins=2), student("ada")
    hand_in(ada, assignment, LATCH)
    assert "already your entry" in refusal(hand_in(ada, assignment, LATCH), LATCH)
    hand_in(ada, assignment, LEFT)
    assert "used the 2 hand-ins allowed" in refusal(hand_in(ada, assignment, RIGHT), RIGHT)
    work()
    hers = results(signed_in, assignment)["ada"]
    assert (hers["hand_ins"], hers["counted"]) == ("2", "2") and abs(float(hers["score"])) < 0.2
    assert "Number 1 1.000 ± 0.000" in words(ada.get(assignment.get_absolute_url()).text)
    signed_in.post(f"{assignment.get_absolute_url()}edit/", TERMS | {"most_hand_ins": 3})
    assert hand_in(ada, assignment, LATCH).status_code == 302


def test_after_the_deadline_a_hand_in_is_refused_and_none_is_offered(assignment):
    ada = student("ada")
    assert "Hand it in" in ada.get("/workbench/").text
    Assignment.objects.update(deadline=timezone.now() - timedelta(seconds=1))
    assert "“Hold the cue” closed on" in refusal(hand_in(ada, assignment, LATCH), LATCH)
    assert "Hand it in" not in ada.get("/workbench/").text and not HandIn.objects.exists()


@pytest.mark.parametrize(
    ("text", "world", "cause"),
    [
        ("(main 0)", TARTARUS, "plays Tartarus, and the assignment is in T-maze"),
        ("(world nback) (main Card)", CORRIDOR, "plays N-back, and the assignment is in T-maze"),
        (LATCH, CORRIDOR | {"tmaze.length": 9}, "with length 9, and the assignment has length 4"),
        ("(main (Read", CORRIDOR, "line 1"),
    ],
)
def test_an_agent_that_does_not_fit_is_refused_with_the_reason(assignment, text, world, cause):
    assert cause in refusal(hand_in(student("ada"), assignment, text, world), text)
    assert not HandIn.objects.exists()


def test_an_agent_too_slow_to_score_is_refused(assignment, monkeypatch):
    monkeypatch.setattr(lifecycle, "MOST_SECONDS", 0)
    assert "Hand in a smaller one" in refusal(hand_in(student("ada"), assignment, LATCH), LATCH)


def test_a_blank_setting_is_the_number_it_stands_for_and_an_example_is_named(set_assignment):
    assignment = set_assignment(TARTARUS | {"tartarus.boxes": 6})
    hand_in(student("ada"), assignment, "; Mine.\n" + example_agent("best-program").text, TARTARUS)
    assert HandIn.objects.get().source == "The lab's example “Our best program”"


def test_typing_on_the_workbench_hands_nothing_in(assignment):
    sent = CORRIDOR | {"text": LATCH, "assignment": assignment.pk}
    assert student("ada").post("/workbench/", sent, headers={"HX-Request": "true"}).status_code == 200
    assert not HandIn.objects.exists()


@pytest.mark.slow
def test_a_champion_outlasts_its_run_with_the_settings_that_found_it(set_assignment, assignment, signed_in):
    bred, ada = set_assignment({"world": "", "link": LINK}), student("ada")
    sent = {
        "name": "=Mine",
        "agents": "memory",
        "replicates": 1,
        "generations": 3,
        "population": 30,
        "seed": 5,
    }
    own = ada.post(LINK, sent).url
    work()
    page, champion = ada.get(f"{own}runs/memory-1/").text, Champion.objects.get()
    assert page.count("Hand it in") == 1 and "and the assignment is in T-maze" in page
    address, text = f"{own}runs/memory-1/generations/{champion.generation}/hand-in/", champion.program.text
    assert ada.post(address, {"assignment": assignment.pk}).status_code == 422
    assert ada.post(address, {"assignment": bred.pk}).url == bred.get_absolute_url()
    ada.post(f"{own}delete/")
    clear_away()
    work()
    hers, entry = results(signed_in, bred)["ada"], HandIn.objects.get()
    assert (hers["status"], hers["changed_settings"], entry.text) == ("scored", "population 30, not 20", text)
    assert hers["source"] == "The champion of Memory, replicate 1, in “=Mine”"
    assert "Population 30" in words(signed_in.get(hers["link"]).text)


@pytest.mark.slow
def test_a_kept_agent_and_a_trained_network_are_handed_in_from_their_pages(assignment, signed_in):
    ada, bob = student("ada"), student("bob")
    kept = ada.post("/workbench/", CORRIDOR | {"text": LATCH, "action": "keep", "name": "Latch"}).url
    assert f'action="{kept}hand-in/"' in ada.get(kept).text
    ada.post(f"{kept}hand-in/", {"assignment": assignment.pk})
    arena = {"study": "arena", "worlds": "tmaze", "learners": "elman", "replicates": 1}
    arena |= {"tmaze": {"length": 4, "distractors": 1}, "elman": {"steps": 10_000, "reports": 1}}
    trained = launch(bob.user, "Net", make_study(arena))
    work()
    bob.post(
        bob.get(f"{trained.get_absolute_url()}matrix/tmaze-elman/", follow=True).context["action"],
        {"assignment": assignment.pk},
    )
    work()
    table = results(signed_in, assignment)
    assert (table["ada"]["score"], table["ada"]["source"]) == ("1.0", "Kept as “Latch”")
    assert table["bob"]["status"] == "scored"
    assert b"tmaze-network" in body(signed_in.get(f"{table['bob']['link']}?part=file"))


def test_a_student_at_their_limit_and_with_a_long_run_is_scored_at_their_next_turn(assignment):
    work()
    ada = student("ada")
    launch(ada.user, "Long", make_study(TINY | {"generations": 5000}))
    take_turn()
    Allowance.objects.update_or_create(defaults={"hours": 0})
    hand_in(ada, assignment, LATCH)
    take_turn()
    assert board(ada, assignment)[0] == ("1", "You", "1.000 ± 0.000")


def test_if_scoring_fails_the_earlier_entry_counts_until_the_lecturer_scores_again(assignment, signed_in):
    ada, address = student("ada"), assignment.get_absolute_url()
    hand_in(ada, assignment, LEFT)
    work()
    hand_in(ada, assignment, LATCH)
    assert board(ada, assignment)[-1] == ("", "You", "Waiting")
    assert "No worker is running" in ada.get(address).text
    assert "Scoring for an assignment" in ada.get("/status/").text
    scheduler.store_failure(scheduler.claim_next(), "Its worker died.")
    assert results(signed_in, assignment)["ada"]["counted"] == "1"
    assert "Its worker died. Hand in another, or ask your lecturer" in words(ada.get(address).text)
    assert "Score them again" in signed_in.get(address).text
    signed_in.post(f"{address}score-again/")
    assert Run.objects.filter(status="queued").count() == 1
    work()
    assert results(signed_in, assignment)["ada"]["score"] == "1.0"
    assert "Score them again" not in signed_in.get(address).text


def test_scores_from_before_an_upgrade_can_be_made_again(assignment, signed_in):
    hand_in(student("ada"), assignment, LEFT)
    work()
    before = results(signed_in, assignment)
    Experiment.objects.update(results_version=0)
    signed_in.post(f"{assignment.get_absolute_url()}score-again/")
    assert {row["status"] for row in results(signed_in, assignment).values()} == {"waiting"}
    work()
    assert results(signed_in, assignment) == before


def test_the_scores_of_a_world_that_is_gone_are_still_collected(assignment, signed_in):
    hand_in(ada := student("ada"), assignment, LATCH)
    work()
    Experiment.objects.filter(pk=assignment.scoring_id).update(
        config=assignment.scoring.config | {"world_name": "gone"}
    )
    assert "Its world cannot be played" in signed_in.get(assignment.get_absolute_url()).text
    assert "Its world cannot be played" in refusal(hand_in(ada, assignment, LEFT), LEFT)
    assert results(signed_in, assignment)["ada"]["score"] == "1.0"
