"""Following links to one page of each kind."""

import re
from urllib.parse import urlsplit

from django.urls import resolve

LINKS = "() => [...document.querySelectorAll('a[href]:not([download])')].map(a => a.getAttribute('href'))"


def kind_of(path):
    """None for what is not a page."""
    if not path.endswith("/"):
        return None
    experiment = re.match(r"/experiments/\d+(/conditions)?|/shared|", path)[0]
    return resolve(path).view_name, experiment


def pages_from(page, *starts, under=""):
    """Open each kind of page that links lead to, other than those of experiments not among the starts.

    The starts, and what this yields, leave out the path that the lab is `under`.
    """
    seen, waiting = {kind_of(urlsplit(start).path) for start in starts}, list(starts)
    while waiting:
        address = waiting.pop(0)
        page.goto(address)
        yield address
        for href in (each.removeprefix(under) for each in page.evaluate(LINKS)):
            path = urlsplit(href).path
            foreign = re.match(r"/experiments/\d", path) and not path.startswith(tuple(starts[1:]))
            if path.startswith("/") and (kind := kind_of(path)) and kind not in seen and not foreign:
                seen.add(kind)
                waiting.append(href)
