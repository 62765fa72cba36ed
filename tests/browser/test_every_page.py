"""Follow every link from the home page, and examine one page of each kind in each experiment."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.actions import button, launch
from tests.browser.crawling import pages_from
from tests.classes import TERMS, final_results, hand_in_together
from tests.processes import wait_until

TARTARUS = "preset=teller-quick&replicates=2&generations=3&population=30"
MAZES = "preset=portegys-quick&rooms=5&discovery.mazes=2&discovery.candidates=20"
REFUSED = ["/experiments/0/", "/experiments/new/?population=none", "/experiments/compare/"]


def findings(page):
    for scheme, width, rules in (("light", 1280, {}), ("dark", 375, {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        for found in Axe().run(page, options={"resultTypes": ["violations"]} | rules).response["violations"]:
            if found["impact"] in ("serious", "critical"):
                yield f"{found['id']} ({scheme}): {found['nodes'][0]['html'][:200]}"
    wait_until(lambda: page.evaluate("document.documentElement.scrollWidth <= innerWidth"), 10)
    page.emulate_media(color_scheme="light")
    page.set_viewport_size({"width": 1280, "height": 800})


@pytest.mark.slow
def test_no_page_has_a_script_error_or_a_serious_barrier_or_is_wider_than_a_phone(page, new_visitor, lab):
    assignment = lab.post("/assignments/new/", deadline="2999-01-01T12:00", **TERMS)
    hand_in_together([lab], assignment, ["(main 0)"])
    final_results(lab, assignment)
    experiments = [
        urlsplit(launch(page, query)).path for query in (TARTARUS, f"{TARTARUS}&boards=4,8", MAZES)
    ]
    button(page, "Share").click()
    button(page, "Make a link to the experiment").click()
    shared = page.get_by_label("The whole experiment").input_value()
    found = {address: list(findings(page)) for address in pages_from(page, "/", *experiments, *REFUSED)}
    page.goto("/")
    lab.post(f"{assignment}delete/")  # Other tests share this lab.
    guest = new_visitor()
    for address in ("/", "/sign-in/", shared):
        guest.goto(address)
        found[f"{address} signed out"] = list(findings(guest))
    assert len(found) > 25
    assert {address: faults for address, faults in found.items() if faults} == {}
