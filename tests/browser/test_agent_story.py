import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, downloaded, launch, link, wait_until_done

TURNER = "(main (IF-T-E (EQ UpperMiddle 2) 14 (IF-T-E (Write UpperLeft 1) 7 0)))"


@pytest.mark.slow
def test_replay_a_placed_board_beside_another_agent(page):
    experiment = launch(page, "preset=teller-quick&agents=memory&replicates=2&generations=8")
    page.goto(f"{experiment}runs/memory-1/generations/8/")
    button(page, "Play").click()
    expect(page.locator("#clock")).to_contain_text(re.compile(r"Step [3-9]"))
    button(page, "Pause").click()
    expect(page.locator("#tree .node.lit").first).to_be_visible()
    button(page, "Unfold all").click()
    nodes = page.locator("#tree .node")
    expect(page.locator(".finding")).to_contain_text(f"of {nodes.count()} nodes")
    nodes.last.click()  # The root.
    expect(nodes).to_have_count(1)

    button(page, "Place by hand").click()
    button(page, "Row 1, column 1: clear").click()
    button(page, "Play this board").click()
    expect(page.locator(".crate")).to_have_count(7)
    page.get_by_label("Another agent beside it").select_option(label="Champion of Memory, replicate 2")
    expect(page.locator(".crate")).to_have_count(14)
    step = int(page.get_by_label("Step", exact=True).input_value())
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile(rf"step={step + 3}\b"))
    page.get_by_text("Simplified", exact=True).click()
    expect(page.get_by_label("The simplified program")).to_contain_text("(main")

    page.goto(experiment)
    link(page, "Look inside").click()
    button(page, "Analyse 2 champions").click()
    wait_until_done(page)
    expect(page.locator(".finding")).to_contain_text("of 2 agents")


@pytest.mark.slow
def test_write_mend_keep_damage_and_evolve_a_program(page):
    link(page, "Workbench").click()
    text = page.get_by_label("Program, or a controller's JSON")
    text.fill(TURNER.replace("Write", "Wrote"))
    expect(page.locator("#verdict mark")).to_have_text("Wrote")
    button(page, "Go there").click()
    assert text.evaluate("area => area.selectionStart") == TURNER.index("Write")
    page.get_by_label("Or open a file").set_input_files(
        {"name": "a.lisp", "mimeType": "text/plain", "buffer": TURNER.encode()}
    )
    expect(page.locator("#verdict")).to_contain_text("Its true score is")
    expect(text).to_have_value(TURNER)
    button(page, "Keep, replay and analyse").click()
    expect(page.locator("#analysis")).to_contain_text("It clearly relies on")
    assert (
        b"sensor,1,noise"
        in downloaded(page, link(page, "Download the CSV behind Sensor damage")).read_bytes()
    )
    page.get_by_label("Step", exact=True).fill("7")
    bar = page.locator("[data-chart=damage-sensor] .point").nth(4)
    bar.scroll_into_view_if_needed()
    bar.click(force=True)
    expect(page.locator(".game h2").nth(1)).to_contain_text("Damaged, MiddleRight: reads as noise")
    expect(page.locator("#clock")).to_have_text("Step 7 of 80")

    button(page, "Edit a copy").click()
    button(page, "Evolve from it").click()
    expect(page.get_by_label("Founder")).to_have_value(TURNER)
    button(page, "Launch").click()
    wait_until_done(page)


def test_a_stranger_watches_an_agent_and_plays_a_board(new_visitor):
    page = new_visitor()
    page.goto("/")
    expect(page.locator(".demo .clock")).to_contain_text(re.compile(r"Move [2-9]"))
    page.goto("/play/?board=20-0-14")
    expect(page.locator(".view svg")).to_have_attribute("aria-label", re.compile("Ahead: clear,box,clear"))
    for _ in range(2):
        page.keyboard.press("ArrowUp")
    expect(page.get_by_text("78 moves left.")).to_be_visible()
    button(page, "Stop and look").click()
    expect(page.get_by_text("You scored 1 point of 10.")).to_be_visible()


def test_watch_monas_bridge_carry_the_door_and_find_a_programs_cell(page):
    query = "preset=portegys-quick&learners=mona,program&rooms=5&discovery.mazes=1&regimes=context,modular"
    experiment = launch(page, query)
    page.locator("#flawless-modular-mona").click()
    expect(page.locator("#mona-says")).not_to_contain_text("The bridge")
    button(page, "To the end").click()
    expect(page.locator("#mona-says")).to_contain_text(
        "The bridge “Start 0, door 0 → Entry ⇒ Exit, door 0 → Goal”"
    )
    page.goto(f"{experiment}runs/program-context-d3-r5-m0/mazes/0/trials/0/")
    expect(page.get_by_text(re.compile(r"Cell \d+ holds the door")).first).to_be_visible()
