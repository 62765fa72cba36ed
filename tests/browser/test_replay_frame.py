"""The one replay frame, in worlds other than Tartarus."""

import json
import re
from typing import ClassVar

import numpy as np
import pytest
from playwright.sync_api import expect

from engine.agents.outside import as_agent
from engine.inside.replay import played
from engine.playing.tapes import NO_ANSWER, Tape, TapeWorld
from engine.playing.world import Sense
from tests.browser.actions import button, launch

pytestmark = pytest.mark.slow
MARKUP = "<img src=x>"


class Echo(TapeWorld):
    """The seed is the episode's length."""

    name = "echo"
    senses: ClassVar = Sense(MARKUP, 2), Sense("Card", 4)
    actions: ClassVar = "wait", MARKUP
    step_count: ClassVar = 70

    def deal(self, count, seed):
        shown = np.random.default_rng(seed).integers(2, size=(count, self.step_count, 2))
        answers = np.tile(np.where(np.arange(self.step_count) < seed, 1, NO_ANSWER), (count, 1))
        return Tape(shown, answers)


class Sinking:
    cell_names = ("depth", "trace 0", "trace 1")

    def begin(self, count):
        return np.zeros((count, 3))

    def act(self, seen, memory):
        return np.zeros(len(seen), int), np.column_stack([memory[:, 0] - 0.25, seen - 0.5])


def show_echoes(page):
    """An example's page, with two games of a world that has no drawing in place of its own."""
    games = [played(MARKUP, as_agent(Sinking(), Echo()), Echo().sample(1, steps)) for steps in (64, 4)]
    data = json.dumps({"games": games, "board": "0"}).replace("<", r"\u003c")

    def swap(route):
        response = route.fetch()
        text = re.sub(r'(id="replay-data"[^>]*>)[^<]*', lambda found: found[1] + data, response.text())
        route.fulfill(response=response, body=text)

    page.route("**/examples/best-controller/", swap)
    page.goto("/examples/best-controller/")


def test_a_world_with_no_drawing_is_a_table_and_its_names_stay_text(page):
    show_echoes(page)
    long, short = (page.locator(".game").nth(place) for place in range(2))
    expect(long.locator("h2")).to_have_text(f"{MARKUP}: score −1")
    long.locator(".timeline td[data-step='2']").first.click()
    expect(short).to_contain_text("Reward −0.25; −0.75 so far.")
    page.get_by_label("Step", exact=True).fill("55")
    expect(page.locator("#clock")).to_have_text("Step 55 of 64")
    expect(long.locator(".timeline .now").first).to_have_text("55")
    expect(long.locator(".cells li").first).to_have_text("−14.00")
    expect(short).to_contain_text("The game is over.")
    expect(page.locator("#games img")).to_have_count(0)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def open_a_walker(page, lab):
    config = {"study": "arena", "worlds": "metamaze,tartarus", "learners": "gp", "replicates": 1}
    config |= {"metamaze": {"rooms": 6, "regime": "context"}, "gp": {"generations": 10, "population": 100}}
    lab.wait_for(experiment := lab.launch(config))
    page.goto(f"{experiment}runs/metamaze-gp-1/generations/10/")


def test_an_agent_walks_the_drawn_maze(page, lab):
    open_a_walker(page, lab)
    page.emulate_media(reduced_motion="reduce")
    page.reload()
    ring, room = (page.locator(each).bounding_box() for each in (".marker", "[data-room='-1'] circle"))
    assert ring["x"] < room["x"] < ring["x"] + 20 and ring["y"] < room["y"] < ring["y"] + 20
    button(page, "Next step").click()
    expect(page.locator(".timeline .now").first).to_have_text("1")
    page.get_by_label("Damage", exact=True).select_option("sensor-1-zero")
    expect(page.locator(".maze-graph")).to_have_count(2)
    expect(page.locator("#clock")).to_contain_text("Step 1 of")
    expect(button(page, "Place by hand")).to_have_count(0)
    others = page.get_by_label("Another agent beside it")
    expect(others.locator("option[value^=tartarus], option[value=best-program]")).to_have_count(0)
    others.select_option("metamaze-gp-1.0")
    expect(page.locator(".maze-graph")).to_have_count(3)


def test_damage_a_trained_learner_from_its_replay(page):
    experiment = launch(page, "preset=portegys-quick&learners=gru&rooms=5&discovery.mazes=1&regimes=context")
    page.goto(f"{experiment}runs/gru-context-d3-r5-m0/mazes/0/trials/1/")
    page.get_by_role("heading", name="What does it rely on?").scroll_into_view_if_needed()
    expect(page.locator("#analysis")).to_contain_text("It clearly relies on")
    bar = page.locator("[data-chart=damage-sensor] .point").first
    bar.scroll_into_view_if_needed()
    bar.click(force=True)
    expect(page.locator(".game h2").nth(1)).to_have_text("Damaged, Mark: reads as noise")
