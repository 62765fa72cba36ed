"""A page or download reads one state of the database, whatever is deleted or replaced while it is made."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeGuard

from django import db
from django.db import transaction
from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.urls import is_valid_path

View = Callable[[HttpRequest], HttpResponseBase]


def writes_on_get[ViewT: Callable[..., HttpResponseBase]](view: ViewT) -> ViewT:
    """For the rare view that must: a write fails in a snapshot that others have moved on from."""
    view.__dict__["writes_on_get"] = True
    return view


def read_in_snapshots(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        match = is_valid_path(request.path_info)
        if request.method not in ("GET", "HEAD") or not match or hasattr(match.func, "writes_on_get"):
            return get_response(request)
        answer = _answering(get_response, request)
        response: HttpResponseBase = next(answer)
        if _reads_as_it_is_sent(response):
            response.streaming_content = answer
        else:
            next(answer, None)
        return response

    return middleware


def _answering(get_response: View, request: HttpRequest) -> Iterator[Any]:
    """The response, and then the pieces of a download. The snapshot lasts until the last of them."""
    with snapshot():
        response = get_response(request)
        pieces: Any = response.streaming_content if _reads_as_it_is_sent(response) else ()
        yield response
        yield from pieces


def _reads_as_it_is_sent(response: HttpResponseBase) -> TypeGuard[StreamingHttpResponse]:
    return isinstance(response, StreamingHttpResponse) and not isinstance(response, FileResponse)


@contextmanager
def snapshot() -> Iterator[None]:
    """It takes no lock. If the database is away, the first query within says so."""
    stack = ExitStack()
    try:
        if not db.connection.in_atomic_block:
            with suppress(db.Error):
                _begin(stack)
        yield
    finally:
        with suppress(db.Error):
            stack.close()


def _begin(stack: ExitStack) -> None:
    connection: Any = db.connection
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        usual, connection.transaction_mode = connection.transaction_mode, "DEFERRED"
        try:
            stack.enter_context(transaction.atomic())
        finally:
            connection.transaction_mode = usual
    else:
        stack.enter_context(transaction.atomic())
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            # A slow download is idle for long, and is in nobody's way.
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
