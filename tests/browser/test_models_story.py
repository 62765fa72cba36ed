"""A student reads the three answers on a phone, watches a trade, and follows a run over its generations."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, downloaded, launch, link

pytestmark = pytest.mark.slow


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_read_the_answers_and_watch_a_trade_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/examples/best-controller/")
    button(page, "Analyse this agent").click()
    fact = page.locator(".facts .found").first
    expect(fact.locator(".answers .answer")).to_have_text(["Yes"] * 3)
    assert len({each.bounding_box()["y"] for each in fact.locator(".answers > div").all()}) == 1
    assert fits(page)
    fact.get_by_role("link", name="Watch a trade:").click()
    expect(page.locator(".game")).to_have_count(4)
    expect(page.locator("#clock")).to_contain_text("before the trade")
    button(page, "To the trade").click()
    page.wait_for_url(lambda url: "step=" in url and "step=0" not in url)
    page.reload()
    expect(page.locator("#clock")).to_contain_text("they trade memories")
    assert fits(page)
    link(page, "Back to the agent").click()
    expect(fact).to_be_visible()


def test_follow_a_run_over_its_generations(page):
    experiment = launch(page, "agents=memory&replicates=1&generations=2&population=20&steps=10&memory_size=3")
    page.goto(f"{experiment}runs/memory-1/")
    button(page, "Analyse over generations").click()
    expect(page.locator(".finding")).to_contain_text("of the 3 generations analysed")
    expect(page.locator("[data-chart=history] .legend")).to_contain_text("Boxes on the rim")
    lines = downloaded(page, page.locator(".exports a")).read_text().splitlines()
    assert len(lines) == 1 + 3 * 4
