"""Values that the browser carries to a later page, signed and hidden from scripts."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.core import signing
from django.http import HttpRequest, HttpResponse

LONGEST = 3500  # Browsers and proxies take about 4 kB.


class Messages(CookieStorage):
    """Under Django's name for the cookie, one lab would discard the messages of another on its host."""

    cookie_name = f"{settings.COOKIE_PREFIX}_messages"


class Carried(NamedTuple):
    name: str
    lifetime: timedelta

    def give(self, response: HttpResponse, value: str) -> None:
        if len(packed := signing.dumps(value, salt=self.name, compress=True)) <= LONGEST:
            response.set_cookie(
                self.name, packed, self.lifetime, secure=settings.BEHIND_TLS, httponly=True, samesite="Lax"
            )

    def read(self, request: HttpRequest) -> str:
        try:
            packed = request.COOKIES.get(self.name, "")
            return str(signing.loads(packed, salt=self.name, max_age=self.lifetime))
        except signing.BadSignature:
            return ""

    def drop(self, response: HttpResponse) -> None:
        response.delete_cookie(self.name)


# The form that sent a newcomer to the sign-in page, before they opened their invitation.
EXERCISE = Carried(f"{settings.COOKIE_PREFIX}_exercise", timedelta(days=1))
# From the form that made it to the page that shows it. The database never holds it.
NEW_TOKEN = Carried(f"{settings.COOKIE_PREFIX}_new_token", timedelta(minutes=5))
