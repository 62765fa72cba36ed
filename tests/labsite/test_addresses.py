"""The lab's public address, and its path. tests/browser/test_under_a_path.py uses a real proxy."""

import logging
from urllib.request import ProxyHandler, build_opener

import pytest
from django.test import Client
from django.test.utils import override_script_prefix

from engine.errors import InputError
from labsite.addresses import read_public_url
from labsite.logs import Discreet
from tests.bare_paths import bare_paths
from tests.processes import CHECKOUT, Lab, free_port, lab_command

SOURCES = [
    file
    for pattern in ("labsite/**/*.py", "templates/**/*.html", "static/**/*.js", "static/**/*.css")
    for file in CHECKOUT.glob(pattern)
]


def found_in_sources(find):
    return {str(file.relative_to(CHECKOUT)) for file in SOURCES if find(file.read_text())}


def test_no_source_spells_out_a_path():
    """Use reverse, {% url %} and {% static %}. These two match `path_info`, which lacks the lab's path."""
    assert found_in_sources(bare_paths) == {"labsite/middleware.py", "labsite/settings.py"}


def test_no_message_assumes_a_checkout():
    """Use COMMAND or {% lab_command %}, since an installed lab has no ./lab."""
    assert found_in_sources(lambda text: "./lab" in text) == {
        "labsite/installation.py",
        "labsite/cli/__init__.py",
    }


@pytest.mark.parametrize(
    "line",
    [
        '<a href="/">',
        '<a href="/{{ scope.path }}/">',
        '<form hx-post="/elsewhere/">',
        'return redirect(f"/{scope.root}/")',
        'link = f"/experiments/{number}/"',
        "await fetchJson(`/play/?board=1`)",
        'address.pathname === "/sign-in/"',
        "document.cookie = `sent=; path=/; max-age=0`",
        "background: url(/static/icon.svg)",
    ],
)
def test_the_search_for_paths_finds(line):
    assert bare_paths(line)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("", ""),
        ("https://lab.example.org/", "https://lab.example.org"),
        (" HTTPS://Dept.Example.org:443/Labs/mnemolab/\r\n", "https://dept.example.org/Labs/mnemolab"),
        ("http://[::1]:8888/proxy/8000", "http://[::1]:8888/proxy/8000"),
        ("https://example.org/user/ada@example.org/x", "https://example.org/user/ada@example.org/x"),
        ("https://example.org/~zoë/my lab", "https://example.org/~zo%C3%AB/my%20lab"),
        ("https://example.org/~zo%C3%AB", "https://example.org/~zo%C3%AB"),
    ],
)
def test_the_address_is_read_as_a_browser_writes_it(typed, read):
    assert read_public_url(typed).geturl() == read


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("example.org/lab", "begin with http"),
        ("/user/ada/proxy/8000", "begin with http"),
        ("https:///lab", "host name or port"),
        ("https://example.org:port/lab", "host name or port"),
        ("https://example.org:99999", "host name or port"),
        ("https://[::1/lab", "IPv6"),
        ("https://ada:secret@example.org", "password"),
        ("https://example.org/lab?token=secret", "goes on with"),
        ("https://example.org/lab#top", "goes on with"),
        ("https://example.org//lab", "empty"),
        ("https://example.org/labs/../lab", "dots"),
        ("https://example.org/a;b", "only letters"),
        ("https://example.org/user/{name}", "only letters"),
        ("https://example.org/a%2Fb", "write it as /a/b"),
        ("https://example.org/ada%40example.org", "write it as /ada@example.org"),
    ],
)
def test_a_bad_address_is_refused_with_its_cause(typed, cause):
    with pytest.raises(InputError, match=f"MNEMOLAB_URL.*{cause}") as refusal:
        read_public_url(typed)
    assert "secret" not in str(refusal.value)


@pytest.fixture
def under_a_path(settings):
    settings.PUBLIC_URL = "http://testserver/labs/one"
    settings.PUBLIC_PATH = settings.FORCE_SCRIPT_NAME = "/labs/one"
    with override_script_prefix("/labs/one/"):
        yield settings.PUBLIC_URL


def test_cookies_keep_to_the_path_and_redirects_are_whole(under_a_path, signed_in, settings):
    answers = [
        signed_in.post(route) for route in ("/account/tokens/", "/account/tokens/1/revoke/", "/sign-out/")
    ]
    cookies = [cookie for answer in answers for cookie in answer.cookies.values()]
    assert len({cookie.key for cookie in cookies}) >= 3
    assert {(cookie["path"], cookie.key.startswith(settings.COOKIE_PREFIX)) for cookie in cookies} == {
        ("/labs/one", True)
    }
    assert answers[0]["Location"] == f"{under_a_path}/account/"


@pytest.mark.parametrize(("page", "back"), [("/labs/one/records/", "/records/"), ("/labs/one-more/", "/")])
def test_signing_in_leads_back_to_a_page_of_this_lab_only(under_a_path, signed_in, page, back):
    assert signed_in.get("/sign-in/", {"next": page})["Location"] == under_a_path + back
    ended = Client().post("/presets/teller/launch/", headers={"Referer": f"http://testserver{page}"})
    assert ended["Location"] == f"{under_a_path}/sign-in/?next=/labs/one{back}"


def test_the_log_hides_a_token_under_a_path_that_looks_like_a_route():
    record = logging.makeLogRecord({"msg": "Internal Server Error: /shared/shared/secret/"})
    assert "secret" not in Discreet().format(record)


@pytest.mark.slow
def test_a_proxy_may_take_the_path_off_or_leave_it_on(tmp_path):
    port, path = free_port(), "/user/zo%C3%AB@example.org/proxy/8000"
    env = {"MNEMOLAB_URL": f"http://127.0.0.1:{port}{path}/"}
    with Lab(tmp_path, workers=0, port=port, **env) as lab:
        assert lab.status(lab.post("/presets/teller-quick/launch/")) == "queued"
        for route in ("/", "/healthz", "/static/site.js", "/guide/tartarus/"):
            with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{route}") as stripped:
                assert stripped.url.endswith(f"{port}{route}")
                assert bare_paths(stripped.read().decode(), path) == []
            assert bare_paths(lab.get(route).decode(), path) == []
        link = lab_command("link", MNEMOLAB_HOME=str(tmp_path), **env).stdout
        assert link.startswith(f"http://127.0.0.1:{port}{path}/sign-in/?token=")
