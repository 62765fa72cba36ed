"""Opening the lab's database from a command, and the owner's ways in."""

import os
from urllib.parse import urljoin

from engine.errors import InputError
from engine.text_files import naming


def sign_in_link(address: str) -> str:
    open_database()
    from django.conf import settings

    from labsite.accounts.owner import sign_in_path

    path = sign_in_path()  # It begins with the path of MNEMOLAB_URL, if that is set.
    return urljoin(settings.PUBLIC_URL, path) if settings.PUBLIC_URL else address.rstrip("/") + path


def owner_token() -> str:
    open_database()
    from labsite.accounts.models import ApiToken
    from labsite.accounts.owner import lab_owner

    return ApiToken.issue(lab_owner(), "Made on the command line")


def open_database() -> None:
    set_up_django()
    from django.core.management import call_command
    from django.db import OperationalError

    from labsite import storage

    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise InputError(f"the database cannot be opened: {error}") from None
    storage.make_shrinkable()


def set_up_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "labsite.settings"
    with naming("the data folder (MNEMOLAB_HOME)"):
        django.setup()
