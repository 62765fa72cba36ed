"""What static/drafts.js must know to keep typed text: whose it is, and when it has been used."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

SENT_COOKIE = f"{settings.COOKIE_PREFIX}_sent"


def context(request: HttpRequest) -> dict[str, str]:
    """Another lab may come to have this address, and the same numbers for other people."""
    user = getattr(request, "user", None)
    author = (
        salted_hmac(__name__, str(user.pk), algorithm="sha256").hexdigest()[:16] if user and user.pk else ""
    )
    return {"drafts_author": author, "sent_cookie": SENT_COOKIE}


def mark_sent(response: HttpResponse) -> None:
    response.set_cookie(SENT_COOKIE, "yes", max_age=60, secure=settings.BEHIND_TLS, samesite="Lax")
