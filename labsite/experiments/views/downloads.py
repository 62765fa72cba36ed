"""Tables and configs as files."""

from django.http import Http404, HttpRequest, StreamingHttpResponse

from engine.studies.configs import write_config
from engine.studies.output import CONFIG_FILE, csv_pieces
from labsite.experiments.scope import Scope, readable
from labsite.spreadsheets import download


@readable()
def table(request: HttpRequest, scope: Scope, name: str) -> StreamingHttpResponse:
    return table_response(scope, name)


def table_response(scope: Scope, name: str) -> StreamingHttpResponse:
    if not (chosen := scope.study.tables().get(name)):
        raise Http404
    prefix = f"{scope.run.spec.name}-" if scope.run else ""
    return download(f"{prefix}{name}.csv", csv_pieces(chosen.columns, chosen.rows(scope.rows)), "text/csv")


@readable()
def config(request: HttpRequest, scope: Scope) -> StreamingHttpResponse:
    return download(CONFIG_FILE, [write_config(scope.shown_study)], "application/toml")
