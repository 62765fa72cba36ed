import csv

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, downloaded, link, wait_until_done

LINE = "key => document.querySelector(`[data-chart=${key}] .plot`).data.at(-1)"


@pytest.mark.slow
def test_selection_and_parsimony_from_the_form_to_the_figure(page):
    page.goto("/experiments/new/?preset=selection")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for label, value in (("Replicates", "3"), ("Generations", "10"), ("Population", "60")):
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_label("Functions", exact=True).fill("all but Write")
    expect(page.locator("#estimate")).to_contain_text("can remember nothing")
    page.get_by_label("Functions", exact=True).fill("all but OR, SUB")
    expect(page.locator("#estimate")).to_contain_text("18 runs")
    button(page, "Launch").click()
    wait_until_done(page)
    expect(page.locator("#finding")).to_contain_text("Memory")
    expect(page.locator("figure.chart").first.locator(".point").first).to_be_visible()
    assert b"<svg" in downloaded(page, page.locator("[data-export=svg]").first).read_bytes()

    table = downloaded(page, page.get_by_role("link", name="generations.csv")).read_text("utf-8-sig")
    last = [row for row in csv.DictReader(table.splitlines()) if row["generation"] == "10"]
    for selection in ("tournament", "lexicase"):
        free, pressed = (
            sum(
                float(row["mean_size"])
                for row in last
                if (row["selection"], row["parsimony"]) == (selection, share)
            )
            for share in ("0.0", "0.6")
        )
        assert pressed < free

    page.goto(f"{page.url}conditions/4/")
    link(page, "By evaluations").click()
    expect(page.locator("[data-chart=held_out_score] .xtitle")).to_contain_text("Evaluations")
    expect(page.locator("[data-chart=diversity] .xtitle")).to_contain_text("Evaluations")
    for key in ("held_out_score", "diversity"):
        line, own = page.evaluate(LINE, key), [float(row[key]) for row in last if row["condition"] == "4"]
        assert (line["x"][-1], line["y"][-1]) == (11 * 60 * 40, pytest.approx(sum(own) / 3, abs=1e-4))
    link(page, "By generation").click()
    expect(page.locator("[data-chart=held_out_score] .xtitle")).to_have_text("Generation")
