import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, downloaded, launch, wait_until_done

pytestmark = pytest.mark.slow


def test_a_mistaken_extension_is_estimated_and_cancelled_and_the_meant_one_is_done(page):
    launch(page, "preset=teller-quick&agents=memory&replicates=2&generations=4&population=400")
    table = page.get_by_role("link", name="results.csv")
    results, finding = downloaded(page, table).read_bytes(), page.locator("#finding").inner_text()

    button(page, "Extend").click()
    page.get_by_label("Generations, in all").fill("5560")
    expect(page.locator("#estimate")).to_contain_text("2 longer runs")
    button(page, "Go on").click()
    expect(page.locator("#progress")).to_contain_text("generations from 4 to 5,560")
    expect(page.locator("#finding")).to_have_text(finding)
    button(page, "Cancel the extension").click()
    wait_until_done(page)
    assert downloaded(page, table).read_bytes() == results

    button(page, "Extend").click()
    page.get_by_label("Generations, in all").fill("6")
    button(page, "Go on").click()
    expect(page.get_by_label("Generations, in all")).to_have_attribute("min", "6")
    assert downloaded(page, table).read_bytes() != results
