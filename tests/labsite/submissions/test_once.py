import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client

from labsite.accounts.models import Invitation
from labsite.experiments.models import Experiment
from labsite.submissions import once
from labsite.submissions.models import Submission
from tests.labsite.conftest import body
from tests.processes import Lab
from tests.services import postgresql

LAUNCH = "/presets/teller-quick/launch/"
PASSWORD = "six boxes, eighty steps"


def token_in(page):
    return {"csrfmiddlewaretoken": re.search(rb'csrfmiddlewaretoken" value="(\w+)', page)[1].decode()}


def form_on(client, page="/"):
    return token_in(client.get(page).content)


@pytest.fixture
def browser(owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    return client


def test_a_repeat_gets_the_first_answer_and_a_reloaded_page_launches_again(browser):
    form = form_on(browser)
    assert browser.post(LAUNCH, form).url == browser.post(LAUNCH, form).url
    assert Experiment.objects.count() == 1
    browser.post(LAUNCH, form_on(browser))
    assert Experiment.objects.count() == 2


def test_a_changed_form_is_a_new_submission(browser):
    form = form_on(browser)
    for name in "First", "Second", "First":
        browser.post("/workbench/", form | {"text": "(main 0)", "name": name, "action": "keep"})
    assert sorted(Experiment.objects.values_list("name", flat=True)) == ["First", "Second"]


def test_files_count_by_their_content(browser, finished):
    form, archives = form_on(browser), []
    for name in "First", "Second":
        Experiment.objects.update(name=name)
        archives.append(body(browser.get(f"{finished.get_absolute_url()}archive.zip")))
    for archive in archives * 2:
        browser.post("/experiments/import/", form | {"archive": SimpleUploadedFile("a.zip", archive)})
    assert Experiment.objects.exclude(pk=finished.pk).listed().count() == 2


@pytest.mark.parametrize("saw_the_first_answer", [False, True])
def test_joining_twice_makes_one_account_and_signs_it_in(db, saw_the_first_answer):
    client, page = Client(enforce_csrf_checks=True), Invitation.objects.create().get_absolute_url()
    form = form_on(client, page) | {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    before = client.cookies.output(header="", sep="\n")
    first = client.post(page, form)
    if not saw_the_first_answer:
        client.cookies = type(client.cookies)(before)
    assert client.post(page, form).url == first.url
    assert client.get("/account/").context["user"] == User.objects.get(username="ada")
    stored = repr(list(Submission.objects.values_list()))
    for secret in PASSWORD, client.cookies[settings.SESSION_COOKIE_NAME].value, form["csrfmiddlewaretoken"]:
        assert secret not in stored


def test_the_next_person_at_the_browser_gets_no_answer_of_the_last(browser, member):
    form = form_on(browser)
    browser.post(LAUNCH, form)
    browser.force_login(member)
    assert browser.post(LAUNCH, form).status_code == 409
    assert Experiment.objects.count() == 1


def test_refusals_and_old_answers_are_forgotten(browser):
    assert browser.post("/experiments/import/", form_on(browser)).status_code == 422
    assert not Submission.objects.exists()
    browser.post(LAUNCH, form_on(browser))
    Submission.objects.update(received=F("received") - once.REMEMBERED - timedelta(seconds=1))
    browser.post(LAUNCH, form_on(browser))
    assert Submission.objects.count() == 1


def test_a_repeat_of_an_unanswered_form_does_not_act(browser, monkeypatch):
    form = form_on(browser)
    browser.post(LAUNCH, form)
    Submission.objects.update(answer=None)
    monkeypatch.setattr(once, "WAIT_SECONDS", 0.1)
    assert b"has not finished with it" in browser.post(LAUNCH, form).content
    assert Experiment.objects.count() == 1


@pytest.mark.parametrize(
    ("referrer", "page"),
    [
        ("http://testserver/experiments/?page=2", "/experiments/%3Fpage%3D2"),
        ("http://testserver//elsewhere.example/", "/"),
        ("http://elsewhere.example/experiments/", "/"),
    ],
)
def test_a_form_sent_after_the_sign_in_ended_leads_back_to_its_page(browser, referrer, page):
    form = form_on(browser)
    browser.cookies.clear()
    assert browser.post(LAUNCH, form, headers={"Referer": referrer}).url == f"/sign-in/?next={page}"
    assert not Experiment.objects.exists() and not Submission.objects.exists()


def test_a_form_from_before_the_last_sign_in_goes_back_to_its_page(browser):
    form = form_on(browser)
    browser.cookies[settings.CSRF_COOKIE_NAME] = "a" * 32
    assert (
        browser.post(LAUNCH, form, headers={"Referer": "http://testserver/workbench/"}).url == "/workbench/"
    )
    assert browser.post(LAUNCH, form, headers={"Referer": "http://elsewhere.example/"}).status_code == 403
    assert not Experiment.objects.exists()


@pytest.mark.parametrize("address", ["/workbench/", "/experiments/new/", "/account/tokens/", "/sign-in/"])
@pytest.mark.parametrize(("typed", "cause"), [("a\0b", b"NUL"), ("a\ud800b", b"lone surrogate")])
def test_what_is_not_text_is_refused_in_any_field(signed_in, address, typed, cause):
    parts = b'--x\r\nContent-Disposition: form-data; name="name"\r\n\r\n%s\r\n--x--\r\n' % typed.encode(
        "utf-7"
    )
    response = signed_in.generic("POST", address, parts, "multipart/form-data; boundary=x; charset=utf-7")
    assert response.status_code == 422 and cause in response.content


@pytest.mark.slow
@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_simultaneous_repeats_launch_once(tmp_path, database):
    with ExitStack() as stack:
        env = {"DATABASE_URL": stack.enter_context(postgresql()).url} if database == "PostgreSQL" else {}
        lab = stack.enter_context(Lab(tmp_path, workers=0, **env))

        def send(form):
            with lab._http.open(lab.url + LAUNCH, urlencode(form).encode(), timeout=60) as response:
                return response.url

        with ThreadPoolExecutor(6) as threads:
            answers = [set(threads.map(send, [token_in(lab.get("/"))] * 6)) for _ in range(4)]
        assert answers == [{f"{lab.url}/experiments/{number}/"} for number in (1, 2, 3, 4)]
