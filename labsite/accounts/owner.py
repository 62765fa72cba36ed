"""The lab's owner: whoever can read its data folder. They sign in by a link, with no password."""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from labsite.accounts.models import OwnerLink, digest_of, new_token

OWNER_NAME = "owner"
LINK_LIFETIME = timedelta(days=7)


def lab_owner() -> User:
    defaults = {"is_superuser": True, "password": make_password(None)}
    return User.objects.get_or_create(username=OWNER_NAME, defaults=defaults)[0]


def sign_in_path() -> str:
    """A new link, which ends the one before."""
    token = new_token()
    link = {"digest": _digest(token, lab_owner()), "expires": timezone.now() + LINK_LIFETIME}
    OwnerLink.objects.update_or_create(pk=1, defaults=link)
    return f"{reverse('sign-in')}?token={token}"


def use_link(token: str) -> User | None:
    """The owner, for the first to bring the latest link."""
    owner = lab_owner()
    used, _ = OwnerLink.objects.filter(digest=_digest(token, owner), expires__gt=timezone.now()).delete()
    return owner if used else None


def _digest(token: str, owner: User) -> str:
    """With the password's hash, so that setting a password ends the link."""
    return digest_of(token + owner.password)
