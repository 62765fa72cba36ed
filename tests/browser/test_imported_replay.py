import pytest
from playwright.sync_api import expect

from tests.browser.actions import button
from tests.released.test_format_1 import FROZEN


@pytest.mark.slow
def test_a_replay_of_an_imported_experiment_opens_by_itself(page):
    page.goto("/experiments/")
    button(page, "Import").click()
    page.set_input_files("#archive", FROZEN / "mazes.zip")
    button(page, "Import it").click()
    expect(page.get_by_text("Imported.", exact=True)).to_be_visible()
    assert page.goto(f"{page.url}runs/elman-plain-d3-r5-m0/mazes/1/trials/0/").status == 202
    expect(button(page, "Play")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
