"""The pages that belong to no experiment."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string

from engine.agents.kinds import AgentKind
from engine.examples import example_table
from engine.learners.registry import LEARNERS
from engine.metamaze.regimes import REGIMES
from engine.studies.installed import problems
from engine.studies.statistics import Estimate, estimate
from engine.studies.tartarus.teller import AGENTS
from engine.words import percent
from labsite.arena.guide import arena_guide
from labsite.experiments.models import Experiment

ANNEALED: dict[AgentKind, str] = {
    "reactive": "Senses alone",
    "random": "Senses and dice",
    "blind": "Memory alone",
    "memory": "Senses and memory",
}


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
def guide(request: HttpRequest, paper: str) -> HttpResponseBase:
    """A paper's question, or the arena's, told with the tables of real runs that come with the lab."""
    if paper == "arena":
        return arena_guide(request)
    if paper == "tartarus":
        bars = [
            (about.label, _mean("teller", agent), _mean("teller", agent, "best_fitness"), about.published)
            for agent, about in AGENTS.items()
            if about.published
        ]
        annealed = [(AGENTS[agent].label, has, _mean("baselines", agent)) for agent, has in ANNEALED.items()]
        return render(request, "guide/tartarus.html", {"bars": bars, "annealed": annealed})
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


def _mean(preset: str, agent: AgentKind, measure: str = "true_score") -> Estimate:
    return estimate([float(run[measure]) for run in example_table(preset) if run["agent"] == agent], 0, 10)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    cause = "The request is malformed, or has too many parts."
    if isinstance(exception, DisallowedHost):
        cause = "The lab does not know the host name in this address. Its owner can add it to MNEMOLAB_HOSTS."
    elif isinstance(exception, RequestDataTooBig):
        cause = (
            f"What was sent is larger than the limit of {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 10**6} MB."
        )
    return HttpResponse(render_to_string("refused.html", {"cause": cause}), status=400)
