"""A lab behind nginx with TLS, under a path. The `faults` fixture fails on any request outside that path."""

import json
from io import BytesIO
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.bare_paths import bare_paths
from tests.browser.actions import button, link
from tests.browser.crawling import kind_of, pages_from
from tests.browser.every_form import TERMS
from tests.labsite.conftest import TINY, TINY_MAZES
from tests.labsite.experiments.test_access import ARENA
from tests.processes import wait_until
from tests.services import LAB_PATH, published_lab

pytestmark = pytest.mark.slow
REFUSED = ["/experiments/0/", "/experiments/new/?population=none", "/experiments/compare/"]
PROGRAM = "textarea[name=text]"


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with published_lab(tmp_path_factory.mktemp("published"), workers=1) as lab:
        yield lab


@pytest.fixture(scope="module")
def experiments(lab):
    made = [lab.launch(config) for config in (TINY, TINY | {"boards": [4, 8]}, TINY_MAZES, ARENA)]
    made.append(lab.post("/workbench/", text="(main 0)", action="keep").partition("runs/")[0])
    for experiment in made:
        lab.wait_for(experiment)
    return made


def test_no_page_leads_out_of_the_path(page, new_visitor, lab, experiments):
    def strays(page, *starts):
        return {at: bare_paths(page.content(), LAB_PATH) for at in pages_from(page, *starts, under=LAB_PATH)}

    lab.post(f"{experiments[0]}share/")
    page.goto(experiments[0])
    button(page, "Share").click()
    shared = page.get_by_label("The whole experiment").input_value().removeprefix(lab.url)
    lab.post("/class/invitations/")
    page.goto("/class/")
    invitation = page.get_by_label("Invitation, until").input_value().removeprefix(lab.url)
    assert shared.startswith("/shared/") and invitation.startswith("/join/")

    assignment = lab.post("/assignments/new/", **TERMS | {"world": "tmaze"})
    wait_until(lambda: b"/baselines/" in lab.get(assignment), pause=0.5)

    found = strays(page, "/", *experiments, *REFUSED)
    found |= strays(new_visitor(), "/sign-in/", shared, invitation)
    kinds = {kind_of(urlsplit(address).path)[0] for address in found}
    assert kinds >= {
        "baseline",
        "run",
        "individual",
        "maze-replay",
        "cell",
        "analysed-agent",
        "compare",
        "play",
        "account",
    }
    assert {address: paths for address, paths in found.items() if paths} == {}


def test_a_view_is_shared_and_an_agent_is_copied(page, new_visitor, lab, experiments):
    page.goto(f"{experiments[1]}conditions/2/runs/memory-1/generations/2/?step=17")
    button(page, "Share").click()
    button(page, "Make a link to the run").click()
    guest = new_visitor()
    guest.goto(page.get_by_label("Only the run").input_value())
    expect(guest.get_by_role("heading", level=1)).to_have_text("The best of generation 2")
    expect(guest.locator("#clock")).to_have_text("Step 17 of 80")
    page.keyboard.press("Escape")
    button(page, "Edit a copy").click()
    agent = lab.get(f"{experiments[1]}conditions/2/runs/memory-1/generations/2/?part=file").decode()
    expect(page.locator(PROGRAM)).to_have_value(agent)


def test_what_the_browser_keeps_stays_apart_from_a_neighbours(page, lab):
    neighbours = {"draft /workbench/": json.dumps({"address": "/workbench/", "author": "x"}), "theme": "dark"}
    page.evaluate("values => Object.assign(localStorage, values)", neighbours)
    page.goto("/workbench/")
    expect(page.locator("html")).not_to_have_attribute("data-theme", "dark")
    page.locator("[data-theme-switch]").click()
    page.locator(PROGRAM).fill("(main 1)")
    page.reload()
    expect(page.locator(PROGRAM)).to_have_value("(main 1)")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    stored = page.evaluate("({ ...localStorage })")
    assert {key: value for key, value in stored.items() if LAB_PATH not in key} == neighbours
    assert {(cookie["path"], cookie["secure"]) for cookie in page.context.cookies()} == {(LAB_PATH, True)}
    assert "strict-transport-security" not in page.goto("/records/").headers


def test_a_sent_form_is_forgotten_and_an_ended_sign_in_is_noticed(page, lab):
    page.goto("/account/")
    page.locator("[name=name]").fill("Notebook")
    button(page, "Make a token").click()
    expect(page.get_by_text("Notebook")).to_be_visible()
    page.wait_for_load_state()
    expect(page.locator("[name=name]")).not_to_have_value("Notebook")
    assert [cookie for cookie in page.context.cookies() if cookie["name"].endswith("_sent")] == []

    page.goto("/workbench/")
    page.context.clear_cookies(name=next(c["name"] for c in page.context.cookies() if "session" in c["name"]))
    page.locator(PROGRAM).fill("(main 2)")
    link(page, "Open it again").click()
    expect(page).to_have_url(f"{lab.url}/sign-in/?next={LAB_PATH}/workbench/")
    expect(page.get_by_text(f"link {lab.url}")).to_be_visible()


def test_the_api_describes_itself_and_answers_under_the_path(page, lab, experiments):
    page.goto("/api/docs")
    expect(page.locator(f"[data-path='{LAB_PATH}/api/presets']")).to_be_visible()
    address, headers = f"{lab.url}/api{experiments[0][:-1]}", {"Authorization": f"Bearer {lab.token}"}
    assert page.request.get(address, headers=headers).json()["url"] == lab.url + experiments[0]
    archive = ZipFile(BytesIO(page.request.get(f"{address}/archive.zip", headers=headers).body()))
    assert LAB_PATH.encode() not in archive.read("report.html")


def test_the_proxy_lets_through_what_the_lab_allows(page, lab):
    assert lab.get("/healthz") == b"ok\n"
    assert page.request.get(lab.url).url == f"{lab.url}/"
    assert lab.get(f"/workbench/?name={'n' * 200_000}")
    assert lab.post("/workbench/", text=f"(main 0)\n;{'-' * 2_000_000}", example="teller-reactive")


def test_a_proxys_own_sign_in_page_is_not_taken_for_an_answer(page, lab, faults):
    (other_site := lab.home.parent / "html").mkdir()  # Where nginx looks for the rest of the host.
    (other_site / "login.html").write_text("<h1>The hub</h1>")
    page.goto("/workbench/")
    page.route("**/workbench/", lambda route: route.fulfill(status=302, headers={"Location": "/login.html"}))
    page.locator(PROGRAM).fill("(main 1)")
    expect(link(page, "Open it again")).to_be_visible()
    assert {urlsplit(address).path for address in faults} == {"/login.html"}
    page.close()
    faults.clear()
