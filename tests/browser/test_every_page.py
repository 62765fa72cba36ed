"""Follow every link from the home page, and examine one page of each kind, at work and at rest."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.actions import button, launch, wait_until_done
from tests.browser.crawling import pages_from
from tests.browser.every_form import query
from tests.classes import TERMS, final_results, hand_in_together
from tests.processes import wait_until

pytestmark = pytest.mark.slow
TARTARUS = "preset=teller-quick&replicates=2&generations=3&population=30"
MAZES = "preset=portegys-quick&rooms=5&discovery.mazes=2&discovery.candidates=20&unseen=3"
ARENA = "preset=arena-quick&worlds=nback&learners=gp&replicates=2&gp.generations=2&gp.population=30"
ENDLESS = "preset=teller-quick&replicates=50&generations=2000&population=300&agents=memory"
REFUSED = ["/experiments/0/", "/experiments/new/?population=none", "/experiments/compare/"]
OTHER_VIEWS = [
    "/experiments/?search=nothing+is+called+this",
    "/experiments/new/?preset=arena",
    "/experiments/new/?preset=portegys",
    "/guide/metamazes/",
    "/guide/arena/",
    "/records/?world=simon",
    "/workbench/?world=dilemma",
    "/workbench/?world=nback&nback.back=none",
    "/play/?world=counting",
]
# The page itself, and the tables that state its results. Others, such as a timeline, may scroll.
TOO_WIDE = """() => [...document.querySelectorAll("html, #summary-table, .scrolls:has(.stacks)")]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.id || box.tagName)"""


def findings(page):
    for scheme, width, rules in (("light", 1280, {}), ("dark", 375, {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        for found in Axe().run(page, options={"resultTypes": ["violations"]} | rules).response["violations"]:
            if found["impact"] in ("serious", "critical"):
                yield f"{found['id']} ({scheme}): {found['nodes'][0]['html'][:200]}"
    try:
        wait_until(lambda: not page.evaluate(TOO_WIDE), 30)  # Figures take a moment to shrink.
    except AssertionError:
        yield f"wider than a phone: {page.evaluate(TOO_WIDE)}"
    page.emulate_media(color_scheme="light")
    page.set_viewport_size({"width": 1280, "height": 800})


def faults_of(page, addresses):
    found = {}
    for address in addresses:
        page.goto(address)
        found[address] = list(findings(page))
    return {address: faults for address, faults in found.items() if faults}


def test_no_page_has_a_script_error_or_a_serious_barrier_or_is_wider_than_a_phone(page, new_visitor, lab):
    assignment = lab.post("/assignments/new/", deadline="2999-01-01T12:00", **TERMS)
    hand_in_together([lab], assignment, ["(main 0)"])
    final_results(lab, assignment)
    queries = TARTARUS, f"{TARTARUS}&boards=4,8", ARENA, MAZES
    experiments = [urlsplit(launch(page, each)).path for each in queries]
    button(page, "Share").click()
    button(page, "Make a link to the experiment").click()
    shared = page.get_by_label("The whole experiment").input_value()
    found = {address: list(findings(page)) for address in pages_from(page, "/", *experiments, *REFUSED)}
    page.goto("about:blank")
    lab.post(f"{assignment}delete/")  # Other tests share this lab.
    assert len(found) > 30
    assert {address: faults for address, faults in found.items() if faults} == {}
    assert faults_of(new_visitor(), ["/", "/sign-in/", shared]) == {}


def test_nor_has_the_view_of_another_world_or_study(page):
    assert faults_of(page, OTHER_VIEWS) == {}


def test_nor_has_an_analysis(page):
    experiment = launch(page, f"{TARTARUS}&agents=memory&steps=10&memory_size=3")
    page.goto(f"{experiment}champions/")
    button(page, "Analyse 2 champions").click()
    wait_until_done(page)
    assert list(findings(page)) == []
    page.locator("#summary tbody a").first.click()
    expect(page.locator(".facts")).to_be_visible()
    assert list(findings(page)) == []


def test_nor_has_work_that_is_under_way_or_cancelled_or_has_failed(page, lab):
    page.goto(f"/experiments/new/?{ENDLESS}")
    button(page, "Launch").click()
    expect(page.locator("#progress .status")).to_contain_text("Running")
    experiment = urlsplit(page.url).path
    own = [experiment, f"{experiment}runs/memory-50/", "/experiments/"]
    # A hidden page does not refresh, so nothing is swapped while axe reads it.
    page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
    try:
        assert faults_of(page, [*own, "/status/"]) == {}
    finally:
        lab.post(f"{experiment}cancel/")
    assert faults_of(page, own[:1]) == {}
    wait_until(lambda: b"Dropping cancelled work" not in lab.get("/status/"))

    number, cause = experiment.split("/")[-2], "MemoryError: " + "cannot_allocate_" * 8
    query(lab, f"UPDATE experiments_experiment SET status = 'failed' WHERE id = {number}")
    failure = f"status = 'failed', error = '{cause}', waiting = 0"
    query(lab, f"UPDATE experiments_run SET {failure} WHERE experiment_id = {number} AND key = 'memory-50'")
    assert faults_of(page, [*own[1:], experiment]) == {}
    expect(page.locator("#progress")).to_contain_text(cause)
    expect(button(page, "Retry")).to_be_visible()
