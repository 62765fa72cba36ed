"""The lab's own settings, pointed away from the user's data and queue."""

import os
import tempfile

_home = tempfile.TemporaryDirectory(prefix="mnemolab-test-")
os.environ["MNEMOLAB_HOME"] = _home.name
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running in the main thread.
for _name in ("DATABASE_URL", "REDIS_URL", "MNEMOLAB_URL"):
    os.environ.pop(_name, None)

from labsite.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # The real one is slow on purpose.
