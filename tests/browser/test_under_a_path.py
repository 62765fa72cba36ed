"""A lab behind nginx with TLS, under a path. The `faults` fixture fails on any request outside that path."""

import pytest

from tests.browser.actions import button, launch
from tests.services import published_lab

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with published_lab(tmp_path_factory.mktemp("published"), workers=1) as lab:
        yield lab


def test_a_share_link_opens_signed_out(page, new_visitor, lab):
    assert launch(page, "preset=teller-quick&replicates=2&generations=3&population=30").startswith(lab.url)
    button(page, "Share").click()
    button(page, "Make a link to the experiment").click()
    shared = page.get_by_label("The whole experiment").input_value()
    assert shared.startswith(f"{lab.url}/shared/")
    assert new_visitor().goto(shared).ok
    assert lab.post("/presets/teller-quick/launch/") == "/experiments/2/"
