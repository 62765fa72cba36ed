"""Opening the lab's database from a command, and the owner's ways in."""

import os
from urllib.parse import urljoin

lazy import django
lazy from django.conf import settings
lazy from django.core.management import call_command
lazy from django.db import OperationalError

from engine.errors import InputError
from engine.text_files import naming
lazy from labsite import storage
lazy from labsite.accounts.models import ApiToken
lazy from labsite.accounts.owner import lab_owner, sign_in_path


def sign_in_link(address: str) -> str:
    open_database()

    path = sign_in_path()  # It begins with the path of MNEMOLAB_URL, if that is set.
    return urljoin(settings.PUBLIC_URL, path) if settings.PUBLIC_URL else address.rstrip("/") + path


def owner_token() -> str:
    open_database()

    return ApiToken.issue(lab_owner(), "Made on the command line")


def open_database() -> None:
    set_up_django()

    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise InputError(f"the database cannot be opened: {error}") from None
    storage.make_shrinkable()


def set_up_django() -> None:

    os.environ["DJANGO_SETTINGS_MODULE"] = "labsite.settings"
    with naming("the data folder (MNEMOLAB_HOME)"):
        django.setup()
