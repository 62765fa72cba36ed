"""The pages that belong to no experiment."""

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from labsite.experiments.models import Experiment


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    recent = (
        Experiment.objects.filter(owner=request.user).listed()[:5] if request.user.is_authenticated else []
    )
    return render(request, "home.html", {"experiments": recent})


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok\n", content_type="text/plain")
