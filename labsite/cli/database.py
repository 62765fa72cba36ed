"""Opening the lab's database from a command, and the owner's ways in."""

import os

from engine.errors import InputError
from engine.text_files import naming


def sign_in_link(address: str) -> str:
    open_database()
    from django.conf import settings

    from labsite.accounts.owner import sign_in_path

    return f"{settings.PUBLIC_URL or address.rstrip('/')}{sign_in_path()}"


def owner_token() -> str:
    open_database()
    from labsite.accounts.models import ApiToken
    from labsite.accounts.owner import lab_owner

    return ApiToken.issue(lab_owner(), "Made by lab token")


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
