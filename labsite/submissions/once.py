"""Act on each form once, however often it is sent, and give every repeat the first answer.

Django masks the CSRF token afresh for each page that it renders. So the token and the fields together tell
a repeat from a changed form, and from the same form on a reloaded page.
"""

import hashlib
import json
import time
from datetime import timedelta
from http.cookies import SimpleCookie

from django import db
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac

from labsite.middleware import View, database_trouble, is_form, refusal
from labsite.submissions import drafts
from labsite.submissions.handing_back import HandedBack
from labsite.submissions.models import Submission

REMEMBERED = timedelta(hours=1)
WAIT_SECONDS = 30
STILL_BUSY = (
    "This form was sent already, and the lab has not finished with it. Reload in a moment for the outcome. "
    "If the lab was restarted meanwhile, go back and send it anew."
)
NOT_YOURS = "This form was sent already, before the last sign-in or sign-out."


def act_once(get_response: View) -> View:
    """It stands outside sessions and the CSRF check, since a first sign-in changes both."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not _is_from_a_page(request):
            return get_response(request)
        key = _key(request)
        deadline = time.monotonic() + WAIT_SECONDS
        try:
            Submission.objects.filter(received__lt=timezone.now() - REMEMBERED).delete()
            while time.monotonic() < deadline:
                submission, is_first = Submission.objects.get_or_create(
                    digest=hashlib.sha256(key).hexdigest()
                )
                if is_first:
                    return _remembered(request, get_response(request), submission, key)
                if submission.answer is not None:
                    return _repeated(request, submission, key)
                time.sleep(0.05)
        except db.OperationalError as error:
            return database_trouble(error)
        return refusal(STILL_BUSY, status=409, is_undecided=True)

    return middleware


def _is_from_a_page(request: HttpRequest) -> bool:
    """Scripts send the bare token, and htmx asks for parts of a page, one at a time."""
    return (
        is_form(request)
        and "HX-Request" not in request.headers
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


def _key(request: HttpRequest) -> bytes:
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            content = hashlib.sha256()
            for chunk in upload.chunks():
                content.update(chunk)
            upload.seek(0)
            files.append((field, upload.name, content.hexdigest()))
    sent = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac(__name__, sent, algorithm="sha256").digest()


def _remembered(
    request: HttpRequest, response: HttpResponse, submission: Submission, key: bytes
) -> HttpResponse:
    """A view that acts redirects. Any other answer is a refusal, after which the form may be tried again."""
    row = Submission.objects.filter(pk=submission.pk)
    try:
        if isinstance(response, HttpResponseRedirect) and not isinstance(response, HandedBack):
            drafts.mark_sent(response)
            answer = [response.url, response.cookies.output(header="", sep="\n"), _session(request)]
            row.update(answer=_cipher(json.dumps(answer).encode(), submission, key))
        else:
            row.delete()
    except db.OperationalError:
        pass  # The view's answer is true, whatever has become of the database since.
    return response


def _repeated(request: HttpRequest, submission: Submission, key: bytes) -> HttpResponse:
    """With the cookies too: after a double click, the browser drops the first answer."""
    address, cookies, first_session = json.loads(_cipher(bytes(submission.answer or b""), submission, key))
    response = HttpResponseRedirect(address)
    response.cookies = SimpleCookie(cookies)
    given = response.cookies.get(settings.SESSION_COOKIE_NAME)
    if _session(request) not in (first_session, given and given.value):
        return refusal(NOT_YOURS, status=409)
    return response


def _session(request: HttpRequest) -> str:
    return request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")


def _cipher(data: bytes, submission: Submission, key: bytes) -> bytes:
    """Encrypt or decrypt. An answer may hold a session's cookie, and `key` is stored nowhere."""
    stream = hashlib.shake_256(key + submission.received.isoformat().encode()).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, stream, strict=True))
