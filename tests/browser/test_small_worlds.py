import re

import pytest
from playwright.sync_api import expect

from engine.worlds.registry import make_world
from tests.browser.actions import button, link
from tests.engine.worlds.perfect import COUNTER, perfect_program

pytestmark = pytest.mark.slow


def said(page):
    return expect(page.locator("#said"))


def test_a_stranger_plays_simon_from_what_is_shown_and_reloads_halfway(new_visitor):
    page = new_visitor()
    page.goto("/play/?world=simon")
    suits = []
    for card in 1, 2, 3:
        said(page).to_contain_text(f"This is card {card}.")
        suits.append(page.locator("#sight svg").get_attribute("aria-label"))
        page.keyboard.press(" ")  # It does nothing once an answer is asked for.
    button(page, f"{'♠♦♣♥'['sdch'.index(suits[2][0])]}\ufe0e {suits[2]}").click()
    expect(page).to_have_url(re.compile("step=3"))
    page.reload()
    said(page).to_have_text("What was card 2?")
    page.keyboard.type(suits[1][0] + suits[0][0].upper())
    said(page).to_have_text("You scored 1, with 3 of 3 right.")
    expect(page.locator("#ending .right")).to_have_count(3)


def test_a_stranger_types_counts_runs_a_corridor_and_meets_an_opponent(new_visitor):
    page = new_visitor()
    page.goto("/play/?world=counting&episode=1")
    for answer in make_world("counting").named_start("1").tape.answers[0]:
        page.keyboard.type("1\n" if answer == 1 else str(answer))
    said(page).to_have_text("You scored 1, with 51 of 51 right.")

    page.goto("/play/?world=tmaze&tmaze.length=1000")
    said(page).to_contain_text("The cue calls for")
    arm = "Left" if "left" in page.locator("#said").inner_text() else "Right"
    button(page, "Run to the junction").click()
    page.keyboard.press(f"Arrow{arm}")
    said(page).to_have_text("You scored 1, with 1 of 1 right.")

    page.goto("/play/?world=dilemma&dilemma.rounds=4&dilemma.opponents=grudger")
    page.keyboard.type("ccdc")
    said(page).to_have_text("You scored 2.75 a round.")
    expect(page.locator("#ending svg")).to_contain_text("The hidden opponent: grudger")


def test_a_counter_written_on_the_workbench_shows_the_cells_that_hold_the_counts(page):
    page.goto("/workbench/")
    link(page, "Counting cards").click()
    expect(page.locator("#interface")).to_contain_text("Query is 0 to 3")
    page.wait_for_load_state()
    page.get_by_label("Kinds").fill("2")
    expect(page.locator("#verdict")).to_contain_text("M must be 27 or more")
    expect(page.locator("#interface")).to_contain_text("Query is 0 to 1")
    page.get_by_label("Kinds").fill("4")
    page.locator("#text").fill(f"(main {COUNTER.replace('63', '19')})")
    expect(page.locator("#verdict")).to_contain_text("It scores 1.00")
    button(page, "Keep, replay and analyse").click()
    expect(page.locator(".holder b")).to_have_text([f"cell {kind}" for kind in range(4)])
    page.get_by_label("Step", exact=True).fill("30")
    piles = page.locator(".drawing .count").all_text_contents()
    assert page.locator(".cells li").all_text_contents()[:4] == piles and sum(map(int, piles)) == 31


@pytest.mark.parametrize(
    ("name", "settings", "ending"),
    [
        ("tmaze", {"length": 300}, r"calls for (\w+), and it takes \1"),
        ("nback", {"back": 2}, r"Card 49 was (\w+), and the answer is \1"),
    ],
)
def test_a_replay_is_drawn_to_its_last_step(page, name, settings, ending):
    query = "".join(f"&{name}.{setting}={value}" for setting, value in settings.items())
    page.goto(f"/workbench/?world={name}{query}")
    page.locator("#text").fill(perfect_program(make_world(name, **settings)))
    button(page, "Keep, replay and analyse").click()
    expect(page.locator(".drawing svg")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_label("Step", exact=True).press("End")
    expect(page.locator(".drawing svg")).to_have_attribute("aria-label", re.compile(ending))
    assert page.locator(".drawing .tile").count() < 20
    expect(page.locator("#models")).to_be_visible(timeout=120_000)  # Or its work would outlast the test.
