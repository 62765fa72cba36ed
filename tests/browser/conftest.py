import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import missing
from tests.processes import Lab

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# htmx logs both for an estimate that a newer one replaces. A failed request logs a third, which counts.
SUPERSEDED = ("htmx:afterRequest", "htmx:sendAbort")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("MNEMOLAB_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        missing("Chromium (on PATH or in MNEMOLAB_BROWSER)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="package")
def lab(browser, tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def faults():
    """Script errors, and requests that leave the lab. Any that is left here fails the test."""
    yield (found := [])
    assert found == []


@pytest.fixture
def new_visitor(browser, lab, faults):
    """Makes signed-out pages."""
    contexts = []

    def note_error(message):
        if message.text.startswith(SUPERSEDED):
            return
        # A refused page is logged as an error too; tests assert those themselves.
        if message.type == "error" and not (
            "status of 4" in message.text and "/static/" not in message.location["url"]
        ):
            faults.append(message.text)

    def make(**options):
        contexts.append(context := browser.new_context(base_url=lab.url, **options))
        context.on("console", note_error)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("request", lambda r: r.url.startswith((lab.url, "blob:", "data:")) or faults.append(r.url))
        return context.new_page()

    yield make
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_visitor, lab):
    """The owner's page, at the home page."""
    page = new_visitor()
    page.goto(lab.sign_in_link)
    return page
