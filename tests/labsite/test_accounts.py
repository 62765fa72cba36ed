from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from labsite.accounts.forms import MOST_FOR_A_NAME
from labsite.accounts.models import ApiToken, Invitation, SignInAttempt


def is_signed_in(client):
    return client.get("/experiments/").status_code == 200


def signs_in(name, password):
    client = Client()
    client.post("/sign-in/", {"username": name, "password": password})
    return is_signed_in(client)


def join(path, name):
    client = Client()
    client.post(path, {"username": name, "password1": "right-horse", "password2": "right-horse"})
    return is_signed_in(client)


def test_an_invitation_serves_many_until_it_is_withdrawn_or_expires(signed_in):
    signed_in.post("/class/invitations/")
    invitation = Invitation.objects.get()
    path = invitation.get_absolute_url()
    assert [join(path, name) for name in ("ann", "李明", "ANN", "Owner")] == [True, True, False, False]
    assert not User.objects.get(username="ann").is_superuser
    signed_in.post(f"/class/invitations/{invitation.pk}/withdraw/")
    assert not join(path, "late")
    assert not join(Invitation.objects.create(expires=timezone.now()).get_absolute_url(), "later")


def test_guessing_is_stopped_for_a_while(member):
    assert not any(signs_in("Zoë", f"guess {n}") for n in range(MOST_FOR_A_NAME))
    assert not signs_in("zoë", "right-horse")
    SignInAttempt.objects.update(time=timezone.now() - timedelta(minutes=16))
    assert all(signs_in("zoë", "right-horse") for _ in range(MOST_FOR_A_NAME + 1))


def test_a_reset_ends_the_old_access_and_its_link_works_once(member, signed_in, client):
    client.force_login(member)
    token = ApiToken.issue(member, "Old")
    link = signed_in.post(f"/class/members/{member.pk}/reset/").context["link"]
    assert not (is_signed_in(client) or signs_in("Zoë", "right-horse") or ApiToken.user_for(token))
    client.post(client.get(link).url, {"new_password1": "other-horse", "new_password2": "other-horse"})
    assert signs_in("Zoë", "other-horse")
    assert "has been used" in Client().get(link).text


def test_a_suspended_member_is_kept_out_until_let_back_in(member, signed_in):
    token = ApiToken.issue(member, "Mine")
    signed_in.post(f"/class/members/{member.pk}/access/")
    assert not (signs_in("Zoë", "right-horse") or ApiToken.user_for(token))
    signed_in.post(f"/class/members/{member.pk}/access/", {"allowed": ""})
    assert signs_in("Zoë", "right-horse")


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
