"""The pages that belong to no experiment."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from engine.examples import example_table
from engine.learners.registry import LEARNERS
from engine.metamaze.regimes import REGIMES
from engine.studies.installed import problems
from engine.studies.statistics import estimate
from engine.studies.tartarus.teller import AGENTS
from engine.words import percent
from labsite.experiments.models import Experiment


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    recent = (
        Experiment.objects.filter(owner=request.user).listed()[:5] if request.user.is_authenticated else []
    )
    broken = problems() if request.user.is_superuser else []
    return render(request, "home.html", {"experiments": recent, "broken": broken})


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok\n", content_type="text/plain")


@login_not_required
def guide(request: HttpRequest, paper: str) -> HttpResponse:
    """A paper's question, told with the tables of real runs that come with the lab."""
    if paper == "tartarus":
        runs = example_table("teller")
        bars = [
            (
                about.label,
                *(
                    estimate([float(run[measure]) for run in runs if run["agent"] == agent], 0, 10)
                    for measure in ("true_score", "best_fitness")
                ),
                about.published,
            )
            for agent, about in AGENTS.items()
            if about.published
        ]
        return render(request, "guide/tartarus.html", {"bars": bars})
    if paper != "metamazes":
        raise Http404
    lines = [*example_table("portegys"), *example_table("mona-as-printed")]
    lines.sort(key=lambda line: list(LEARNERS).index(line["learner"]))
    regimes = {
        str(regime): [
            (
                LEARNERS[line["learner"]].label,
                line["variant"],
                percent(float(line["pooled"])),
                line["portegys"],
            )
            for line in lines
            if line["regime"] == regime
        ]
        for regime in REGIMES
    }
    return render(request, "guide/metamazes.html", regimes)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    cause = "The request is malformed, or has too many parts."
    if isinstance(exception, DisallowedHost):
        cause = "The lab does not know the host name in this address. Its owner can add it to MNEMOLAB_HOSTS."
    elif isinstance(exception, RequestDataTooBig):
        cause = (
            f"What was sent is larger than the limit of {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 10**6} MB."
        )
    return HttpResponse(render_to_string("refused.html", {"cause": cause}), status=400)
