"""The lab's owner: whoever can read its data folder. They sign in by a link, with no password."""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core import signing
from django.urls import reverse

OWNER_NAME = "owner"
LINK_LIFETIME = timedelta(days=7)
_SALT = "owner sign-in"


def lab_owner() -> User:
    defaults = {"is_superuser": True, "password": make_password(None)}
    return User.objects.get_or_create(username=OWNER_NAME, defaults=defaults)[0]


def sign_in_path() -> str:
    return f"{reverse('sign-in')}?token={signing.dumps(lab_owner().pk, salt=_SALT)}"


def user_for(token: str) -> User | None:
    try:
        return User.objects.filter(pk=signing.loads(token, salt=_SALT, max_age=LINK_LIFETIME)).first()
    except signing.BadSignature:
        return None
