"""A course on a lab behind nginx with TLS, under a path, on PostgreSQL and Redis."""

import csv
import statistics

import psycopg
import pytest
from playwright.sync_api import expect

from engine.gp.text import parse
from engine.seeds import derive_seed
from engine.tartarus.world import Tartarus
from tests.browser.actions import button, downloaded, link, wait_until_done
from tests.classes import PASSWORD, TERMS, enrol, final_results, hand_in_together
from tests.engine.tartarus.reference import play
from tests.services import published_lab

pytestmark = pytest.mark.slow
WORLD = Tartarus(steps=16)
FORM = "/experiments/new/?preset=teller-quick&agents=memory&replicates=1&generations=2&population=30&steps=16"
PUSHER = "; Emile's own idea\n(main (IF-T-E (EQ UpperMiddle 2) 14 (IF-T-E (LESS Random 4) 7 0)))"


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with published_lab(tmp_path_factory.mktemp("published")) as lab:
        yield lab


def slowly_scored(lab, text):
    """The mean and its margin, by the tests' own interpreter and board, with the secret from the database."""
    with psycopg.connect(lab._env["DATABASE_URL"]) as database:
        ((secret,),) = database.execute(
            "SELECT config->>'secret' FROM experiments_experiment"
            " WHERE id = (SELECT scoring_id FROM course_assignment WHERE title = 'Sixteen steps')"
        )
    program, draws = parse(text, WORLD.interface), derive_seed(0, secret, "draws")
    starts = WORLD.layouts(2048, derive_seed(0, secret, "episodes"))
    points = [play(program, WORLD, start, seed=draws)[0].points() for start in starts]
    return statistics.mean(points), 1.96 * statistics.stdev(points) / len(points) ** 0.5


def hand_in(page):
    button(page, "Hand in").click()
    button(page, "Hand it in").first.click()


def test_a_lecturer_sets_a_form_and_students_hand_in(page, new_visitor, lab):
    page.goto(FORM)
    link(page, "Set as an assignment").click()
    page.get_by_label("Title").fill("Sixteen steps")
    page.get_by_label("Deadline").fill("2036-07-04T17:00")
    page.get_by_label("Time zone").select_option("Europe/Berlin")
    button(page, "Set the assignment").click()
    expect(page.locator("#roster")).to_be_visible()
    assignment = page.url
    page.goto(lab.post("/class/invitations/"))
    invitation = page.get_by_label("Invitation, until").first.input_value()
    page.goto(assignment)

    zoe, emile, _ = students = [new_visitor(timezone_id="America/New_York") for _ in range(3)]
    for student, name in zip(students, ("Zoë", "Émile", "Ira"), strict=True):
        student.goto(invitation)
        student.locator("[name=username]").fill(name)
        for field in student.locator("[type=password]").all():
            field.fill(PASSWORD)
        button(student, "Make my account").click()
        link(student, "Assignments").click()
    for student in zoe, emile:
        student.get_by_role("link", name="Sixteen steps").click()
    expect(zoe.locator("#terms")).to_contain_text(
        "17:00 Europe/Berlin time (UTC+02:00), which is Friday 11:00"
    )

    link(zoe, "Open the form").click()
    button(zoe, "Launch").click()
    wait_until_done(zoe)
    zoe.goto(run := f"{zoe.url}runs/memory-1/")
    hand_in(zoe)
    expect(zoe.locator("#own")).to_contain_text("±")
    link(emile, "Open the workbench").click()
    emile.locator("textarea[name=text]").fill(PUSHER)
    hand_in(emile)
    expect(emile.locator("#own")).to_contain_text("±")

    # The lecturer's page has been open all along.
    expect(page.locator(".standings tbody tr", has_text="±")).to_have_count(6)
    expect(page.locator("#lacking")).to_contain_text("Ira")
    table = downloaded(page, link(page, "Results as CSV")).read_text("utf-8-sig")
    rows = {row["name"]: row for row in csv.DictReader(table.splitlines())}
    assert rows["Ira"]["status"] == "not handed in"
    zoe.goto(run)
    link(zoe, "Open the champion").click()
    texts = {"Zoë": downloaded(zoe, link(zoe, "Download")).read_text(), "Émile": PUSHER}
    texts["Dice"] = lab.get(rows["Dice"]["link"].removeprefix(lab.url) + "?part=file").decode()
    scores = {name: slowly_scored(lab, text) for name, text in texts.items()}
    for name, (mean, margin) in scores.items():
        assert (float(rows[name]["score"]), float(rows[name]["score_margin"])) == pytest.approx(
            (mean, margin)
        )
        expect(page.locator(".standings tr", has=link(page, name))).to_contain_text(
            f"{mean:.3f} ± {margin:.3f}"
        )
    shown = {name: round(scores[name][0], 3) for name in ("Zoë", "Émile")}
    assert {name: int(rows[name]["rank"]) for name in shown} == {
        name: 1 + (score < max(shown.values())) for name, score in shown.items()
    }

    link(page.locator("#roster"), "Émile").click()
    expect(page.get_by_label("The program", exact=True)).to_contain_text("Emile's own idea")
    button(page, "Next step").click()
    expect(page.locator("#step")).to_have_value("1")

    button(zoe, "Share").click()
    button(zoe, "Make a link to the run").click()
    guest = new_visitor()
    guest.goto(zoe.get_by_role("dialog").get_by_role("textbox").first.input_value())
    button(guest, "Next step").click()
    expect(guest.locator("#step")).to_have_value("1")
    expect(link(guest, "Sign in")).to_be_visible()
    expect(button(guest, "Hand in")).to_have_count(0)

    zoe.goto(assignment)
    expect(zoe.locator(".standings tr", has_text="A student")).to_contain_text(f"{scores['Émile'][0]:.3f}")
    assert "Émile" not in zoe.content()
    for private in rows["Émile"]["link"], f"{rows['Émile']['link']}?part=file", f"{assignment}results.csv":
        assert zoe.goto(private).status == 404


def test_thirty_hand_ins_at_once_are_all_scored(lab):
    assignment = lab.post("/assignments/new/", **TERMS)
    texts = [f"(main (IF-T-E (LESS Random {1 + number // 2}) 7 0))" for number in range(30)]
    hand_in_together(enrol(lab, 30), assignment, texts)
    rows = final_results(lab, assignment)
    scores = [float(rows[f"student{number}"]["score"]) for number in range(30)]
    assert scores[::2] == scores[1::2] and len(set(scores)) > 10  # Equal agents throw the same dice.
    assert {rows[f"student{number}"]["hand_ins"] for number in range(30)} == {"1"}
