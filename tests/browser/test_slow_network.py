"""Plotly is megabytes long, and a page must work while it or another script is on its way."""

import pytest
from playwright.sync_api import Locator, expect

from tests.browser.actions import button, launch

pytestmark = pytest.mark.slow
click_at_once = Locator.click.__wrapped__


@pytest.mark.parametrize("late", ["plotly.min.js", "charts.js"])
def test_share_works_before_a_script_has_come_and_figures_are_drawn_after(page, late):
    address = launch(page, "preset=teller-quick&replicates=1&generations=1&population=20")
    page.goto("about:blank")
    held = []
    page.route(f"**/{late}", lambda route: held.append(route))
    page.goto(address, wait_until="commit")
    while not page.get_by_role("dialog").is_visible():  # The first scripts may not have run.
        click_at_once(button(page, "Share"))
    expect(button(page, "Make a link to the experiment")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(0)
    click_at_once(button(page, "Close"))
    held.pop().continue_()
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
