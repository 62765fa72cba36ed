"""Tables and configs as files."""

from collections.abc import Iterable

from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from engine.studies.configs import write_config
from engine.studies.output import CONFIG_FILE, csv_text
from labsite.experiments.scope import Scope, readable


def download(name: str, pieces: Iterable[str], content_type: str = "text/plain") -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(pieces, content_type=f"{content_type}; charset=utf-8", headers=headers)


@readable()
def table(request: HttpRequest, scope: Scope, name: str) -> StreamingHttpResponse:
    if not (chosen := scope.study.tables().get(name)):
        raise Http404
    prefix = f"{scope.run.spec.name}-" if scope.run else ""
    return download(f"{prefix}{name}.csv", csv_text(chosen, scope.rows), "text/csv")


@readable()
def config(request: HttpRequest, scope: Scope) -> StreamingHttpResponse:
    return download(CONFIG_FILE, [write_config(scope.study)], "application/toml")
