"""The address to put in links that go to other people."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def public_url(request: HttpRequest, path: str) -> str:
    return f"{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else request.build_absolute_uri(path)


def is_loopback(request: HttpRequest) -> bool:
    host = urlsplit(public_url(request, "/")).hostname or ""
    return host in ("localhost", "::1") or host.startswith("127.")
