"""Static files, for a page that must stand alone."""

import json
import posixpath
import re
from base64 import b64encode
from pathlib import Path

from django.contrib.staticfiles import finders

_IMPORT = re.compile(r'(?<=from ")\.[^"]+\.js(?=")')


def static_text(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")


def import_map(*entries: str) -> str:
    """JSON that holds modules and all that they import, each under its static name."""
    modules: dict[str, str] = {}

    def add(name: str) -> str:
        if name not in modules:
            modules[name], folder = "", posixpath.dirname(name)
            source = _IMPORT.sub(
                lambda path: add(posixpath.normpath(f"{folder}/{path[0]}").lstrip("/")), static_text(name)
            )
            modules[name] = f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
        return name

    for entry in entries:
        add(entry)
    return json.dumps({"imports": modules})
