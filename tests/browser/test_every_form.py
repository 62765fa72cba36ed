"""Every form, through a reload, Back, an ended sign-in and a double click."""

import re
from collections import Counter
from urllib.parse import urlsplit

import pytest
from django.urls import resolve
from playwright.sync_api import expect

from tests.browser.actions import button
from tests.browser.every_form import FORMS, PASSWORD, invitation, query, queued
from tests.processes import CHECKOUT, Lab, Visitor, WorkerApart, wait_until

ACTED_ON = {
    "experiments_experiment": "id, name, notes, status, results_version",
    "experiments_sharelink": "*",
    "accounts_invitation": "*",
    "accounts_apitoken": "*",
    "accounts_allowance": "*",
    "course_assignment": "*",
    "course_handin": "id",
    "auth_user": "username, password, is_active",
}


def test_no_form_is_left_out():
    templates, found = CHECKOUT / "templates", Counter()
    for path in templates.rglob("*.html"):
        posting = re.findall(
            r"""<form[^>]*(?:method=.?post|hx-post)|formmethod=.?post|formaction""", path.read_text(), re.I
        )
        found[path.relative_to(templates).with_suffix("").as_posix()] = len(posting)
    assert +found == Counter(form.template for form in FORMS)


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with Lab(home := tmp_path_factory.mktemp("lab"), workers=0) as lab:
        lab.post("/account/", new_password1=PASSWORD, new_password2=PASSWORD)
        for name in "ada", "bob":
            Visitor(lab.url, join := invitation(lab)).post(
                join, username=name, password1=PASSWORD, password2=PASSWORD
            )
        lab.finished = [queued(lab) for _ in range(5)]
        with WorkerApart(home):
            for address in lab.finished:
                lab.wait_for(address)
        lab.archive = {
            "name": "a.zip",
            "mimeType": "application/zip",
            "buffer": lab.get(f"{address}archive.zip"),
        }
        yield lab


def stored(lab, with_sessions=False):
    tables = ACTED_ON | ({"django_session": "session_key"} if with_sessions else {})
    return [query(lab, f"SELECT {columns} FROM {table} ORDER BY 1") for table, columns in tables.items()]


def sign_in(page, user):
    page.locator("[name=username]").fill(user)
    page.locator("[name=password]").fill(PASSWORD)
    with page.expect_navigation():
        button(page, "Sign in").click()


def click_twice(page, target, between):
    """The second click comes while the answer to the first is on its way, as in a slow double click."""
    network, held = page.context.new_cdp_session(page), []

    def hold_the_first(paused):
        held.append(paused)
        if len(held) > 1:
            network.send("Fetch.continueRequest", {"requestId": paused["requestId"]})

    network.on("Fetch.requestPaused", hold_the_first)
    network.send("Fetch.enable", {"patterns": [{"resourceType": "Document", "requestStage": "Response"}]})
    target.hover()
    page.mouse.down(), page.mouse.up()
    wait_until(lambda: page.wait_for_timeout(20) or held)
    between()
    with page.expect_event("load"):
        page.mouse.down(), page.mouse.up()
    network.detach()
    assert [paused["request"]["method"] for paused in held[:2]] == ["POST", "POST"]
    assert [paused["responseStatusCode"] for paused in held[:2]] == [302, 302]
    assert held[-1]["responseStatusCode"] == 200


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS, ids=lambda form: f"{form.route}: {form.button}")
def test_a_form_acts_once_and_loses_nothing(new_visitor, lab, form):
    page, posted = new_visitor(), []
    if form.user:
        page.goto("/sign-in/")
        sign_in(page, form.user)
    page.goto(form.page(lab))
    page.on("request", lambda request: request.method == "POST" and posted.append(urlsplit(request.url).path))
    address, before = urlsplit(page.url).path, stored(lab)
    send = button(page, form.button).last
    secret = {name for name in form.typed if "password" in name}
    kept = form.typed.keys() - secret - {"archive"} if form.user else set()

    def fill(names):
        page.wait_for_load_state()
        if form.opener and not page.locator("dialog[open]").count():
            button(page, form.opener).last.click()
        for name in names:
            field = page.locator(f"[name={name}]:visible")
            field.set_input_files(lab.archive) if name == "archive" else field.fill(form.typed[name])

    def nothing_is_lost_or_done():
        assert urlsplit(page.url).path == address and stored(lab) == before
        for name in kept | secret:
            expect(page.locator(f"[name={name}]:visible")).to_have_value(form.typed[name] * (name in kept))
        assert PASSWORD not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
        fill(form.typed.keys() - kept)

    fill(form.typed)
    page.reload()
    nothing_is_lost_or_done()
    page.goto("/records/")
    page.go_back()
    nothing_is_lost_or_done()

    if form.route != "sign-out":  # Which has then nothing left to do.
        if form.user:
            page.context.clear_cookies(name=re.compile("session"))
        else:  # As a sign-in or sign-out in another tab would.
            (csrf,) = (cookie for cookie in page.context.cookies() if "csrf" in cookie["name"])
            page.context.add_cookies([csrf | {"value": "a" * 32}])
        with page.expect_navigation():
            send.click()
        if form.user:
            sign_in(page, form.user)
        nothing_is_lost_or_done()

    posted.clear()
    states = [stored(lab, with_sessions=True)]
    if form.opener == "Share":  # It is answered within the page.
        send.dblclick()
        expect(send).to_be_hidden()
        states.append(stored(lab, with_sessions=True))
        assert abs(len(states[1][1]) - len(states[0][1])) == 1
    else:
        click_twice(page, send, lambda: states.append(stored(lab, with_sessions=True)))
    assert form.route in {resolve(path).url_name for path in posted}
    assert states[0] != states[1] == stored(lab, with_sessions=True)
    expect(page.locator(".notice.error[role=alert], .notice.warning")).to_have_count(0)
    expect(page.get_by_role("link", name="Account", exact=True)).to_have_count(int(form.route != "sign-out"))

    assert page.reload().request.method == "GET"
    page.go_back()
    expect(page.get_by_role("banner")).to_be_visible()
    assert stored(lab) == states[1][:-1]
