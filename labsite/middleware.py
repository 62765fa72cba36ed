"""What every page has: headers, and a clear answer to bad input or to trouble with the database."""

import logging
from collections.abc import Callable

from django import db
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from engine.errors import InputError
from labsite import storage
from labsite.text import check_text

log = logging.getLogger(__name__)
View = Callable[[HttpRequest], HttpResponse]


def private_pages(get_response: View) -> View:
    """Keep the lab's pages out of shared caches and search engines."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # No name or value may hold a NUL, and PostgreSQL would refuse one with an error of its own.
        is_sound = "\0" not in request.path and "%00" not in request.META.get("QUERY_STRING", "")
        response = (
            get_response(request)
            if is_sound
            else HttpResponseBadRequest("The address holds a NUL character.")
        )
        response.headers.setdefault("Cache-Control", "private, no-store")
        response.headers.setdefault("X-Robots-Tag", "noindex")
        return response

    return middleware


class ExplainRefusals(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        """The first use of the database is to find the user, which happens before any view."""
        try:
            bool(request.user)
            _check_text(request)
        except (db.OperationalError, InputError) as error:
            return self.process_exception(request, error)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, InputError):
            return render(request, "refused.html", {"cause": str(error)}, status=422)
        return database_trouble(error) if isinstance(error, db.OperationalError) else None


def is_form(request: HttpRequest) -> bool:
    """The API reads its own bodies, and has its own refusals."""
    return request.method == "POST" and not request.path_info.startswith("/api/")


def database_trouble(error: db.OperationalError) -> HttpResponse:
    log.warning("A page could not use the database (%s).", error)
    return refusal(*storage.explain(error))


def refusal(cause: str, status: int, is_undecided: bool = False) -> HttpResponse:
    """Without the request, which would look its user up in the database."""
    context = {"cause": cause, "is_undecided": is_undecided}
    return HttpResponse(render_to_string("refused.html", context), status=status)


def _check_text(request: HttpRequest) -> None:
    check_text(dict(request.GET.lists()))
    if is_form(request):
        check_text(dict(request.POST.lists()))
        check_text({name: [file.name for file in files] for name, files in request.FILES.lists()})
