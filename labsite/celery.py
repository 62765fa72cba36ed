"""The Celery app, which has one task."""

import os
from importlib import import_module
from typing import Any

import django
from celery import Celery
from celery.loaders.app import AppLoader

TASK = "mnemolab.take_turn"

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsite.settings")


class Loader(AppLoader):
    """In place of Celery's own, and of its Django fixup: both import from the user's working folder."""

    def import_default_modules(self) -> Any:
        django.setup()
        return super().import_default_modules()

    def import_from_cwd(self, module: str, imp: Any = None, package: str | None = None) -> Any:
        return import_module(module, package)


app = Celery("labsite", loader=Loader, fixups=[], include=["labsite.experiments.background"])
app.config_from_object("django.conf:settings", namespace="CELERY")
