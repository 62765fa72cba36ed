import csv

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, downloaded, link, wait_until_done


@pytest.mark.slow
def test_invite_set_an_exercise_and_collect_the_results(page, new_visitor):
    link(page, "Class").click()
    button(page, "Make an invitation link").click()
    invitation = page.get_by_label("Invitation, until").input_value()
    page.goto("/experiments/new/?preset=teller-quick&agents=memory&generations=3&population=30")
    page.get_by_label("Replicates", exact=True).fill("2")
    expect(page.locator("#estimate")).to_contain_text("2 runs")
    exercise = page.locator("#form-link").input_value()

    student = new_visitor()
    student.goto(exercise)
    student.goto(invitation)
    student.locator("[name=username]").fill("Zoë")
    for field in student.locator("[type=password]").all():
        field.fill("six boxes, eighty steps")
    button(student, "Make my account").click()
    expect(student.get_by_label("Replicates", exact=True)).to_have_value("2")
    button(student, "Launch").click()
    wait_until_done(student)
    link(student, "Experiments").first.click()
    expect(student.locator("tbody tr")).to_have_count(1)

    link(page, "Class").click()
    everything = downloaded(page, link(page, "Everyone's results as CSV")).read_text("utf-8-sig")
    hers = [row for row in csv.DictReader(everything.splitlines()) if row["member"] == "Zoë"]
    assert [(row["agent"], row["replicate"]) for row in hers] == [("memory", "1"), ("memory", "2")]

    page.set_viewport_size({"width": 375, "height": 800})
    button(page, "Suspend").scroll_into_view_if_needed()
    for name in ("Reset password", "Suspend"):
        expect(button(page, name)).to_be_in_viewport(ratio=1)
    assert page.locator(".scrolls").evaluate("box => box.scrollWidth == box.clientWidth")
    button(page, "Suspend").click()
    expect(page.get_by_role("dialog")).to_contain_text("cancels their unfinished work")
    button(page, "Leave them in").click()
    button(page, "Reset password").click()
    button(page, "Reset it").click()
    reset_link = page.get_by_label("The link").input_value()
    page.reload()
    student.reload()
    expect(student.get_by_role("heading", level=1)).to_have_text("Sign in")
    student.goto(reset_link)
    for field in student.locator("[type=password]").all():
        field.fill("twenty blank cells")
    student.locator("main button").click()
    expect(student.locator("tbody tr")).to_have_count(1)
