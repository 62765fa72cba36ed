import re

import pytest
from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.mark.slow
def test_from_the_form_to_the_comparison_to_the_replay_of_a_failed_trial(page):
    page.goto("/experiments/new/")
    page.get_by_role("link", name="Metamazes", exact=True).click()
    page.get_by_role("link", name="Portegys, quickly").click()
    page.get_by_label("Rooms", exact=True).fill("5, 15")
    page.get_by_label("LSTM", exact=True).uncheck()
    button(page, "Launch").click()

    expect(page.locator("#progress .status")).to_have_text("Done")
    expect(page.locator("#finding")).to_contain_text("When a door must be remembered")
    figure = page.locator("[data-chart=context-3]")
    expect(figure.locator(".legendtext").filter(has_text=re.compile("Elman|LSTM|Portegys"))).to_have_count(2)
    expect(figure).to_contain_text("All trials pooled, 5 mazes a point")
    page.get_by_role("link", name="Per-maze means").click()
    expect(figure).to_contain_text("Means of each maze's success")

    page.locator("#failures-context").get_by_role("link", name="Elman").click()
    expect(page.locator(".finding")).to_contain_text("fails")
    frame = page.locator("#replay")
    expect(frame).to_contain_text("Step 1 of")
    start = page.locator(".marker").get_attribute("style")
    button(page, "Play").click()
    expect(frame).to_contain_text("Step 2 of")
    assert page.locator(".marker").get_attribute("style") != start
    button(page, "To the wrong door").click()
    button(page, "Next step").click()  # There is none.
    expect(frame).to_contain_text("That fails the trial")
    expect(page.locator(".arc.wrong")).to_have_count(1)
    expect(page.locator(".cells li")).to_have_count(25)

    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("link", name="The maze", exact=True).click()
    expect(page.get_by_role("heading", name=re.compile(r"Every door in instance \d"))).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
