"""From the form to a figure and a table that are fit to print."""

from itertools import combinations
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, downloaded, launch, link

SMALL = "replicates=3&generations=8&population=40"
LONG = "A <b>long</b> name & 100% of %{x}, as people give them: " + "W" * 30
# What a reader of the file would see: each text's box, and each legend entry's marker and dash.
MEASURED = """() => ({
  size: (({ width, height }) => [width, height])(document.querySelector("svg").getBoundingClientRect()),
  texts: [...document.querySelectorAll("text")].filter((text) => text.textContent.trim()).map((text) => {
    const { left, top, right, bottom } = text.getBoundingClientRect();
    const type = parseFloat(getComputedStyle(text).fontSize);
    return { words: text.textContent, left, top, right, bottom, type };
  }),
  looks: [...document.querySelectorAll(".legend .traces")].map((entry) => {
    const [marker, line] = [entry.querySelector(".legendpoints path"), entry.querySelector(".js-line")];
    return [marker.getAttribute("d"), marker.style.fill === "none", line.style.strokeDasharray].join();
  }),
})"""


def exported(page, chart, form="svg"):
    return downloaded(page, page.locator(f"[data-chart={chart}] [data-export={form}]")).read_bytes()


def check_fit_to_print(svg, reader, groups=0):
    reader.set_content(f'<body style="margin: 0">{svg.decode()}')
    seen = reader.evaluate(MEASURED)
    width, height = seen["size"]
    assert width == 3.5 * 96 and b"rgb(255, 255, 255)" in svg and b"rgb(28, 32, 39)" not in svg
    for text in seen["texts"]:
        assert text["type"] * 72 / 96 >= 8
        assert -1 <= text["left"] < text["right"] <= width + 1, text
        assert -1 <= text["top"] < text["bottom"] <= height + 1, text
    for one, other in combinations(seen["texts"], 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) <= 1, (one, other)
    assert len(set(seen["looks"])) == len(seen["looks"]) == groups
    return "".join(text["words"] for text in seen["texts"]).replace(" ", "")


@pytest.mark.slow
def test_from_a_sweep_to_a_renamed_figure_and_its_table(page, new_visitor):
    page.emulate_media(color_scheme="dark")
    launch(page, f"preset=selection&{SMALL}")
    page.get_by_label("Measure").select_option(label="Size of the champion")
    button(page, "Show").click()
    expect(page.locator("#finding")).to_contain_text("mean size")
    page.wait_for_load_state()
    expect(page.locator(".lead .scatterlayer .point")).to_have_count(6)

    page.locator(".lead [data-rename]").click()
    page.get_by_label("Title", exact=True).fill("Parsimony & size")
    page.get_by_label("Memory · selection = lexicase", exact=True).fill(LONG)
    button(page, "Use these names").click()
    expect(page.locator(".lead h2")).to_have_text("Parsimony & size")
    page.reload()
    expect(page.locator(".lead .legendtext").last).to_contain_text("A <b>long</b> name & 100% of %{x}")
    words = check_fit_to_print(exported(page, "parsimony-by-selection"), new_visitor(), 2)
    assert "Parsimony&size" in words and LONG.replace(" ", "") in words
    png = exported(page, "parsimony-by-selection", "png")
    assert int.from_bytes(png[16:20]) == 3.5 * 600

    link(page, "Compare").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Compare: size of the champion")
    page.wait_for_load_state()
    page.locator("[data-chart=distributions] [data-rename]").click()
    page.get_by_role("textbox", name="selection = tournament, parsimony = 0.0").fill("Teller's 100%")
    button(page, "Use these names").click()
    expect(link(page, "Teller's 100%")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_label("Curves").select_option(label="Diversity")
    button(page, "Show").click()
    expect(page.locator("[data-chart=curves] .ytitle")).to_contain_text("Behaviours")
    page.wait_for_load_state()
    assert (
        r"Teller's 100\% & Reference & 3 &" in downloaded(page, link(page, "This table as LaTeX")).read_text()
    )


@pytest.mark.slow
def test_exports_of_2_8_and_16_groups_are_fit_to_print(page, new_visitor):
    page.emulate_media(color_scheme="dark")
    agents, reader = ["reactive", "random", "memory", "memory-adf"], new_visitor()
    address = launch(page, f"preset=teller-quick&agents={','.join(agents)}&boards=4,8&elites=0,1&{SMALL}")
    number = address.strip("/").rpartition("/")[2]
    keys = [f"{number}.{condition}.{agent}" for condition in range(1, 5) for agent in agents]
    for groups in (keys[2:7:4], keys[:8], keys):
        page.goto(f"{address}compare/?{urlencode({'group': groups, 'title-curves': LONG}, doseq=True)}")
        expect(page.locator("[data-chart=curves] .legendtext")).to_have_count(len(groups))
        check_fit_to_print(exported(page, "curves"), reader, len(groups))
        check_fit_to_print(exported(page, "distributions"), reader)
