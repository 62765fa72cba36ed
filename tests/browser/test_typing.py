"""What is typed is not lost, and what a page says of it is true."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, launch, link, open_new_experiment, wait_until_done

PUSHER = "; It only pushes.\n(main 0)"
QUICK = "preset=teller-quick&agents=memory&replicates=1&generations=2&population=20"


def program(page):
    return page.get_by_label("Program, or a controller's JSON")


def setting(page, name):
    return page.get_by_label(name, exact=True)


def leave_and_come_back(page):
    link(page, "Queue").click()
    page.go_back()


def test_the_workbench_keeps_its_text_and_scores_it(page):
    page.goto("/workbench/")
    program(page).fill(PUSHER)
    for interrupt in page.reload, lambda: leave_and_come_back(page), link(page, "Workbench").click:
        interrupt()
        expect(program(page)).to_have_value(PUSHER)
        expect(page.locator("#verdict")).to_contain_text("1 node.")
    button(page, "Discard the changes").click()
    expect(program(page)).to_have_value(re.compile("Cell 0 flips"))


@pytest.mark.slow
def test_the_form_keeps_its_values_with_their_estimate_and_link_until_it_is_launched(page):
    page.goto(f"/experiments/new/?{QUICK}")
    setting(page, "Replicates").fill("2")
    setting(page, "Reactive").check()

    def launch_and_come_back():
        button(page, "Launch").click()
        wait_until_done(page)
        page.go_back()

    for interrupt in lambda: leave_and_come_back(page), launch_and_come_back:
        interrupt()
        expect(page.locator("#estimate")).to_contain_text("4 runs")
        expect(page.locator("#form-link")).to_have_value(re.compile("agents=reactive.*replicates=2"))
    page.goto(f"/experiments/new/?{QUICK}")
    expect(setting(page, "Replicates")).to_have_value("1")


def test_wrong_fields_are_marked_until_they_are_mended(page):
    page.goto(f"/experiments/new/?{QUICK}&elites=x")
    setting(page, "Boards").fill("1,500")
    expect(page.locator("[aria-invalid]")).to_have_count(2)
    expect(page.locator("#help-boards")).to_contain_text("write 1500 for the number")
    setting(page, "Elites").fill("1")
    expect(page.locator("[aria-invalid]")).to_have_count(1)
    expect(page.locator("#help-elites .problem")).to_be_hidden()


@pytest.mark.slow
def test_a_refused_form_is_kept_and_one_begun_elsewhere_is_offered(page):
    page.goto(f"/experiments/new/?{QUICK}")
    setting(page, "Name").fill("Half done")
    setting(page, "Replicates").fill("many")
    button(page, "Launch").click()
    open_new_experiment(page)
    link(page, "Half done").click()
    expect(setting(page, "Replicates")).to_have_value("many")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("address", "label", "wrong", "send"),
    [
        (f"/experiments/new/?{QUICK}", "Replicates", "many", "Launch"),
        ("/assignments/new/?title=Late", "Deadline", "2020-01-01T10:00", "Set the assignment"),
    ],
)
def test_back_and_reload_open_a_refused_form_without_sending_it(page, address, label, wrong, send):
    for interrupt in page.reload, lambda: leave_and_come_back(page):
        page.goto(address)
        setting(page, label).fill(wrong)
        with page.expect_navigation() as refusal:
            button(page, send).click()
        assert refusal.value.status == 422
        interrupt()
        expect(page.locator("body")).to_have_attribute("data-method", "GET")
        expect(setting(page, label)).to_have_value(wrong)


@pytest.mark.slow
def test_notes_are_not_cut_short_and_a_closed_dialog_stays_closed(page):
    launch(page, QUICK)
    button(page, "Name and notes").click()
    setting(page, "Notes").fill("n" * 20_001)
    assert "limit is 20,000" in setting(page, "Notes").evaluate("notes => notes.validationMessage")
    page.keyboard.press("Escape")
    expect(setting(page, "Notes")).to_be_hidden()
    page.reload()
    button(page, "Name and notes").click()
    expect(setting(page, "Notes")).to_have_value("n" * 20_001)
    setting(page, "Notes").fill(notes := ("word " * 999 + "word\n") * 3 + "word " * 999 + "end.!")
    button(page, "Save").click()
    expect(page.locator("main .notice", has_text="end.!")).to_be_visible()
    page.reload()
    assert setting(page, "Notes").input_value() == notes
    expect(page.locator("dialog[open], .notice.draft")).to_have_count(0)


@pytest.mark.slow
def test_the_next_person_at_the_browser_sees_no_draft(page):
    page.goto("/class/")
    if button(page, "Make an invitation link").is_visible():
        button(page, "Make an invitation link").click()
    invitation = page.get_by_label("Invitation, until").input_value()
    page.goto("/workbench/")
    program(page).fill(PUSHER)
    page.goto("/account/")
    page.locator("[type=password]").first.fill("never to be kept")
    stored = "JSON.stringify([localStorage, sessionStorage])"
    assert "only pushes" in page.evaluate(stored) and "never to be kept" not in page.evaluate(stored)
    button(page, "Sign out").click()
    page.goto(invitation)
    page.locator("[name=username]").fill("next-in-line")
    for field in page.locator("[type=password]").all():
        field.fill("six boxes, eighty steps")
    button(page, "Make my account").click()
    link(page, "Workbench").click()
    expect(program(page)).to_have_value(re.compile("Cell 0 flips"))
    assert "only pushes" not in page.evaluate(stored)


@pytest.mark.slow
def test_typing_after_the_sign_in_ended_is_kept(page, lab):
    page.goto("/workbench/")
    page.context.clear_cookies()
    program(page).fill(PUSHER)
    link(page, "Open it again").click()
    expect(page).to_have_url(re.compile("/sign-in/"))
    page.goto(f"{lab.sign_in_link}&next=/workbench/")
    expect(program(page)).to_have_value(PUSHER)


@pytest.mark.slow
def test_on_a_phone_the_workbenchs_fault_is_in_sight(new_visitor, lab):
    page = new_visitor(viewport={"width": 375, "height": 600})
    page.goto(f"{lab.sign_in_link}&next=/workbench/")
    program(page).fill("(main Wrote)")
    expect(page.locator("#verdict .error")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
@pytest.mark.parametrize("fail", [lambda route: route.abort(), lambda route: route.fulfill(status=503)])
def test_live_parts_catch_up_after_a_cut(page, faults, fail):
    def through_a_cut(act):
        page.route(
            "**/*",
            lambda route: (
                fail(route) if route.request.resource_type in ("xhr", "fetch") else route.continue_()
            ),
        )
        act()
        expect(page.locator("#offline")).to_be_visible()
        page.unroute("**/*")
        expect(page.locator("#offline")).to_be_hidden()

    page.goto("/workbench/")
    through_a_cut(lambda: program(page).fill(PUSHER))
    expect(page.locator("#verdict:not([aria-busy])")).to_contain_text("1 node.")
    through_a_cut(button(page, "Keep, replay and analyse").click)
    expect(page.locator("#analysis")).to_contain_text("Does it model its world?")
    through_a_cut(page.get_by_text("Simplified", exact=True).click)
    expect(page.get_by_label("The simplified program")).to_contain_text("(main")
    page.goto(f"/experiments/new/?{QUICK}")
    through_a_cut(lambda: setting(page, "Replicates").fill("3"))
    expect(page.locator("#estimate")).to_contain_text("3 runs")
    through_a_cut(lambda: page.goto("/play/"))
    expect(page.locator("#said")).to_contain_text("80 moves left")
    faults[:] = [fault for fault in faults if not re.search("ERR_FAILED|503|htmx:", fault)]


@pytest.mark.slow
def test_a_list_of_what_is_running_drops_what_has_stopped_and_keeps_its_ticks(page):
    addresses = []
    for name in "Stops", "Goes on":
        page.goto(f"/experiments/new/?{QUICK}&generations=10000&population=800&name={name}")
        button(page, "Launch").click()
        expect(page.locator("#progress .status")).to_contain_text("Running")
        addresses.append(page.url)
    other = page.context.new_page()
    page.goto("/experiments/?status=running")
    page.get_by_label("Compare Goes on").check()
    for address, name in zip(addresses, ("Stops", "Goes on"), strict=True):
        expect(page.get_by_label("Compare Goes on")).to_be_checked()
        other.goto(address)
        button(other, "Cancel").click()
        page.bring_to_front()
        expect(link(page, name)).to_have_count(0)
