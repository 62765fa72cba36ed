import html

from django.test import Client

from tests.labsite.conftest import body, work

WRITTEN = "; Pushes for ever.\r\n\r\n(main\r\n\t0)   ; Forward <always>"
STORED = "; Pushes for ever.\n\n(main\n\t0)   ; Forward <always>\n"


def keep(client, name):
    return client.post("/workbench/", {"text": WRITTEN, "name": name, "action": "keep"}).url


def test_a_kept_program_is_shown_downloaded_and_copied_as_it_was_written(signed_in):
    address = keep(signed_in, "Mine")
    page = signed_in.get(address).text
    assert STORED in html.unescape(page)
    assert body(signed_in.get(address, {"part": "file"})).decode() == STORED
    assert f'name="copy" value="{address}"' in page
    assert signed_in.get("/workbench/", {"copy": address}).context["text"] == STORED


def test_people_see_and_copy_only_their_own_agents(signed_in, member, finished):
    hers = Client()
    hers.force_login(member)
    address = keep(signed_in, "The owner's")
    keep(hers, "Hers")
    work()
    signed_in.post(f"{finished.get_absolute_url()}champions/analyse/")
    for client, name in (signed_in, "The owner's"), (hers, "Hers"):
        (kept,) = client.get("/workbench/").context["kept"]
        assert kept.name == name and kept.true_score > 0
    assert f'href="{address}"' in signed_in.get("/workbench/").text
    for page in address, "/account/", "/nowhere":
        assert hers.get("/workbench/", {"copy": page}).status_code == 404
