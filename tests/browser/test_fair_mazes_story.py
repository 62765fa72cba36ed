import pytest
from playwright.sync_api import expect

from tests.browser.test_portegys_story import button

pytestmark = pytest.mark.slow


def launch(page, preset, settings):
    page.goto("/experiments/new/?preset=portegys")
    page.get_by_role("link", name=preset).click()
    page.wait_for_url(lambda url: not url.endswith("portegys"))
    for name, value in settings.items():
        field = page.locator(f'[name="{name}"]')
        if not field.is_visible():
            page.locator("details", has=field).last.locator("summary").first.click()
        field.fill(value)
    button(page, "Launch").click()
    expect(page.locator("#progress .status")).to_have_text("Done", timeout=400_000)
    page.wait_for_load_state()


def test_is_monas_win_fair_from_the_form_to_the_figures_and_a_walk(page):
    small = {"doors": "3", "discovery.mazes": "3", "discovery.candidates": "60", "unseen": "12"}
    small |= {"padding.copies": "2", "tuning.candidates": "0, 2", "tuning.mazes": "1"}
    launch(page, "Is Mona's win fair?", small)
    expect(page.locator("#finding")).to_contain_text("Every condition gives identical results for Mona")
    expect(page.locator("[data-chart] .legendtext").filter(has_text="GRU").first).to_be_visible()

    page.goto(f"{page.url}conditions/4/")
    expect(page.locator("#finding")).to_contain_text("Walking alone, a random walker solves")
    expect(page.get_by_role("row", name="Rote control")).to_contain_text("0.0")
    figure = page.locator("[data-chart=unseen-modular]")
    figure.scroll_into_view_if_needed()
    expect(figure.locator(".ytick")).to_have_count(7)
    expect(figure.locator(".bars .point")).to_have_count(7)
    expect(page.locator("#tuning")).to_contain_text("was 2 settings on 1 maze")
    expect(page.locator("#tuning-table")).to_contain_text("rate = 0.1, blocks = 8")

    page.locator("#walk-modular-mona").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("unseen instance 0")
    page.wait_for_load_state()
    expect(page.locator("#replay")).to_contain_text("Step 0 of")
    assert page.locator(".arc.shut").count()
    start = page.locator(".marker").get_attribute("style")
    button(page, "Next step").click()
    expect(page.locator("#replay")).to_contain_text("Step 1 of")
    assert page.locator(".marker").get_attribute("style") != start
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth === 375")


def test_success_against_delay_from_the_form_to_the_figure(page):
    launch(page, "How long a delay?", {"rooms": "5, 45", "discovery.mazes": "2", "program.rounds": "5"})
    expect(page.locator("#finding")).to_contain_text("up to 5 rooms by")
    figure = page.locator("[data-chart=context-3]")
    expect(figure.locator(".xtitle")).to_have_text("Delay, in rooms of corridor")
    expect(figure.locator(".legendtext")).to_have_count(6)
    expect(figure.locator(".legendtext").last).to_have_text("A guess at the exit")
    expect(page.locator("#guessing-context li").filter(has_text="a guess at the exit")).to_have_count(5)
