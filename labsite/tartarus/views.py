"""The page and the file of an evolved individual."""

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from engine.studies.tartarus import indented
from labsite.experiments.scope import Scope, readable
from labsite.spreadsheets import download
from labsite.tartarus.models import Champion, Individual


@readable("tartarus")
def individual_page(request: HttpRequest, scope: Scope, generation: int) -> HttpResponse:
    individual = get_object_or_404(Individual, run=scope.run, generation=generation)
    context = {
        "scope": scope,
        "individual": individual,
        "text": indented(individual.program),
        "champion": Champion.objects.filter(run=scope.run, generation=generation).first(),
        "has_next": Individual.objects.filter(run=scope.run, generation=generation + 1).exists(),
    }
    return render(request, "tartarus/individual.html", context)


@readable("tartarus")
def individual_file(request: HttpRequest, scope: Scope, generation: int) -> StreamingHttpResponse:
    individual = get_object_or_404(Individual, run=scope.run, generation=generation)
    return download(f"{individual.run.key}-generation-{generation}.lisp", [indented(individual.program)])
