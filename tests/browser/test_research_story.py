import csv
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, downloaded, launch, link, wait_until_done

MARKUP = '<img src=x onerror="throw 1"> <b>Größe</b>'
SMALL = "preset=teller-quick&agents=reactive,memory&replicates=2&generations=4&population=40"


@pytest.mark.slow
def test_sweep_extend_compare_export_and_import(page, browser, tmp_path):
    page.goto(f"/experiments/new/?{SMALL}")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.get_by_label("Seed", exact=True).fill("1, 2, 3")
    expect(page.locator("#estimate")).to_contain_text("12 runs")
    button(page, "Launch").click()
    wait_until_done(page)
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("[data-chart=seed] .point")).to_have_count(6)

    button(page, "Extend").click()
    page.get_by_label("Replicates, in all").fill("3")
    button(page, "Go on").click()
    expect(page.locator("#progress")).to_contain_text("18 of 18 runs finished")
    results = downloaded(page, page.get_by_role("link", name="results.csv")).read_bytes()
    archive = downloaded(page, page.get_by_role("link", name="Archive"))

    link(page, "Compare").click()
    expect(page.locator("[data-chart=distributions] .point")).to_have_count(18)
    tests = downloaded(page, link(page, "This table as CSV")).read_text("utf-8-sig")
    assert [row["results"] for row in csv.DictReader(tests.splitlines())] == ["3"] * 6

    with zipfile.ZipFile(archive) as files, browser.new_context(offline=True) as offline:
        report = offline.new_page()
        report.goto(f"file://{files.extract('report.html', tmp_path)}")
        expect(report.get_by_role("heading", level=1)).to_have_text(MARKUP)
        expect(report.locator(".js-plotly-plot").first.locator(".point")).to_have_count(6)

    link(page, "Experiments").first.click()
    button(page, "Import").click()
    page.locator("#archive").set_input_files(archive)
    button(page, "Import it").click()
    assert downloaded(page, page.get_by_role("link", name="results.csv")).read_bytes() == results


@pytest.mark.slow
def test_names_stay_text_in_a_comparison_across_experiments(page):
    for name in ("<b>bold</b>", "=1+1"):
        page.goto(launch(page, SMALL))
        button(page, "Name and notes").click()
        page.get_by_label("Name", exact=True).fill(name)
        page.get_by_label("Notes", exact=True).fill("a pair")
        button(page, "Save").click()
    page.goto("/experiments/?search=PAIR")
    for box in page.get_by_role("checkbox").all():
        box.check()
    button(page, "Compare the ticked").click()
    expect(page.locator("[data-chart=curves] .legendtext")).to_have_text(
        [f"{name} · {agent}" for name in ("<b>bold</b>", "=1+1") for agent in ("Reactive", "Memory")]
    )
