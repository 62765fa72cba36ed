"""Follow every link from the home page, and examine one page of each kind in each experiment."""

import re
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import resolve

from tests.browser.actions import button, launch
from tests.processes import wait_until

TARTARUS = "preset=teller-quick&replicates=2&generations=3&population=30"
MAZES = "preset=portegys-quick&rooms=5&discovery.mazes=2&discovery.candidates=20"
REFUSED = ["/experiments/0/", "/experiments/new/?population=none", "/experiments/compare/"]
LINKS = "() => [...document.querySelectorAll('a[href]:not([download])')].map(a => a.getAttribute('href'))"


def kind_of(path):
    """None for what is not a page."""
    if not path.endswith("/"):
        return None
    experiment = re.match(r"/experiments/\d+(/conditions)?|/shared|", path)[0]
    return resolve(path).view_name, experiment


def pages_from(page, *starts):
    """Open each kind of page that links lead to, other than those of experiments not among the starts."""
    seen, waiting = {kind_of(urlsplit(start).path) for start in starts}, list(starts)
    while waiting:
        address = waiting.pop(0)
        page.goto(address)
        yield address
        for href in page.evaluate(LINKS):
            path = urlsplit(href).path
            foreign = re.match(r"/experiments/\d", path) and not path.startswith(tuple(starts[1:]))
            if path.startswith("/") and (kind := kind_of(path)) and kind not in seen and not foreign:
                seen.add(kind)
                waiting.append(href)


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
def test_no_page_has_a_script_error_or_a_serious_barrier_or_is_wider_than_a_phone(page, new_visitor):
    experiments = [
        urlsplit(launch(page, query)).path for query in (TARTARUS, f"{TARTARUS}&boards=4,8", MAZES)
    ]
    button(page, "Share").click()
    button(page, "Make a link to the experiment").click()
    shared = page.get_by_label("The whole experiment").input_value()
    found = {address: list(findings(page)) for address in pages_from(page, "/", *experiments, *REFUSED)}
    guest = new_visitor()
    for address in ("/", "/sign-in/", shared):
        guest.goto(address)
        found[f"{address} signed out"] = list(findings(guest))
    assert len(found) > 25
    assert {address: faults for address, faults in found.items() if faults} == {}
