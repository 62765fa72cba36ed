"""The site as a WSGI application."""

import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsite.settings")
application = get_wsgi_application()
import_module(settings.ROOT_URLCONF)
gc.freeze()  # Else large pages spend a third of their time collecting garbage among the libraries' objects.
