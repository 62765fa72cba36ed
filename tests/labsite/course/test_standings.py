import pytest
from django.contrib.auth.models import User

from engine.errors import InputError
from engine.studies.configs import make_study
from labsite.accounts.models import ApiToken
from labsite.course.models import HandIn, HiddenScore
from labsite.course.standings import Standings
from labsite.experiments.models import Experiment
from tests.labsite.conftest import body, work
from tests.labsite.course.conftest import LATCH, LEFT, RIGHT, TERMS, board, hand_in, results, student, words
from tests.labsite.experiments.test_access import refused, scoped_paths

PERFECT = "1.000 ± 0.000"


@pytest.fixture
def pupils(assignment):
    """Two are perfect, one always goes left, and one hands in nothing."""
    clients = {name: student(name) for name in ("Adaline", "Bobbie", "=Cyd()", "Dorrit")}
    for name, text in (("=Cyd()", LEFT), ("Bobbie", f"; Bobbie's trick\n{LATCH}"), ("Adaline", LATCH)):
        hand_in(clients[name], assignment, text)
    work()
    return clients


def test_ties_share_a_place_and_names_are_hidden_unless_shown(assignment, pupils, signed_in):
    ada = pupils["Adaline"]
    rows = board(ada, assignment)
    assert rows[:2] == [("1 tie", "A student", PERFECT), ("1 tie", "You", PERFECT)]
    assert {row[:2] for row in rows[2:]} == {("3", "A student"), ("", "Random moves")}
    assert [row[1] for row in board(signed_in, assignment)[:2]] == ["Bobbie", "Adaline"]
    for page in (
        ada.get(assignment.get_absolute_url()),
        signed_in.get(f"{assignment.get_absolute_url()}?as=class"),
    ):
        assert not any(name in page.text for name in ("Bobbie", "Cyd", "Dorrit"))
    signed_in.post(f"{assignment.get_absolute_url()}edit/", TERMS | {"shows_names": "on"})
    assert [row[1] for row in board(ada, assignment)[:2]] == ["Bobbie", "You"]
    assert ada.get(assignment.get_absolute_url()).text.count("/hand-ins/") == 2  # Both are her own.


def test_the_lecturer_sees_who_has_not_handed_in_and_has_one_safe_table(assignment, pupils, signed_in):
    User.objects.create(username="Suspended", is_active=False)
    hand_in(signed_in, assignment, LATCH)
    work()
    assert "3 of 4 students. Not handed in: Dorrit." in words(
        signed_in.get(assignment.get_absolute_url()).text
    )
    assert ("", "The lecturer", PERFECT) in board(pupils["Dorrit"], assignment)
    table = results(signed_in, assignment)
    assert [(name, row["role"], row["status"], row["rank"]) for name, row in table.items()] == [
        ("'=Cyd()", "student", "scored", "3"),
        ("Adaline", "student", "scored", "1"),
        ("Bobbie", "student", "scored", "1"),
        ("Dorrit", "student", "not handed in", ""),
        ("owner", "lecturer", "scored", ""),
        ("Random moves", "baseline", "scored", ""),
    ]


@pytest.mark.parametrize(
    ("scores", "finding"),
    [
        ([], ""),
        ([0.5], "The only entry scores 0.500 ± 0.100."),
        ([-0.5, -0.25], "The top score of 2 entries is −0.250 ± 0.100."),
        ([0.5, 0.5004, 0.2], "Of 3 entries, 2 tie for the top score, 0.500 ± 0.100."),
    ],
)
def test_the_finding_follows_the_scores(assignment, scores, finding):
    for number, score in enumerate(scores):
        hand_in(student(f"s{number}"), assignment, LEFT)
        HiddenScore.objects.create(run=HandIn.objects.latest("pk").run, score=score, margin=0.1, episodes=9)
    assert Standings(assignment).finding == finding
    HiddenScore.objects.create(run=assignment.scoring.runs.get(), score=-0.0001, margin=0, episodes=9)
    beside = " The best baseline, Random moves, scores 0.000 ± 0.000."
    assert Standings(assignment).finding == (finding and finding + beside)


def test_all_entries_play_the_same_episodes_and_another_assignment_has_others(set_assignment, signed_in):
    assignments, ada, bob = (set_assignment(), set_assignment()), student("ada"), student("bob")
    for each in assignments:
        hand_in(ada, each, LEFT)
        hand_in(bob, each, RIGHT)
    work()
    for table in (results(signed_in, each) for each in assignments):
        assert float(table["ada"]["score"]) == -float(table["bob"]["score"])  # Just one is right each time.
    first, second = (each.hidden.episodes().begin().seen() for each in assignments)
    assert (first != second).any()


def test_a_student_reaches_no_other_agent(assignment, pupils, signed_in):
    hers, his = (HandIn.objects.get(student__username=name) for name in ("Adaline", "Bobbie"))
    ada, address = pupils["Adaline"], his.get_absolute_url()
    for query in ("", "?part=file", "?part=game", "?part=simplified", "?trade=1"):
        assert ada.get(address + query).status_code == 404
    assert ada.get("/workbench/", {"copy": address}).status_code == 404
    assert ada.get(hers.get_absolute_url(), {"beside": his.pk}).status_code == 422
    assert "Bobbie" not in ada.get(hers.get_absolute_url()).text
    assert "Bobbie, hand-in 1" in signed_in.get(hers.get_absolute_url(), {"beside": his.pk}).text
    assert "trick" in pupils["Bobbie"].get("/workbench/", {"copy": address}).context["text"]


@pytest.mark.slow
def test_the_scoring_and_its_secret_are_on_no_page(assignment, pupils, signed_in, owner):
    ada, hers = pupils["Adaline"], HandIn.objects.get(student__username="Adaline")
    scorings = Experiment.objects.filter(pk__in=[assignment.scoring_id, hers.run.experiment_id])
    hand_in(ada, assignment, RIGHT)  # So that the queue has one.
    lists = "", "experiments/", "experiments/all-results.csv", "api/experiments", "status/", "assignments/"
    own = assignment.get_absolute_url(), hers.get_absolute_url(), f"{hers.get_absolute_url()}?part=game"
    for client, user in ((ada, ada.user), (signed_in, owner)):
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {ApiToken.issue(user, 'test')}"
        for each in scorings:
            paths = [*scoped_paths(f"experiments/{each.pk}", run="entry"), f"/api/experiments/{each.pk}"]
            paths += [f"/experiments/new/?clone=experiments/{each.pk}"]
            assert [path for path in paths if not refused(client, path)] == []
        for path in (*(f"/{each}" for each in lists), *own):
            answer = client.get(path)
            assert answer.status_code == 200
            assert assignment.hidden.secret not in (text := body(answer).decode())
            assert assignment.scoring.name not in text
    with pytest.raises(InputError, match="name a study"):
        make_study(assignment.scoring.config)
