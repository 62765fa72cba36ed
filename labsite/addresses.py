"""Where the lab is, as its visitors' browsers see it."""

import re
from collections.abc import Callable
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.urls import get_script_prefix, reverse
from django.utils.encoding import iri_to_uri

from engine.errors import InputError


def read_public_url(typed: str) -> SplitResult:
    """MNEMOLAB_URL as a browser writes it, with no slash at the end. Its parts are empty if it is."""
    if not (text := typed.strip()):
        return urlsplit("")
    try:
        return _as_browsers_write(urlsplit(text))
    except ValueError as error:
        raise InputError(
            f"MNEMOLAB_URL cannot be used: {error}. "
            "It should be like https://lab.example.org or https://example.org/labs/mnemolab"
        ) from None


def _as_browsers_write(url: SplitResult) -> SplitResult:
    if url.scheme not in ("http", "https"):
        raise ValueError("it does not begin with http:// or https://")
    if "@" in url.netloc:
        raise ValueError("it holds a user's name or password")
    host, port = split_domain_port(url.netloc)
    if not host or not 0 < int(port or 1) < 2**16:
        raise ValueError("its host name or port is not valid")
    if url.query or url.fragment:
        raise ValueError("it goes on with ? or #")
    is_usual_port = port in ("", "443" if url.scheme == "https" else "80")
    return url._replace(netloc=host if is_usual_port else f"{host}:{port}", path=_checked_path(url.path))


def _checked_path(typed: str) -> str:
    path = iri_to_uri(typed.rstrip("/"))
    for part in unquote(path).split("/")[1:]:
        if not part.strip("."):
            raise ValueError("a part of its path is empty, or is all dots")
        if not re.fullmatch(r"[-\w.~@+ ]+", part):
            raise ValueError("its path may hold only letters, digits, spaces and / - _ . ~ @ +")
    # Django's links escape only what they must, and a cookie goes only to a path that is spelled as its own.
    if path != (in_links := quote(unquote(path), safe="/@+")):
        raise ValueError(f"links would spell its path in another way; write it as {in_links}")
    return path


def public_url(request: HttpRequest, path: str) -> str:
    """For links that go to other people. `path` is as `reverse` gives it, with the lab's own path."""
    return urljoin(settings.PUBLIC_URL, path) if settings.PUBLIC_URL else request.build_absolute_uri(path)


def route_of(path: str) -> str:
    """A page's path as `resolve` takes it, without the lab's own."""
    return "/" + path.removeprefix(get_script_prefix())


def is_in_lab(request: HttpRequest, address: str) -> bool:
    """Other sites may share the lab's host. Whether a bare path is safe to redirect to is not checked."""
    home = reverse("home")
    return address.startswith((home, request.build_absolute_uri(home), public_url(request, home)))


def is_loopback(request: HttpRequest) -> bool:
    host = urlsplit(public_url(request, "/")).hostname or ""
    return host in ("localhost", "::1") or host.startswith("127.")


def stay_under_path(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Keep every cookie and redirect within the lab's path, whoever made it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if settings.PUBLIC_PATH:
            for cookie in response.cookies.values():
                cookie["path"] = settings.PUBLIC_PATH
            # To a bare path, jupyter-server-proxy would add the lab's own a second time.
            if response.get("Location", "").startswith("/"):
                response["Location"] = public_url(request, response["Location"])
        return response

    return middleware
