"""docs/python.md, followed as written: from a script to a lab's pages."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button
from tests.processes import CHECKOUT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """After the page's code has run there, with each result also shown as a notebook would."""
    folder = tmp_path_factory.mktemp("python")
    blocks = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text(), re.DOTALL)
    agent, *uses = (each for each in blocks if "import torch" not in each or find_spec("torch"))
    shown = [f"{use}open('{n}.html', 'w').write(result._repr_html_())\n" for n, use in enumerate(uses)]
    last = "result.save('run.zip')\nassert result.files and actions.shape == (4,)\n"
    (folder / "script.py").write_text("".join([agent, *shown, last]))
    own = {"PYTHONPATH": str(CHECKOUT), "MNEMOLAB_HOME": str(folder / "home"), "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output(
        [sys.executable, "script.py"], cwd=folder, env=os.environ | own, text=True
    )
    (folder / "printed").write_text(printed)
    assert not (folder / "home").exists()
    return folder


def import_archive(page, file):
    page.goto("/experiments/")
    button(page, "Import").click()
    page.set_input_files("#archive", file)
    button(page, "Import it").click()
    expect(page.get_by_text("Imported.", exact=True)).to_be_visible()


def test_a_network_is_scored_imported_replayed_and_shared(folder, page, new_visitor):
    mean = float((folder / "printed").read_text().splitlines()[0])
    assert mean > 1
    import_archive(page, folder / "run.zip")
    import_archive(page, folder / "network.zip")
    page.goto("/records/")
    elsewhere = page.get_by_role("region", name="Elsewhere")
    expect(elsewhere.get_by_role("row").filter(has_text="recorded elsewhere")).to_have_count(3)
    expect(page.get_by_role("row").filter(has_text="My network")).to_contain_text(f"{mean:.4f}")
    elsewhere.get_by_role("link", name="My network").click()
    expect(page.locator(".finding")).to_contain_text(f"{mean:.4f} points a board, over all 297,040 starts")
    expect(page.get_by_label("Recorded episode").locator("option")).to_have_count(5)
    expect(page.locator(".game")).to_have_count(1)
    page.get_by_label("Damage", exact=True).select_option(index=1)
    expect(page.locator(".game")).to_have_count(2)
    assert page.request.get(f"{page.url.partition('?')[0]}?board=14-0-8-9-15-19-21-27").status // 100 == 4

    button(page, "Share").click()
    button(page, "Make a link to the run").click()
    guest = new_visitor()
    guest.goto(page.get_by_label("Only the run").input_value())
    expect(guest.locator(".game")).to_have_count(2)
    button(guest, "Next step").click()
    expect(guest.locator("#clock")).to_have_text("Step 1 of 80")
    expect(guest.locator("[data-chart=damage-cell] .js-plotly-plot")).to_be_visible()


@pytest.mark.parametrize(("file", "games"), [("0.html", 2), ("1.html", 1)])
def test_a_notebook_shows_figures_and_a_replay_offline(folder, new_visitor, file, games):
    page = new_visitor(offline=True)
    page.set_content((folder / file).read_text())
    report = page.frame_locator("iframe")
    expect(report.locator(".js-plotly-plot").first).to_be_visible()
    expect(report.locator(".game")).to_have_count(games)
    expect(report.locator(".scene svg")).to_have_count(games)
    button(report, "Next step").click()
    expect(report.locator("#clock")).to_have_text("Step 1 of 80")
