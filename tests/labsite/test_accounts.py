from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from labsite.accounts.forms import MOST_FOR_A_NAME, JoinForm
from labsite.accounts.models import ApiToken, Invitation, OwnerLink, SignInAttempt
from labsite.accounts.owner import sign_in_path

PASSWORDS = {"password1": "right-horse", "password2": "right-horse"}


def is_signed_in(client):
    return client.get("/experiments/").status_code == 200


def signs_in(name, password):
    client = Client()
    client.post("/sign-in/", {"username": name, "password": password})
    return is_signed_in(client)


def join(path, name):
    client = Client()
    client.post(path, {"username": name} | PASSWORDS)
    return is_signed_in(client)


def test_an_invitation_serves_many_until_it_is_withdrawn_or_expires(signed_in):
    signed_in.post("/class/invitations/")
    invitation = Invitation.objects.get()
    path = invitation.get_absolute_url()
    assert [join(path, name) for name in ("ann", "李明", "ANN", "Owner")] == [True, True, False, False]
    assert not User.objects.get(username="ann").is_superuser
    signed_in.post(f"/class/invitations/{invitation.pk}/withdraw/")
    assert not join(path, "late")
    expired = Invitation.objects.create(expires=timezone.now()).get_absolute_url()
    assert not join(expired, "later")
    assert all("This invitation has ended" in Client().get(ended).text for ended in (path, expired))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Émile", "émile"),
        ("Émile", "E\u0301MILE"),
        ("Straße", "STRASSE"),
        ("ΟΔΟΣ", "οδοσ"),
        ("ann", "ＡＮＮ"),
    ],
)
def test_names_that_differ_in_case_or_form_are_one_name(owner, first, second):
    path = Invitation.objects.create().get_absolute_url()
    assert [join(path, first), join(path, second)] == [True, False]
    assert signs_in(second, "right-horse")


def test_a_name_taken_while_the_form_was_checked_is_refused(owner):
    forms = [JoinForm({"username": name} | PASSWORDS) for name in ("Émile", "émile", "Émile")]
    assert all(form.is_valid() for form in forms)
    assert [bool(form.admit()) for form in forms] == [True, False, False]
    assert forms[1].errors == {"username": ["That name is taken."]}


@pytest.mark.parametrize(
    ("opened", "is_followed"),
    [("/experiments/new/?preset=teller&name=%C3%9Cbung+1", True), ("/experiments/7/", False)],
)
def test_joining_goes_on_to_the_exercise_that_was_opened_first(owner, client, opened, is_followed):
    path = Invitation.objects.create().get_absolute_url()
    client.get(opened, follow=True)
    assert client.post(path, {"username": "ann"} | PASSWORDS).url == (opened if is_followed else "/")
    client.post("/sign-out/")
    assert client.post(path, {"username": "bob"} | PASSWORDS).url == "/"


def test_guessing_is_stopped_for_a_while(member):
    assert not any(signs_in("Zoë", f"guess {n}") for n in range(MOST_FOR_A_NAME))
    assert not signs_in("zoë", "right-horse")
    SignInAttempt.objects.update(time=timezone.now() - timedelta(minutes=16))
    assert all(signs_in("zoë", "right-horse") for _ in range(MOST_FOR_A_NAME + 1))


def test_a_reset_ends_the_old_access_and_its_link_works_once(member, signed_in, client):
    client.force_login(member)
    token = ApiToken.issue(member, "Old")
    link = signed_in.post(f"/class/members/{member.pk}/reset/", follow=True).context["link"]
    assert signed_in.get(f"/class/members/{member.pk}/reset-link/").status_code == 200  # A reload.
    assert not (is_signed_in(client) or signs_in("Zoë", "right-horse") or ApiToken.user_for(token))
    client.post(client.get(link).url, {"new_password1": "other-horse", "new_password2": "other-horse"})
    assert signs_in("Zoë", "other-horse")
    assert "has been used" in Client().get(link).text
    assert "/password/" not in signed_in.get(f"/class/members/{member.pk}/reset-link/", follow=True).text


def test_suspension_says_so_and_ends_sessions_and_tokens_for_good(member, signed_in, client):
    def answer_to(password):
        return Client().post("/sign-in/", {"username": "ZOË", "password": password}).text

    client.force_login(member)
    token, access = ApiToken.issue(member, "Mine"), f"/class/members/{member.pk}/access/"
    signed_in.post(access)
    assert all("is suspended" in answer_to("right-horse") for _ in range(MOST_FOR_A_NAME + 1))
    assert "suspended" not in answer_to("a guess")
    assert not (signs_in("Zoë", "right-horse") or ApiToken.user_for(token))
    signed_in.post(access, {"allowed": ""})
    assert not (is_signed_in(client) or ApiToken.user_for(token))
    assert signs_in("Zoë", "right-horse")
    client.force_login(member)
    signed_in.post(access, {"allowed": ""})  # From a stale page.
    assert is_signed_in(client)


def opens(link):
    client = Client()
    client.get(link)
    return is_signed_in(client)


def test_the_printed_link_works_once(db, client):
    link = sign_in_path()
    assert client.get(link[:-1]).status_code == 403
    assert [client.get(link).url for _ in range(2)] == ["/", "/"]
    assert is_signed_in(client)
    assert "has been used" in Client().get(link).text
    assert not opens(link)


def test_the_printed_link_ends_with_a_newer_one_a_password_or_its_week(signed_in):
    older, newer = sign_in_path(), sign_in_path()
    assert [opens(older), opens(newer)] == [False, True]
    link = sign_in_path()
    signed_in.post("/account/", {"new_password1": "other-horse", "new_password2": "other-horse"})
    assert not opens(link)
    assert opens(sign_in_path())
    link = sign_in_path()
    OwnerLink.objects.update(expires=timezone.now())
    assert not opens(link)


def test_a_new_token_outlasts_a_reload_and_is_shown_to_its_maker_alone(signed_in, member):
    token = signed_in.post("/account/tokens/", {"name": "Script"}, follow=True).context["new_token"]
    assert ApiToken.user_for(token)
    assert token in signed_in.get("/account/").text
    assert ApiToken.objects.count() == 1
    signed_in.force_login(member)
    assert token not in signed_in.get("/account/").text


def test_the_owner_can_set_a_password(signed_in):
    signed_in.post("/account/", {"new_password1": "other-horse", "new_password2": "other-horse"})
    assert is_signed_in(signed_in)
    assert signs_in("owner", "other-horse")


@pytest.mark.parametrize(("address", "warned"), [("", True), ("https://lab.example.org", False)])
def test_links_use_the_public_address_or_say_that_there_is_none(queued, signed_in, settings, address, warned):
    settings.PUBLIC_URL = address
    dialog = signed_in.post(f"{queued.get_absolute_url()}share/", headers={"Host": "127.0.0.1:8000"}).text
    assert f"{address or 'http://127.0.0.1:8000'}/shared/" in dialog
    assert ("this computer only" in dialog) == warned
