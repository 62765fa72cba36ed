import os
import shutil
from contextlib import suppress
from functools import wraps
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, Locator, expect, sync_playwright

from tests.conftest import missing
from tests.processes import Lab

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# htmx logs both for an estimate that a newer one replaces. A failed request logs a third, which counts.
SUPERSEDED = ("htmx:afterRequest", "htmx:sendAbort")
PATIENCE_MS = 120_000  # For a slow or busy machine.
expect.set_options(timeout=PATIENCE_MS)


def once_loaded(action):
    """Playwright acts as soon as an element is drawn, while scripts may yet come and move it."""

    @wraps(action)
    def act(locator, *arguments, **options):
        locator.wait_for(state="attached", timeout=PATIENCE_MS)
        expect(locator.page.locator(":root")).to_have_js_property("ownerDocument.readyState", "complete")
        return action(locator, *arguments, **options)

    return act


for name in ("click", "dblclick", "tap", "fill", "press", "check", "uncheck", "select_option"):
    setattr(Locator, name, once_loaded(getattr(Locator, name)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A failure's report says what was on the screen, for those who have only the log."""
    report = yield
    if report.failed and (page := getattr(item, "funcargs", {}).get("page")):
        with suppress(Error):
            shown = page.locator("main").aria_snapshot(timeout=5000)
            dialogs = page.locator("dialog[open]").all_inner_texts()
            report.sections.append(("The page", f"{shown[:1500]}\n{page.url}\nOpen dialogs: {dialogs}"))
    return report


def within(lab, address):
    """Tests name a page by its route, whatever path the lab is under."""
    is_route = address.startswith("/") and not address.startswith(f"{urlsplit(lab.url).path}/")
    return lab.url + address if is_route else address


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
        options |= {"base_url": lab.url, "ignore_https_errors": bool(lab.certificate)}
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note_error)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("request", lambda r: r.url.startswith((lab.url, "blob:", "data:")) or faults.append(r.url))
        page = context.new_page()
        page.goto = lambda address, go=page.goto, **options: go(within(lab, address), **options)
        return page

    yield make
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_visitor, lab):
    """The owner's page, at the home page."""
    page = new_visitor()
    page.goto(lab.sign_in_link)
    return page
