"""From the home page to the matrix, to a champion that counts cards, and the cells that hold its counts."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, link, wait_until_done
from tests.browser.test_every_page import findings

CELLS = "items => Object.fromEntries(items.map(item => [item.dataset.cell, Number(item.textContent)]))"


def choose_only(page, setting, chosen):
    for box in page.locator(f"#setting-{setting} input").all():
        box.set_checked(box.get_attribute("value") in chosen)


@pytest.mark.slow
def test_a_counting_champion_is_reached_through_the_matrix_and_keeps_a_cell_for_each_count(page):
    page.locator("#arena").get_by_role("link", name="Change the settings").click()
    expect(page.locator("#setting-worlds")).to_be_visible()
    page.wait_for_load_state()
    choose_only(page, "worlds", ["counting"])
    choose_only(page, "learners", ["gp", "reactive"])
    page.get_by_label("Replicates").fill("3")
    button(page, "Launch").click()
    wait_until_done(page)  # With no reload, so the matrix must have filled in by itself.
    expect(page.locator("#cell-counting-reactive .score")).to_contain_text("-0.")
    assert list(findings(page)) == []
    page.set_viewport_size({"width": 375, "height": 800})
    expect(page.locator("#cell-counting-gp .learner")).to_be_visible()
    assert page.locator(".matrix table").evaluate("table => table.scrollWidth <= innerWidth")

    page.locator("#cell-counting-gp").click()
    expect(page.locator("#champion")).to_contain_text("The champion of replicate")
    page.wait_for_load_state()
    expect(page.locator("[data-chart=steps] .scatterlayer .trace")).to_have_count(3)
    assert list(findings(page)) == []
    page.goto(f"{page.url}?board=1")  # In place of a random deal.
    link(page, "Watch the champion").click()
    game = json.loads(page.locator("#replay-data").text_content())["games"][0]
    assert game["points"] == pytest.approx(1)

    # One cell for each kind of card has that kind's count, at every step that is looked at.
    cards = [card for card, _ in game["sensors"]]
    holders = {}
    for step in (len(cards) // 4, len(cards) // 2, 3 * len(cards) // 4):
        page.locator("#step").fill(str(step))
        expect(page.locator("#clock")).to_contain_text(f"Step {step} of")
        shown = page.locator(".memory li").evaluate_all(CELLS)
        for kind in set(cards):
            right = {cell for cell, value in shown.items() if value == cards[: step + 1].count(kind)}
            holders[kind] = holders.get(kind, right) & right
    assert all(holders.values()) and len(set().union(*holders.values())) >= len(holders) > 1

    button(page, "Analyse this agent").click()
    expect(page.locator("#models")).to_be_visible()
    expect(page.locator(".facts .found").first).to_be_visible()
