"""The Celery app, as found by `celery -A labsite worker`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsite.settings")

app = Celery("labsite", include=["labsite.experiments.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
