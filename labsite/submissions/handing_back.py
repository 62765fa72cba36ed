"""A form that outlived its sign-in goes back to its page, where static/drafts.js fills it in again."""

from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.csrf import csrf_failure

from labsite.addresses import is_in_lab
from labsite.middleware import View, is_form

LONGEST_REFERRER = 4096  # Of a longer address, browsers send the host alone.
SIGNED_OUT = "Your sign-in had ended, so nothing was done. Sign in, and send the form again."
EXPIRED = "That page was opened under an earlier sign-in, so nothing was done. Try again."


class HandedBack(HttpResponseRedirect):
    """A redirect after which nothing was done."""


def return_to_page(get_response: View) -> View:
    """After signing in, show the form's page. The address that the form was sent to may not be one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if is_form(request) and response.get("Location", "").startswith(f"{reverse('sign-in')}?next="):
            return _hand_back(request, redirect_to_login(_page(request) or reverse("home")).url, SIGNED_OUT)
        return response

    return middleware


def expired_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in, perhaps in another tab, expires the token of every form that is open."""
    page = _page(request)
    # Without cookies, the sign-in form would come back for ever with no word of why.
    is_own_page = unquote(urlsplit(page).path) == request.path
    is_hopeless = is_own_page and settings.CSRF_COOKIE_NAME not in request.COOKIES
    if not page or is_hopeless or "HX-Request" in request.headers:
        return csrf_failure(request, reason)
    return _hand_back(request, page, EXPIRED)


def _hand_back(request: HttpRequest, address: str, cause: str) -> HandedBack:
    if "HX-Request" not in request.headers:
        messages.warning(request, cause)
    return HandedBack(address)


def _page(request: HttpRequest) -> str:
    """The page of this lab that the form was on, if it was on one."""
    referrer = request.headers.get("Referer", "")
    if not is_in_lab(request, referrer):
        return ""
    page = urlsplit(referrer)._replace(scheme="", netloc="").geturl()
    if len(request.build_absolute_uri()) > LONGEST_REFERRER:  # A form that is sent to its own long address.
        page = request.get_full_path()
    return page if url_has_allowed_host_and_scheme(page, allowed_hosts=None) else ""
