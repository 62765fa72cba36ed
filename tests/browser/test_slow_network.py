"""Plotly is megabytes long, and a page must work while it is on its way."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, launch

pytestmark = pytest.mark.slow


def test_buttons_work_before_plotly_has_come_and_figures_are_drawn_after(page):
    address = launch(page, "preset=teller-quick&replicates=1&generations=1&population=20")
    held = []
    page.route("**/plotly.min.js", lambda route: held.append(route))
    page.goto(address, wait_until="commit")
    page.wait_for_load_state("domcontentloaded", timeout=10_000)
    button(page, "Share").click()
    expect(button(page, "Make a link to the experiment")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(0)
    button(page, "Close").click()
    held.pop().continue_()
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
