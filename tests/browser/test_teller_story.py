import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, downloaded
from tests.processes import lab_command, wait_until

CURVES = """() => (document.querySelector('[data-chart=held_out_score] .plot').data ?? [])
    .filter(trace => trace.mode.startsWith('lines'))"""


def wait_for_curves(page, points):
    def reached():
        curves = {curve["name"]: curve["y"] for curve in page.evaluate(CURVES)}
        return len(curves) == 4 and all(len(curve) >= points for curve in curves.values()) and curves

    return wait_until(reached)


def test_reproduce_watch_open_share_download_and_revoke(page, new_visitor):
    button(page, "Reproduce Teller").click()
    expect(page.locator("[data-chart=held_out_score] .legendtext")).to_have_count(4)
    wait_for_curves(page, 1)
    page.locator("[data-chart=held_out_score] .legendtoggle").first.click()
    curves = wait_for_curves(page, 81)
    assert list(curves) == ["Reactive", "Random", "Memory", "Memory + ADF"]
    assert all(max(curve[40:]) > curve[0] for curve in curves.values())
    assert page.evaluate(CURVES)[0]["visible"] == "legendonly"  # The choice outlived the updates.
    expect(page.locator("#finding")).to_contain_text("times the")
    button(page, "Cancel").click()
    expect(page.locator("#progress")).to_contain_text("Cancelled")
    experiment = page.url

    page.locator("#run-memory-1").click()
    page.locator("[data-chart=held_out_score] .point").nth(10).click(force=True)
    expect(page).to_have_url(re.compile(r"/runs/memory-1/generations/\d+/"))
    expect(page.locator("main")).to_contain_text("(main")

    page.goto(experiment)
    ours = downloaded(page, page.get_by_role("link", name="results.csv")).read_bytes()
    assert b"<svg" in downloaded(page, button(page, "Download Held-out score as SVG")).read_bytes()
    assert b"PNG" in downloaded(page, button(page, "Download Held-out score as PNG")).read_bytes()[:4]
    button(page, "Share").click()
    button(page, "Make a link to the experiment").click()
    link = page.get_by_label("The whole experiment").input_value()

    guest = new_visitor()
    guest.goto(experiment)
    expect(guest.get_by_role("heading", level=1)).to_have_text("Sign in")
    guest.goto(link)
    assert wait_for_curves(guest, 81).keys() == curves.keys()
    expect(button(guest, "Delete")).to_have_count(0)
    assert downloaded(guest, guest.get_by_role("link", name="results.csv")).read_bytes() == ours
    assert len(list(csv.DictReader(ours.decode().splitlines()))) >= 2

    button(page, "Revoke").click()
    expect(page.get_by_text("Revoked.")).to_be_visible()
    assert guest.goto(link).status == 404
    assert guest.request.get(f"{link}results.csv").status == 404


@pytest.mark.slow
def test_form_keeps_what_was_typed_then_gives_the_command_lines_bytes(page, tmp_path):
    name = "<b>Größe</b> & co"
    page.goto("/experiments/new/?preset=teller-quick")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Replicates").fill("lots")
    expect(page.locator("#estimate")).to_contain_text("Replicates: should be a whole number")
    page.get_by_label("Random", exact=True).uncheck()
    button(page, "Launch").click()
    expect(page.get_by_label("Replicates")).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_label("Replicates")).to_have_value("lots")
    expect(page.get_by_label("Random", exact=True)).not_to_be_checked()
    page.get_by_label("Replicates").fill("1")
    expect(page.locator("#estimate")).to_contain_text("3 runs")
    button(page, "Launch").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(page.locator("#progress")).to_contain_text("Done")

    settings = ["--set", "replicates=1", "--set", "agents=reactive,memory,memory-adf"]
    assert lab_command("run", "--preset", "teller-quick", *settings, "--out", tmp_path).returncode == 0
    for table in ("results.csv", "generations.csv"):
        assert (
            downloaded(page, page.get_by_role("link", name=table)).read_bytes()
            == (tmp_path / table).read_bytes()
        )

    experiment = page.url
    page.get_by_role("link", name="Clone").click()
    expect(page.get_by_label("Replicates")).to_have_value("1")
    page.goto(experiment)
    button(page, "Name and notes").click()
    page.get_by_label("Name", exact=True).fill("Renamed")
    button(page, "Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Renamed")
    button(page, "Delete").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("Deleted “Renamed”")).to_be_visible()
    assert page.goto(experiment).status == 404
