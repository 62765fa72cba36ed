import tempfile
from contextlib import ExitStack
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from engine.errors import InputError
from labsite.archives.reading import read_archive
from labsite.archives.writing import write_archive
from labsite.experiments.scope import Scope, readable


@readable()
def export(request: HttpRequest, scope: Scope) -> FileResponse:
    if scope.run or scope.condition:
        raise Http404
    return archive_response(scope)


def archive_response(scope: Scope) -> FileResponse:
    try:
        with ExitStack() as on_failure:
            write_archive(scope, file := on_failure.enter_context(tempfile.TemporaryFile()))
            file.seek(0)
            on_failure.pop_all()  # The response closes it.
    except OSError as error:
        raise InputError(
            f"the lab cannot write the archive to its temporary folder: {error.strerror}"
        ) from None
    name = slugify(scope.experiment.name, allow_unicode=True)[:60] or "experiment"
    return FileResponse(file, as_attachment=True, filename=f"{name}.zip")


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    if not (file := request.FILES.get("archive")) or not file.size or not file.file:
        raise InputError("choose an archive, a zip file that a lab has exported")
    experiment = read_archive(cast(User, request.user), file.file, file.size)
    messages.success(request, "Imported.")
    return redirect(experiment)
