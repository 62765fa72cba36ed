"""What a visitor does on many pages."""

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def downloaded(page, target):
    with page.expect_download() as download:
        target.click()
    return download.value.path()


def launch(page, query):
    """Launch the form that this query fills in, wait for the end, and return the experiment's address."""
    page.goto(f"/experiments/new/?{query}")
    button(page, "Launch").click()
    wait_until_done(page)
    return page.url


def wait_until_done(page):
    expect(page.locator("#progress .status")).to_have_text("Done")


def open_new_experiment(page):
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Experiments").click()
    link(page, "New experiment").click()
