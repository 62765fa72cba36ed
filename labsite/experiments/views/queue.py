"""The page of the workers and the queue."""

from django.db.models import F
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from engine.studies import installed
from engine.studies.hidden import HIDDEN
from labsite.experiments import scheduler
from labsite.experiments.models import Experiment, Run, Status
from labsite.experiments.timing import live_workers


def status_page(request: HttpRequest) -> HttpResponse:
    order = scheduler.queue()
    visible = Experiment.objects.known_to(request.user).filter(pk__in=order[:100])
    shown = visible.defer("config").select_related("owner").in_bulk()
    held = Run.objects.filter(status=Status.RUNNING, lease_until__gt=Now())
    busy = {run.worker: run for run in held}
    workers = [
        (worker, run := busy.get(worker.name), run and shown.get(run.experiment_id))
        for worker in live_workers().annotate(silence=Now() - F("seen"))
    ]
    context = {
        "workers": workers,
        "queue": [(number, shown.get(number)) for number in order[:100]],
        "scorings": set(
            Experiment.objects.filter(pk__in=order[:100], study_name=HIDDEN).values_list("pk", flat=True)
        ),
        "waiting": len(order),
        "ready": scheduler.claimable().count(),
    }
    if request.user.is_superuser:
        context |= {"plug_ins": installed.working(), "broken": installed.problems()}
    return render(request, "experiments/status.html", context)
