import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, launch, link

BOARD = "#choices input[name=board]"


def boards(page):
    return [board.inner_html() for board in page.locator("#games .board").all()]


@pytest.mark.slow
def test_share_a_step_and_open_it_signed_out(page, new_visitor):
    sweep = launch(page, "preset=teller-quick&agents=memory&replicates=2&generations=2&memory_size=5,10")
    page.goto(f"{sweep}conditions/2/runs/memory-1/generations/2/?board=random")
    board = page.locator(BOARD).input_value()
    page.get_by_label("Step", exact=True).fill("17")
    page.get_by_label("Damage", exact=True).select_option("cell-7-noise")
    expect(page.locator("#games .game")).to_have_count(2)
    page.get_by_label("Another agent beside it").select_option(label="Champion of Memory, replicate 2")
    expect(page.locator("#games .game")).to_have_count(3)
    button(page, "Next step").click()
    link(page, "Earlier").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("The best of generation 1")
    expect(page.locator("#clock")).to_have_text("Step 18 of 80")
    expect(page.locator(BOARD)).to_have_value(board)

    button(page, "Next step").click()
    button(page, "Share").click()
    button(page, "Make a link to the experiment").click()
    whole = page.get_by_label("The whole experiment").input_value()
    button(page, "Make a link to the run").click()
    one_run = page.get_by_label("Only the run “Memory, replicate 1”, with memory_size = 10").input_value()
    expect(page.get_by_text("It opens without the second agent")).to_be_visible()

    guest = new_visitor()
    for address, games in (whole, 3), (one_run, 2):
        guest.goto(address)
        expect(guest.get_by_role("heading", level=1)).to_have_text("The best of generation 1")
        expect(guest.locator("#clock")).to_have_text("Step 19 of 80")
        expect(guest.get_by_label("Damage", exact=True)).to_have_value("cell-7-noise")
        assert boards(guest) == boards(page)[:games]
        assert len(boards(guest)) == games
    button(guest, "Its best").click()
    expect(guest.locator(BOARD)).not_to_have_value(board)
    expect(guest.locator("#clock")).to_have_text("Step 19 of 80")
    expect(guest.locator("#games .game")).to_have_count(2)


@pytest.mark.slow
def test_share_a_step_of_a_maze_trial(page, new_visitor):
    experiment = launch(page, "preset=portegys-quick&learners=mona&rooms=5&discovery.mazes=1&regimes=context")
    page.goto(f"{experiment}runs/mona-context-d3-r5-m0/mazes/0/trials/1/?try=4")
    button(page, "Next step").click()
    button(page, "Share").click()
    button(page, "Make a link to the run").click()
    guest = new_visitor()
    guest.goto(page.get_by_label("Only the run").input_value())
    assert guest.url.endswith("/mazes/0/trials/1/?try=4&step=2")
    expect(guest.locator("#clock")).to_contain_text("Step 2 of")
    expect(guest.locator("#mona-says")).to_have_text(page.locator("#mona-says").inner_text())
